/* Walks a location's tree of tallies, which schema/tallies.h describes, in the order of its rows.
 */
#pragma once

#include "schema/tallies.h"
#include "schema/tiles.h"
#include "server/query/context.h"

typedef enum {
    RUN_SKIP,
    RUN_TAKE_WHOLE, /* its tallies will do, if it has any */
    RUN_LOOK_INSIDE,
} RunChoice;

typedef struct {
    Query *query;
    TileLayer layer;
    void *context; /* for the three functions */
    RunChoice (*choose)(void *context, const TallyRun *run);
    void (*take_tally)(void *context, const TallyRun *run, Tally tally);
    void (*take_rows)(void *context, RowRange rows);
} TallyWalk;

void tally_walk(const TallyWalk *walk, uint32_t location);

/* The choice that sums up a window. */
RunChoice tally_run_choose(const TallyRun *run, Window window);

/* Writes the bytes for each second of the summed values, or null if that time is not positive. */
void tally_write_bandwidth(Reply *reply, const Tally *tally);
