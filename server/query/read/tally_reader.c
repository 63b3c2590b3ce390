#include "server/query/read/tally_reader.h"

#include "server/query/read/tile_reader.h"

#include <math.h>

static const double NS_PER_SECOND = 1e9;

static void walk_blob(const TallyWalk *walk, Tile tile, RowRange rows);

/* NOLINTNEXTLINE(misc-no-recursion): each step goes down a tier */
static void walk_run(const TallyWalk *walk, int64_t location, TallyRun *run) {
    RunChoice choice = walk->choose(walk->context, run);
    RowRange rows = {run->first_row, run->end_row};
    if (choice == RUN_SKIP) {
        return;
    }
    if (choice == RUN_TAKE_WHOLE && run->tallies.next < run->tallies.end) {
        for (Tally tally; tally_decode(run, &tally);) {
            walk->take_tally(walk->context, run, tally);
        }
        query_check(walk->query, !run->tallies.failed, "summaries");
    } else if (run->tier == 0) {
        walk->take_rows(walk->context, rows);
    } else {
        walk_blob(walk, (Tile){location, run->tier, run->first_row}, rows);
    }
}

/* The runs must follow each other within `rows`, or a damaged file could make the walk endless. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void walk_blob(const TallyWalk *walk, Tile tile, RowRange rows) {
    Query *query = walk->query;
    bool is_top = tile.level == 0;
    Blob blob;
    if (!tile_read(query, walk->layer, tile, &blob)) {
        query_check(query, is_top, "tiles");
        return;
    }
    g_autofree uint8_t *copy = g_memdup2(blob.data, blob.size); /* it outlives the next read */
    ByteReader reader = {.next = copy, .end = copy ? copy + blob.size : NULL};
    for (TallyRun run; !query->error && tally_run_decode(&reader, &run); rows.first = run.end_row) {
        bool is_sound = (is_top || run.tier < tile.level) && run.first_row >= rows.first &&
                        run.first_row < run.end_row && run.end_row <= rows.end;
        if (query_check(query, is_sound, "summaries")) {
            walk_run(walk, tile.owner, &run);
        }
    }
    query_check(query, !reader.failed, "summaries");
}

void tally_walk(const TallyWalk *walk, uint32_t location) {
    walk_blob(walk, (Tile){.owner = location}, (RowRange){0, INT64_MAX});
}

RunChoice tally_run_choose(const TallyRun *run, Window window) {
    if (run->latest_ns < window.from || run->earliest_ns >= window.to) {
        return RUN_SKIP;
    }
    bool is_within = run->earliest_ns >= window.from && run->latest_ns < window.to;
    return is_within ? RUN_TAKE_WHOLE : RUN_LOOK_INSIDE;
}

void tally_write_bandwidth(Reply *reply, const Tally *tally) {
    reply_real(reply,
               tally->sum > 0 ? (double)tally->bytes * NS_PER_SECOND / (double)tally->sum : NAN);
}
