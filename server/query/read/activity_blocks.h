/* Finds activities through activity_blocks, so that only blocks which reach into a window are read.
 * An activity overlaps a window as a state does: one of no length lies where it starts. */
#pragma once

#include "schema/activity.h"
#include "server/query/context.h"

enum {
    ALL_ACTIVITY_KINDS = (1 << ACTIVITY_KIND_COUNT) - 1
};

typedef struct {
    RowRange rows;
    int64_t earliest; /* start */
    int64_t latest;   /* end */
    int kinds;        /* a bit for each */
} ActivityBlock;

/* Which blocks are wanted: those that touch the window, hold one of `kinds`, and have ids above
 * `after`. */
typedef struct {
    uint32_t location;
    Window window;
    int kinds;
    int64_t after; /* -1 for all */
} BlockSearch;

/* Goes through them in order of id. One at a time can be in use. */
typedef struct {
    Query *query;
    sqlite3_stmt *row;
    int64_t to;
} BlockCursor;

BlockCursor activity_blocks_find(Query *query, BlockSearch search);

/* Returns false after the last. */
bool activity_blocks_next(BlockCursor *cursor, ActivityBlock *block);

/* For SQL whose ?1 and ?2 are a RowRange, and whose ?3 and ?4 are a window. */
#define ACTIVITIES_IN_ROWS "FROM activities WHERE id >= ?1 AND id < ?2 "
#define ACTIVITIES_IN_WINDOW                                                                       \
    ACTIVITIES_IN_ROWS "AND start_ns < ?4 AND (start_ns + duration_ns > ?3 OR start_ns >= ?3) "
