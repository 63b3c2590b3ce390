/* Undoes the ingest's clock correction; schema/trace.sql gives the formula. */
#pragma once

#include "server/query/read/state_cursor.h"

/* Nanoseconds from the first event as recorded, exact but for rounding. */
typedef struct {
    int64_t start;
    int64_t end;
    bool has_end; /* not if the clock stepped back just there, before or after the leave */
} RecordedTimes;

RecordedTimes recorded_times_read(Query *query, uint32_t location, const State *state);
