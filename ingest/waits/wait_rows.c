#include "ingest/waits/wait_rows.h"

enum {
    WAIT_COLUMNS = 8
};

typedef struct {
    const OutputJob *job;
    TableWriter *rows;
    int64_t next_id;

    /* The current location. */
    RecordedLocation *recorded;
    WaitTotals blocks[WAIT_TIERS]; /* the open one of each tier */
} WaitWriter;

/* Stores the block that holds the latest row, and adds it to the tier above. */
static void store_block(WaitWriter *writer, int tier) {
    TileStore *store = writer->job->store;
    WaitTotals *block = &writer->blocks[tier];
    for (guint i = 0; i < block->items->len; i++) {
        wait_total_encode(store->blob, wait_totals_at(block, i));
        wait_totals_add(block + 1, wait_totals_at(block, i));
    }
    int64_t position = (writer->recorded->wait_count - 1) / wait_block_rows(tier);
    tile_store_put(store, TILE_LAYER_WAITS, (Tile){tier, position});
    wait_totals_empty(block);
}

static void write_wait(WaitWriter *writer, const Wait *wait) {
    RecordedLocation *recorded = writer->recorded;
    int64_t id = writer->next_id++;
    int64_t duration_ns = wait->end_ns - wait->start_ns;
    Row row = table_writer_begin(writer->rows, id, WAIT_COLUMNS);
    row_integer(&row, wait->location);
    row_integer(&row, wait->start_ns);
    row_integer(&row, duration_ns);
    row_short_text(&row, WAIT_KIND_NAMES[wait->kind]);
    row_integer(&row, wait->partner);
    row_integer(&row, wait->cause);
    row_integer(&row, recorded->first_state + wait->state);
    row_integer(&row, wait->call_path);
    table_writer_end(writer->rows, row);

    WaitClass class = {wait->kind, wait->call_path, wait->cause};
    WaitTotal total = wait_total_of_one(class, id, duration_ns);
    wait_totals_add(&writer->blocks[0], &total);
    recorded->wait_count++;
    for (int tier = 0; recorded->wait_count % wait_block_rows(tier) == 0; tier++) {
        store_block(writer, tier);
    }
}

/* Takes the waits of one location, from `wait` on, and returns the one after them. */
static const Wait *write_location(WaitWriter *writer, RecordCursor *cursor, const Wait *wait) {
    int64_t location = wait->location;
    writer->job->store->owner = (uint32_t)location;
    writer->recorded = &writer->job->output->recording->locations[location];
    writer->recorded->first_wait = writer->next_id;
    for (; wait && wait->location == location; wait = record_cursor_next(cursor)) {
        write_wait(writer, wait);
    }
    int top = wait_top_tier(writer->recorded->wait_count);
    for (int tier = 0; tier <= top; tier++) {
        if (writer->blocks[tier].items->len > 0) {
            store_block(writer, tier);
        }
    }
    wait_totals_empty(&writer->blocks[top + 1]);
    return wait;
}

void write_waits(const OutputJob *job) {
    const Shuffle *waits = job->output->waits->by_location;
    g_autoptr(TableWriter) rows = table_writer_new(job->output->tables[TABLE_WAITS]);
    WaitWriter writer = {job, rows, .next_id = shuffle_count_before(waits, job->items.first)};
    for (int tier = 0; tier < WAIT_TIERS; tier++) {
        writer.blocks[tier] = wait_totals_new();
    }
    for (size_t partition = job->items.first; partition < job->items.end; partition++) {
        g_autoptr(SortedRecords) sorted = shuffle_sort(waits, partition, SHUFFLE_SORT_BYTES);
        g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
        for (const Wait *wait = record_cursor_next(cursor); wait;) {
            wait = write_location(&writer, cursor, wait);
        }
    }
    for (int tier = 0; tier < WAIT_TIERS; tier++) {
        wait_totals_clear(&writer.blocks[tier]);
    }
}
