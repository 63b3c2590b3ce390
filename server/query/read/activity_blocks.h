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

/* A location's ActivityBlocks that touch a window and hold one of `kinds`, in order of id. */
GArray *activity_blocks_read(Query *query, uint32_t location, Window window, int kinds);

/* For SQL whose ?1 and ?2 are a RowRange, and whose ?3 and ?4 are a window. */
#define ACTIVITIES_IN_ROWS "FROM activities WHERE id >= ?1 AND id < ?2 "
#define ACTIVITIES_IN_WINDOW                                                                       \
    ACTIVITIES_IN_ROWS "AND start_ns < ?4 AND (start_ns + duration_ns > ?3 OR start_ns >= ?3) "
