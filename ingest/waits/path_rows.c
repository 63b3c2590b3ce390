#include "ingest/waits/path_rows.h"

enum {
    SEGMENT_COLUMNS = 3
};

static BlockSums block_sums_new(Output *output, PathSubject subject, size_t id_count) {
    return (BlockSums){output, subject, .ns = g_new0(int64_t, id_count)};
}

static void hand_over(BlockSums *sums) {
    Output *output = sums->output;
    GHashTable *totals = output->path_blocks[sums->subject];
    g_mutex_lock(&output->lock);
    for (size_t i = 0; i < sums->ids.count; i++) {
        uint32_t id = sums->ids.items[i];
        key_count_add(totals, key_of_pair((uint32_t)sums->block, id), sums->ns[id]);
        if (sums->subject == PATH_BY_REGION) {
            PathShare share = {sums->location, (uint32_t)sums->block, id, sums->ns[id]};
            g_array_append_val(output->path_shares, share);
        }
        sums->ns[id] = 0;
    }
    g_mutex_unlock(&output->lock);
    sums->ids.count = 0;
}

static void block_sums_finish(BlockSums *sums) {
    hand_over(sums);
    g_free(sums->ns);
    g_free(sums->ids.items);
}

static void turn_to_segment(BlockSums *sums, const Segment *segment) {
    int64_t block = segment->id / path_block_rows(sums->output->waits->path.count);
    if (block != sums->block) {
        hand_over(sums);
        sums->block = block;
    }
}

static void add_time(BlockSums *sums, uint32_t id, int64_t ns) {
    if (ns <= 0) {
        return;
    }
    if (sums->ns[id] == 0) {
        *VECTOR_PUSH(sums->ids) = id;
    }
    sums->ns[id] += ns;
}

PathTally path_tally_new(Output *output) {
    guint regions = output->recording->definitions.region_order->len;
    return (PathTally){.sums = block_sums_new(output, PATH_BY_REGION, regions)};
}

void path_tally_finish(PathTally *tally) {
    block_sums_finish(&tally->sums);
    spool_reader_clear(&tally->reader);
}

static void next_segment(PathTally *tally) {
    const Segment *segment = spool_take(&tally->reader, sizeof *segment);
    if (segment) {
        tally->segment = *segment;
        turn_to_segment(&tally->sums, segment);
    } else {
        tally->segment = (Segment){.start_ns = INT64_MAX, .end_ns = INT64_MAX};
    }
}

void path_tally_begin(PathTally *tally, uint32_t location) {
    const Output *output = tally->sums.output;
    hand_over(&tally->sums);
    tally->sums.location = location;
    spool_reader_clear(&tally->reader);
    tally->reader = (SpoolReader){.spool = output->recording->spool,
                                  .run = output->waits->path.by_location->pdata[location]};
    next_segment(tally);
}

void path_tally_add_slowly(PathTally *tally, uint32_t region, int64_t from_ns, int64_t to_ns) {
    const Segment *segment = &tally->segment;
    for (; segment->end_ns <= to_ns; next_segment(tally)) {
        add_time(&tally->sums, region, segment->end_ns - MAX(from_ns, segment->start_ns));
    }
    add_time(&tally->sums, region, to_ns - MAX(from_ns, segment->start_ns));
}

typedef struct {
    TableWriter *rows;
    BlockSums sums;
} SegmentWriter;

static void write_segment(void *context, const Segment *segment) {
    SegmentWriter *writer = context;
    int64_t duration_ns = segment->end_ns - segment->start_ns;
    Row row = table_writer_begin(writer->rows, segment->id, SEGMENT_COLUMNS);
    row_integer(&row, segment->location);
    row_integer(&row, segment->start_ns);
    row_integer(&row, duration_ns);
    table_writer_end(writer->rows, row);
    turn_to_segment(&writer->sums, segment);
    add_time(&writer->sums, (uint32_t)segment->location, duration_ns);
}

void write_critical_path(const OutputJob *job) {
    Output *output = job->output;
    const Recording *recording = output->recording;
    g_autoptr(TableWriter) rows = table_writer_new(output->tables[TABLE_CRITICAL_PATH]);
    SegmentWriter writer = {
        rows, block_sums_new(output, PATH_BY_LOCATION, recording_location_count(recording))};
    critical_path_visit(&output->waits->path, recording->spool, write_segment, &writer);
    block_sums_finish(&writer.sums);
}

static int compare_keys(gconstpointer a, gconstpointer b) {
    return order_of((int64_t)GPOINTER_TO_SIZE(a), (int64_t)GPOINTER_TO_SIZE(b));
}

static int compare_shares(gconstpointer a, gconstpointer b) {
    const PathShare *first = a;
    const PathShare *second = b;
    const int64_t first_key[] = {first->location, first->block, first->region};
    const int64_t second_key[] = {second->location, second->block, second->region};
    return records_compare(first_key, second_key, 0, G_N_ELEMENTS(first_key));
}

static void insert_shares(Inserter *out, GArray *shares) {
    g_array_sort(shares, compare_shares);
    for (guint i = 0; i < shares->len; i++) {
        const PathShare *share = &g_array_index(shares, PathShare, i);
        insert_integer(out, path_subject_of_location(share->location));
        insert_integer(out, share->block);
        insert_integer(out, share->region);
        insert_integer(out, share->path_ns);
    }
}

void insert_path_blocks(Inserter *out, const Output *output) {
    insert_into(out, "critical_path_blocks");
    for (PathSubject subject = 0; subject < PATH_SUBJECT_COUNT; subject++) {
        GHashTable *totals = output->path_blocks[subject];
        g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(totals), compare_keys);
        for (const GList *key = keys; key; key = key->next) {
            insert_integer(out, subject);
            insert_integer(out, key_high(GPOINTER_TO_SIZE(key->data)));
            insert_integer(out, key_low(GPOINTER_TO_SIZE(key->data)));
            insert_integer(out, (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(totals, key->data)));
        }
    }
    insert_shares(out, output->path_shares);
}
