/* Finds a series' tiles by their key, and its samples by bisection. */
#include "server/query/read/counter_reader.h"

#include "server/query/read/tile_reader.h"

#include <math.h>

Counter counter_find(Query *query, const char *name) {
    Counter counter = {0};
    sqlite3_stmt *row = query_named_row(
        query, "SELECT id, mode, unit, cpu_events FROM counters WHERE name = ?1", name);
    if (!row) {
        query_fail(query, QUERY_ERROR_NOT_FOUND,
                   "this trace has no counter named \"%.200s\": /counters lists them", name);
        return counter;
    }
    counter.id = sqlite3_column_int64(row, 0);
    counter.unit = g_strdup((const char *)sqlite3_column_text(row, 2));
    counter.counts_cpu_events = sqlite3_column_int(row, 3);
    bool has_mode = counter_mode_parse((const char *)sqlite3_column_text(row, 1), &counter.mode);
    query_check(query, has_mode && counter.unit, "counters");
    return counter;
}

void counter_clear(Counter *counter) {
    g_free(counter->unit);
}

bool series_find(Query *query, const Counter *counter, uint32_t location, Series *series) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT id, first_sample, samples FROM counter_series "
                                    "WHERE counter = ?1 AND location = ?2",
                                    counter->id, location);
    if (!query_step(query, row)) {
        return false;
    }
    Curve curve = {.mode = counter->mode, .counts_cpu_events = counter->counts_cpu_events};
    *series = (Series){sqlite3_column_int64(row, 0), location, curve,
                       query_column_range(query, row, 1, "counter_series")};
    return true;
}

/* Where a Curve must start so as to know all about a time; curve.h gives the reason. */
static int64_t first_needed_sample(Query *query, RowRange samples, int64_t time) {
    int64_t next = query_bisect(query, "SELECT time_ns FROM counter_samples WHERE id = ?1", samples,
                                time, "counter_samples");
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT id FROM counter_samples WHERE id >= ?1 AND id < ?2 AND "
                                    "time_ns < (SELECT time_ns FROM counter_samples WHERE id = ?2) "
                                    "ORDER BY id DESC LIMIT 1",
                                    samples.first, next - 1);
    return query_step(query, row) ? sqlite3_column_int64(row, 0) : samples.first;
}

static void draw_samples(Query *query, const Series *series, const CurveBuckets *target) {
    int64_t target_end = target->from + (target->count << target->bucket_bits);
    int64_t first = first_needed_sample(query, series->samples, target->from);
    sqlite3_stmt *row = QUERY_START(
        query,
        "SELECT time_ns, value, fault FROM counter_samples WHERE id >= ?1 AND id < ?2 ORDER BY id",
        first, series->samples.end);
    Curve curve = series->curve;
    while (curve.time < target_end && query_step(query, row)) {
        int64_t time = sqlite3_column_int64(row, 0);
        if (!query_check(query, time >= curve.time && time <= query->duration_ns,
                         "counter_samples")) {
            return;
        }
        if (!curve.started) {
            curve.is_stuck = g_strcmp0((const char *)sqlite3_column_text(row, 2),
                                       curve_fault_name(CURVE_IMPLAUSIBLE)) == 0;
        }
        bool is_gap = sqlite3_column_type(row, 1) == SQLITE_NULL;
        CurvePiece piece = curve_next(&curve, time, is_gap ? NAN : sqlite3_column_double(row, 1));
        curve_buckets_add(target, &piece);
    }
    CurvePiece tail = curve_finish(&curve, query->duration_ns);
    curve_buckets_add(target, &tail);
}

/* Above the root level, several of the tile's buckets make one of the grid's. */
static void merge_tile(Query *query, const TilePart *part, const Grid *grid, CurveBucket *buckets) {
    CurveBucket stored[TILE_BUCKETS];
    if (!query_check(query, curve_tile_decode(part->blob.data, part->blob.size, stored),
                     "summaries")) {
        return;
    }
    Grid tile = {tile_window(part->tile).from, part->tile.level - TILE_BUCKET_BITS, TILE_BUCKETS};
    int64_t last = grid_bucket(&tile, part->window.to - 1);
    for (int64_t i = grid_bucket(&tile, part->window.from); i <= last; i++) {
        CurveBucket *bucket = &buckets[grid_bucket(grid, grid_time(&tile, i))];
        curve_stats_merge(&bucket->value, &stored[i].value);
        curve_stats_merge(&bucket->rate, &stored[i].rate);
    }
}

void series_read(Query *query, const Series *series, const Grid *grid, CurveBucket *buckets) {
    curve_buckets_clear(buckets, grid->count);
    int level = MIN(grid->bucket_bits + TILE_BUCKET_BITS, tile_root_level(query->duration_ns));
    TileWalk walk = tile_walk(query, TILE_LAYER_CURVE, series->id, level, grid_window(grid));
    for (TilePart part; tile_walk_next(&walk, &part);) {
        if (part.is_stored) {
            merge_tile(query, &part, grid, buckets);
        } else {
            int64_t first = grid_bucket(grid, part.window.from);
            int64_t count = grid_bucket(grid, part.window.to - 1) - first + 1;
            CurveBuckets target = {buckets + first, part.window.from, grid->bucket_bits, count};
            draw_samples(query, series, &target);
        }
    }
}
