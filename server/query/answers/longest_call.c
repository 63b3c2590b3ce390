/* A state that stands for a call path: its longest, on the location that spends most time in it.
 * Tiles know the longest state only by region, so the search may read all states of that region.
 * Keeping to one location bounds it. */
#include "server/query/answers/answers.h"
#include "server/query/read/call_tree.h"
#include "server/query/read/longest_search.h"
#include "server/query/read/window_totals.h"

enum {
    NO_LOCATION = -1
};

static int64_t busiest_location(Query *query, const CallTree *tree, uint32_t path, Window window) {
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(WindowTotals) totals = window_totals_new(query, BY_PATH, tree->count, window);
    int64_t busiest = NO_LOCATION;
    int64_t most_ns = -1;
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        window_totals_of_one(&totals, locations.ids[i]);
        if (totals_are_present(&totals.times[path]) && totals.times[path].inclusive_ns > most_ns) {
            busiest = locations.ids[i];
            most_ns = totals.times[path].inclusive_ns;
        }
    }
    return busiest;
}

void answer_longest_call(Query *query) {
    static const char *const COLUMNS[] = {"id", "location", "start_ns", "duration_ns", NULL};
    parameter_require(query, "call_path", "the id of a call path, as profile?by=path gives it");
    g_auto(CallTree) tree = call_tree_read(query);
    if (tree.count == 0) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "this trace has no states, and so no call paths");
    }
    int64_t path =
        parameter_integer(query, "call_path", (IntegerRule){0, (int64_t)tree.count - 1, NO_PATH});
    Window window = parameter_window(query);
    if (query->error) {
        return;
    }
    int64_t location = busiest_location(query, &tree, (uint32_t)path, window);
    CallSearch wanted = {(uint32_t)location, window, tree.nodes[path].region, (uint32_t)path};
    State longest;
    reply_begin_table(&query->reply, "states", COLUMNS);
    if (location != NO_LOCATION && longest_call_find(query, wanted, &longest)) {
        query_write_row(query,
                        "SELECT id, location, start_ns, duration_ns FROM states WHERE id = ?1",
                        longest.id, "states");
    }
    reply_end_table(&query->reply);
}
