#include "server/query/read/recorded_time.h"

#include <math.h>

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

static double steps_before(Query *query, uint32_t location, int64_t time) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT total_ns FROM clock_steps WHERE location = ?1 "
                                    "AND time_ns <= ?2 ORDER BY time_ns DESC LIMIT 1",
                                    location, time);
    return query_step(query, row) ? sqlite3_column_double(row, 0) : 0;
}

int64_t recorded_time(Query *query, uint32_t location, int64_t time) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT since_ns, offset_ns - origin_ns, drift, "
                                    "ifnull(shifts, -1) FROM clocks WHERE location = ?1",
                                    location);
    if (!query_step(query, row)) {
        return time;
    }
    double since = sqlite3_column_double(row, 0);
    double offset = sqlite3_column_double(row, 1);
    double drift = sqlite3_column_double(row, 2);
    double on_line = (double)time - shift_at(query, sqlite3_column_int64(row, 3), time);
    double before_line = since + (on_line - offset - since) / (1 + drift);
    return llround(before_line - steps_before(query, location, time));
}
