#include "ingest/analyses/wait_rows.h"

enum {
    WAIT_COLUMNS = 10,
    FURTHER_COLUMNS = 3,
    HANDOFF_COLUMNS = 6,
};

/* `waits` or `handoffs`, with its blocks. */
typedef struct {
    TileStore *store;
    TileLayer layer;
    TableWriter *rows;
    WaitRows written;              /* of the current location */
    WaitTotals blocks[WAIT_TIERS]; /* the open one of each tier */
} BlockedTable;

typedef struct {
    BlockedTable waits;
    BlockedTable handoffs;
    TableWriter *further_causes;
    uint32_t location;
    int64_t first_state; /* of that location */
} WaitWriter;

/* Stores the block that holds the latest row, and adds it to the tier above. */
static void store_block(BlockedTable *table, int tier) {
    WaitTotals *block = &table->blocks[tier];
    wait_totals_encode(table->store->blob, block->items, block->count);
    for (guint i = 0; i < block->count; i++) {
        wait_totals_add(block + 1, &block->items[i]);
    }
    int64_t position = (table->written.count - 1) / wait_block_rows(tier);
    tile_store_put(table->store, table->layer, (Tile){tier, position});
    wait_totals_empty(block);
}

static void count_row(BlockedTable *table, const WaitTotal *totals, int count) {
    table->written.count++;
    for (int i = 0; i < count; i++) {
        wait_totals_add(&table->blocks[0], &totals[i]);
    }
    for (int tier = 0; table->written.count % wait_block_rows(tier) == 0; tier++) {
        store_block(table, tier);
    }
}

static void store_last_blocks(BlockedTable *table) {
    int top = wait_top_tier(table->written.count);
    for (int tier = 0; tier <= top; tier++) {
        if (table->blocks[tier].count > 0) {
            store_block(table, tier);
        }
    }
    wait_totals_empty(&table->blocks[top + 1]);
}

static int64_t next_id(const BlockedTable *table) {
    return table->written.first + table->written.count;
}

static inline Row begin_row(const WaitWriter *writer, const BlockedTable *table, const Wait *wait,
                            int columns) {
    Row row = table_writer_begin(table->rows, next_id(table), columns);
    row_id(&row, writer->location);
    row_integer(&row, wait->start_ns);
    row_integer(&row, wait->end_ns - wait->start_ns);
    return row;
}

static inline void add_call(const WaitWriter *writer, Row *row, const Wait *wait) {
    if (wait->path == NO_ID) {
        row_null(row);
    } else {
        row_integer(row, writer->first_state + wait->state);
    }
    row_id(row, wait->path);
}

static void write_row(const WaitWriter *writer, const Wait *wait, const CauseShare *first) {
    Row row = begin_row(writer, &writer->waits, wait, WAIT_COLUMNS);
    row_short_text(&row, WAIT_KIND_NAMES[wait->kind]);
    row_id(&row, wait->partner);
    row_id(&row, first->location);
    add_call(writer, &row, wait);
    row_id(&row, first->path);
    row_integer(&row, first->ns);
    table_writer_end(writer->waits.rows, row);
}

static void write_further_cause(TableWriter *rows, int64_t id, const CauseShare *share) {
    Row row = table_writer_begin(rows, id, FURTHER_COLUMNS);
    row_id(&row, share->location);
    row_id(&row, share->path);
    row_integer(&row, share->ns);
    table_writer_end(rows, row);
}

static void write_wait_row(WaitWriter *writer, const Wait *wait, const WaitCauses *causes) {
    int64_t id = next_id(&writer->waits);
    write_row(writer, wait, causes->shares);
    for (int i = 1; i < causes->count; i++) {
        write_further_cause(writer->further_causes, id * MAX_CAUSE_SHARES + i, &causes->shares[i]);
    }
    WaitTotal totals[MAX_CAUSE_SHARES];
    wait_totals_of_one((WaitClass){.kind = wait->kind, .call_path = wait->path}, id,
                       wait->end_ns - wait->start_ns, causes, totals);
    count_row(&writer->waits, totals, causes->count);
}

static void write_handoff_row(WaitWriter *writer, const Wait *wait) {
    Row row = begin_row(writer, &writer->handoffs, wait, HANDOFF_COLUMNS);
    row_id(&row, wait->partner);
    add_call(writer, &row, wait);
    table_writer_end(writer->handoffs.rows, row);
    WaitTotal total = {.class.call_path = wait->path, .wait_ns = wait->end_ns - wait->start_ns};
    count_row(&writer->handoffs, &total, 1);
}

static void write_location(WaitWriter *writer, const Causes *causes, uint32_t location) {
    const Waits *waits = causes->waits;
    const LocationWaits *planned = &waits->locations[location];
    writer->location = writer->waits.store->owner = location;
    writer->first_state = waits->recording->locations[location].first_state;
    writer->waits.written = (WaitRows){planned->waits.first, 0};
    writer->handoffs.written = (WaitRows){planned->handoffs.first, 0};
    g_auto(SpoolReader) own = waits_open(waits, location);
    g_auto(SpoolReader) found = {.spool = causes->spool, .run = causes->runs[location]};
    WaitCauses next;
    for (const Wait *wait; (wait = spool_take(&own, sizeof *wait));) {
        if (wait->kind != WAIT_HANDOFF && causes_read(&found, &next)) {
            write_wait_row(writer, wait, &next);
        } else if (wait->kind == WAIT_HANDOFF && planned->handoffs.count > 0) {
            write_handoff_row(writer, wait);
        }
    }
    store_last_blocks(&writer->waits);
    store_last_blocks(&writer->handoffs);
}

static void write_waits(const OutputJob *job) {
    g_autoptr(TableWriter) rows = output_open_table(job->output, "waits");
    g_autoptr(TableWriter) handoffs = output_open_table(job->output, "handoffs");
    g_autoptr(TableWriter) further_causes = output_open_table(job->output, "further_causes");
    WaitWriter writer = {{job->store, TILE_LAYER_WAITS, .rows = rows},
                         {job->store, TILE_LAYER_HANDOFFS, .rows = handoffs},
                         .further_causes = further_causes};
    for (size_t location = job->items.first; location < job->items.end; location++) {
        write_location(&writer, job->context, (uint32_t)location);
    }
    for (int tier = 0; tier < WAIT_TIERS; tier++) {
        wait_totals_clear(&writer.waits.blocks[tier]);
        wait_totals_clear(&writer.handoffs.blocks[tier]);
    }
}

static int64_t waits_of(const void *causes, size_t location) {
    const LocationWaits *own = &((const Causes *)causes)->waits->locations[location];
    return own->waits.count + own->handoffs.count;
}

void wait_rows_plan(Causes *causes, Output *output) {
    output_plan(output, write_waits, causes, recording_location_count(causes->waits->recording),
                waits_of, location_places(causes->waits->recording));
}

static void insert_rows(Inserter *out, WaitRows rows) {
    insert_integer(out, rows.count > 0 ? rows.first : 0);
    insert_integer(out, rows.count);
}

void wait_rows_insert(const Waits *waits, Inserter *out) {
    insert_by(out,
              "UPDATE locations SET first_wait = ?, waits = ?, first_handoff = ?, handoffs = ? "
              "WHERE id = ?");
    for (uint32_t id = 0; id < recording_location_count(waits->recording); id++) {
        if (waits->locations[id].run) {
            insert_rows(out, waits->locations[id].waits);
            insert_rows(out, waits->locations[id].handoffs);
            insert_integer(out, id);
        }
    }
}
