#include "server/query/read/recorded_time.h"

#include <math.h>

typedef struct {
    int64_t since;
    double offset; /* less the origin */
    double drift;
    int64_t shifts; /* -1 for none */
} Correction;

static double shift_at(Query *query, int64_t shifts, int64_t time) {
    sqlite3_stmt *row =
        QUERY_START(query,
                    "SELECT earlier.shift_ns + (later.shift_ns - earlier.shift_ns) * 1.0 "
                    "  * (?2 - earlier.time_ns) / (later.time_ns - earlier.time_ns) "
                    "FROM (SELECT * FROM clock_shifts WHERE shifts = ?1 AND time_ns <= ?2 "
                    "      ORDER BY time_ns DESC LIMIT 1) AS earlier, "
                    "     (SELECT * FROM clock_shifts WHERE shifts = ?1 AND time_ns > ?2 "
                    "      ORDER BY time_ns LIMIT 1) AS later",
                    shifts, time);
    return query_step(query, row) ? sqlite3_column_double(row, 0) : 0;
}

static double before_correction(Query *query, const Correction *correction, int64_t time) {
    double on_line = (double)time - shift_at(query, correction->shifts, time);
    double since = (double)correction->since;
    return since + (on_line - correction->offset - since) / (1 + correction->drift);
}

typedef struct {
    int64_t time;
    double total;
} Step;

/* The last step back before `time`, or at it and before the state `next_state` was entered. */
static Step last_step(Query *query, uint32_t location, int64_t time, int64_t next_state) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT time_ns, total_ns FROM clock_steps "
                                    "WHERE location = ?1 AND (time_ns, next_state) <= (?2, ?3) "
                                    "ORDER BY time_ns DESC, next_state DESC, number DESC LIMIT 1",
                                    location, time, next_state);
    if (!query_step(query, row)) {
        return (Step){-1, 0};
    }
    return (Step){sqlite3_column_int64(row, 0), sqlite3_column_double(row, 1)};
}

RecordedTimes recorded_times_read(Query *query, uint32_t location, const State *state) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT since_ns, offset_ns - origin_ns, drift, "
                                    "ifnull(shifts, -1) FROM clocks WHERE location = ?1",
                                    location);
    if (!query_step(query, row)) {
        return (RecordedTimes){state->start, state->end, true};
    }
    Correction correction = {sqlite3_column_int64(row, 0), sqlite3_column_double(row, 1),
                             sqlite3_column_double(row, 2), sqlite3_column_int64(row, 3)};
    Step before_start = last_step(query, location, state->start, state->id);
    Step before_end = last_step(query, location, state->end, INT64_MAX);
    return (RecordedTimes){
        .start = llround(before_correction(query, &correction, state->start) - before_start.total),
        .end = llround(before_correction(query, &correction, state->end) - before_end.total),
        .has_end = before_end.time != state->end,
    };
}
