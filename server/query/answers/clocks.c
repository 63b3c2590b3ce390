/* How the clocks were corrected, and how many violations there were before and after. */
#include "server/query/answers/answers.h"

static void write_table(Query *query, const char *name, const char *const *columns,
                        const char *sql) {
    sqlite3_stmt *row = query_start(query, sql, NULL, 0);
    reply_begin_table(&query->reply, name, columns);
    while (query_step(query, row)) {
        reply_row(&query->reply, row);
    }
    reply_end_table(&query->reply);
}

void answer_clocks(Query *query) {
    static const char *const PROCESS_COLUMNS[] = {"location",   "process", "offset_ns",
                                                  "drift_ppm",  "moves",   "largest_shift_ns",
                                                  "steps_back", NULL};
    static const char *const VIOLATION_COLUMNS[] = {"kind",      "checked",   "recorded",
                                                    "after_fit", "remaining", NULL};
    /* A process has several rows only if its threads have clocks of their own. */
    write_table(
        query, "processes", PROCESS_COLUMNS,
        "SELECT min(id), process, ifnull(offset_ns, 0), ifnull(drift, 0) * 1e6, "
        "ifnull(moves, 0), ifnull(largest_shift_ns, 0), ifnull(sum(steps_back), 0) "
        "FROM locations LEFT JOIN clocks ON location = id "
        "GROUP BY process_index, ifnull(offset_ns, 0), ifnull(drift, 0), shifts ORDER BY 1");
    write_table(query, "violations", VIOLATION_COLUMNS,
                "SELECT kind, checked, recorded, after_fit, remaining FROM causality");
    sqlite3_stmt *row = query_start(query, "SELECT clocks FROM trace", NULL, 0);
    if (query_step(query, row)) {
        reply_columns(reply_key(&query->reply, "clocks"), row, 0, 1);
    }
}
