/* Writes `messages` and `unmatched_messages`, and notes the extent of each block of their rows. */
#include "ingest/tables/large_tables.h"

enum {
    MESSAGE_COLUMNS = 7,
    BLOCK_ROWS = 1024
};

typedef struct {
    Output *output;
    bool is_unmatched;
    TableWriter *rows;
    MessageBlock block;
} LinkWriter;

static void end_block(LinkWriter *writer) {
    if (writer->block.rows > 0) {
        g_mutex_lock(&writer->output->lock);
        g_array_append_val(writer->output->message_blocks, writer->block);
        g_mutex_unlock(&writer->output->lock);
        writer->block.rows = 0;
    }
}

static void extend_block(LinkWriter *writer, int64_t id, const Link *link, int64_t time_ns,
                         int64_t peer_ns) {
    MessageBlock *block = &writer->block;
    int64_t peer = link->peer == NO_ID ? link->location : link->peer;
    if (block->rows == BLOCK_ROWS || block->location != link->location) {
        end_block(writer);
    }
    if (block->rows == 0) {
        *block = (MessageBlock){
            writer->is_unmatched, link->location, id, 0, time_ns, time_ns, peer, peer};
    }
    block->rows++;
    block->earliest_ns = MIN(block->earliest_ns, MIN(time_ns, peer_ns));
    block->latest_ns = MAX(block->latest_ns, MAX(time_ns, peer_ns));
    block->lowest_peer = MIN(block->lowest_peer, peer);
    block->highest_peer = MAX(block->highest_peer, peer);
}

static void write_link(LinkWriter *writer, int64_t id, const Link *link) {
    const Timebase *timebase = &writer->output->recording->timebase;
    int64_t time_ns = timebase_ns(timebase, link->time);
    int64_t peer_ns = writer->is_unmatched ? time_ns : timebase_ns(timebase, link->peer_time);
    Row row = table_writer_begin(writer->rows, id, MESSAGE_COLUMNS);
    row_integer(&row, link->location);
    row_optional_id(&row, link->peer);
    row_integer(&row, writer->is_unmatched ? link->is_send : time_ns);
    row_integer(&row, peer_ns);
    row_integer(&row, link->bytes);
    row_integer(&row, link->tag);
    row_optional_id(&row, link->communicator);
    table_writer_end(writer->rows, row);
    extend_block(writer, id, link, time_ns, peer_ns);
}

static void write_links(const OutputJob *job, const Shuffle *links, PagedTableKind table) {
    g_autoptr(TableWriter) rows = table_writer_new(job->output->tables[table]);
    LinkWriter writer = {job->output, table == TABLE_UNMATCHED, .rows = rows};
    int64_t id = shuffle_count_before(links, job->items.first);
    for (size_t partition = job->items.first; partition < job->items.end; partition++) {
        g_autoptr(SortedRecords) sorted = shuffle_sort(links, partition, SHUFFLE_SORT_BYTES);
        g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
        for (const Link *link; (link = record_cursor_next(cursor));) {
            write_link(&writer, id++, link);
        }
    }
    end_block(&writer);
}

void write_messages(const OutputJob *job) {
    write_links(job, job->output->matches->pairs, TABLE_MESSAGES);
    write_links(job, job->output->matches->unmatched, TABLE_UNMATCHED);
}
