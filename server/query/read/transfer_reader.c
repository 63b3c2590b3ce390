/* Takes each run from the coarsest tier that the bins' edges don't cut. A run's rows are read only
 * where it spans over a hundred bins, or holds an edge of a window. */
#include "server/query/read/transfer_reader.h"

#include "server/query/read/tile_reader.h"

typedef struct {
    Query *query;
    uint32_t location;
    TransferKind kind;
    TransferAmount amount;
    const Bins *bins;
    double *sums;
} TransferSum;

static void add_transfer(const TransferSum *sum, const Transfer *transfer) {
    RowRange over = bins_over(sum->bins, (Window){transfer->from, transfer->to});
    for (int64_t bin = over.first; bin < over.end; bin++) {
        Window window = bin_window(sum->bins, bin);
        Transfer part = transfer_part(transfer, window.from, window.to);
        sum->sums[bin] += (double)(sum->amount == AMOUNT_COUNT ? part.count : part.bytes);
    }
}

static bool open_tier(const TransferSum *sum, TransferTier tier, int64_t run, ByteReader *reader) {
    Blob blob;
    Tile tile = {sum->location, transfer_level(sum->kind, tier), run};
    if (!tile_read(sum->query, TILE_LAYER_TRANSFERS, tile, &blob)) {
        return false;
    }
    *reader = (ByteReader){.next = blob.data, .end = blob.data + blob.size};
    return true;
}

static void add_run(const TransferSum *sum, int64_t number, const Transfer *run) {
    Window extent = {run->from, run->to};
    if (window_is_empty(window_intersect(extent, bins_window(sum->bins)))) {
        return;
    }
    if (bins_have_one_for(sum->bins, extent)) {
        add_transfer(sum, run);
        return;
    }
    bool has_buckets = run->count > TRANSFER_RUN_BUCKETS && !bins_are_window(sum->bins) &&
                       transfer_run_bucket_bits(run) <= sum->bins->grid.bucket_bits;
    ByteReader reader = {.failed = true};
    if (open_tier(sum, has_buckets ? TRANSFER_TIER_BUCKETS : TRANSFER_TIER_ROWS, number, &reader)) {
        for (Transfer transfer = {0}; transfer_decode(&reader, &transfer);) {
            add_transfer(sum, &transfer);
        }
    }
    query_check(sum->query, !reader.failed, "summaries");
}

void transfers_add(Query *query, uint32_t location, TransferKind kind, TransferAmount amount,
                   const Bins *bins, double *sums) {
    const TransferSum sum = {query, location, kind, amount, bins, sums};
    ByteReader reader;
    if (!open_tier(&sum, TRANSFER_TIER_RUNS, 0, &reader)) {
        return;
    }
    /* Reading a run ends the life of this blob. */
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Transfer));
    for (Transfer run = {0}; transfer_decode(&reader, &run);) {
        g_array_append_val(runs, run);
    }
    query_check(query, !reader.failed, "summaries");
    for (guint i = 0; i < runs->len && !query->error; i++) {
        add_run(&sum, i, &g_array_index(runs, Transfer, i));
    }
}

bool transfers_exist(Query *query, TransferKind first, TransferKind last) {
    sqlite3_stmt *row =
        QUERY_START(query, "SELECT 1 FROM tiles WHERE layer = ?1 AND level BETWEEN ?2 AND ?3",
                    TILE_LAYER_TRANSFERS, transfer_level(first, TRANSFER_TIER_RUNS),
                    transfer_level(last, TRANSFER_TIER_RUNS));
    return query_step(query, row);
}
