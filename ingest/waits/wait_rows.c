#include "ingest/waits/wait_rows.h"

enum {
    WAIT_COLUMNS = 7
};

typedef struct {
    const OutputJob *job;
    TableWriter *rows;
    int64_t next_id;

    /* The current location. */
    RecordedLocation *recorded;
    int64_t waited_until_ns;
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

static void write_wait(WaitWriter *writer, const Delay *delay, int64_t start_ns) {
    RecordedLocation *recorded = writer->recorded;
    uint32_t path = writer->job->output->recording->paths.settled[delay->path].path;
    int64_t id = writer->next_id++;
    Row row = table_writer_begin(writer->rows, id, WAIT_COLUMNS);
    row_integer(&row, delay->location);
    row_integer(&row, start_ns);
    row_integer(&row, delay->until_ns - start_ns);
    row_short_text(&row, WAIT_KIND_NAMES[delay->kind]);
    row_integer(&row, delay->cause);
    row_integer(&row, recorded->first_state + delay->state);
    row_integer(&row, path);
    table_writer_end(writer->rows, row);

    WaitTotal total = wait_total_of_one((WaitClass){delay->kind, path, delay->cause}, id,
                                        delay->until_ns - start_ns);
    wait_totals_add(&writer->blocks[0], &total);
    recorded->wait_count++;
    for (int tier = 0; recorded->wait_count % wait_block_rows(tier) == 0; tier++) {
        store_block(writer, tier);
    }
}

static bool outlasts(const Delay *delay, const Delay *other) {
    return delay->until_ns > other->until_ns ||
           (delay->until_ns == other->until_ns && delay->cause < other->cause);
}

/* Takes the delays of one call, from `delay` on, and returns the one after them. The longest of
 * each kind is a wait, as far as it is not covered already. */
static const Delay *write_call(WaitWriter *writer, RecordCursor *cursor, const Delay *delay) {
    Delay longest[WAIT_KIND_COUNT];
    unsigned kinds = 0;
    for (Delay first = *delay;
         delay && delay->location == first.location && delay->state == first.state;
         delay = record_cursor_next(cursor)) {
        if (!(kinds & 1U << delay->kind) || outlasts(delay, &longest[delay->kind])) {
            longest[delay->kind] = *delay;
            kinds |= 1U << delay->kind;
        }
    }
    for (; kinds != 0; kinds &= kinds - 1) {
        const Delay *wait = &longest[__builtin_ctz(kinds)];
        if (wait->until_ns > writer->waited_until_ns) {
            write_wait(writer, wait, MAX(wait->entered_ns, writer->waited_until_ns));
            writer->waited_until_ns = wait->until_ns;
        }
    }
    return delay;
}

/* The same for one location. */
static const Delay *write_location(WaitWriter *writer, RecordCursor *cursor, const Delay *delay) {
    int64_t location = delay->location;
    writer->job->store->owner = (uint32_t)location;
    writer->recorded = &writer->job->output->recording->locations[location];
    writer->recorded->first_wait = writer->next_id;
    writer->waited_until_ns = 0;
    while (delay && delay->location == location) {
        delay = write_call(writer, cursor, delay);
    }
    int top = wait_top_tier(writer->recorded->wait_count);
    for (int tier = 0; tier <= top; tier++) {
        if (writer->blocks[tier].items->len > 0) {
            store_block(writer, tier);
        }
    }
    wait_totals_empty(&writer->blocks[top + 1]);
    return delay;
}

void write_waits(const OutputJob *job) {
    const Shuffle *delays = job->output->delays->found;
    g_autoptr(TableWriter) rows = table_writer_new(job->output->tables[TABLE_WAITS]);
    /* No job has more waits than delays, so the ids of two never meet. */
    WaitWriter writer = {job, rows, .next_id = shuffle_count_before(delays, job->items.first)};
    for (int tier = 0; tier < WAIT_TIERS; tier++) {
        writer.blocks[tier] = wait_totals_new();
    }
    for (size_t partition = job->items.first; partition < job->items.end; partition++) {
        g_autoptr(SortedRecords) sorted = shuffle_sort(delays, partition, SHUFFLE_SORT_BYTES);
        g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
        for (const Delay *delay = record_cursor_next(cursor); delay;) {
            delay = write_location(&writer, cursor, delay);
        }
    }
    for (int tier = 0; tier < WAIT_TIERS; tier++) {
        wait_totals_clear(&writer.blocks[tier]);
    }
}
