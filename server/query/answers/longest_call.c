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

typedef struct {
    uint32_t path;
    bool is_found;
    State longest;
} Choice;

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

static void keep_if_longest(StateSearch *search, const State *state) {
    Choice *choice = search->context;
    int64_t excess = (state->end - state->start) - (choice->longest.end - choice->longest.start);
    if (state->path == choice->path &&
        (excess > 0 || (excess == 0 && state->id < choice->longest.id))) {
        choice->longest = *state;
        choice->is_found = true;
    }
}

static Choice choose_call(Query *query, const CallTree *tree, uint32_t path, Window window) {
    Choice choice = {.path = path, .longest.id = INT64_MAX};
    int64_t location = busiest_location(query, tree, path, window);
    if (location != NO_LOCATION) {
        g_auto(LocationSet) only = {0};
        location_set_init_range(&only, query->location_count, (uint32_t)location,
                                (uint32_t)location + 1);
        g_auto(StateFilter) filter = state_filter_of_region(query, tree->nodes[path].region);
        StateSearch search = {.window = window,
                              .starts = ANY_START,
                              .filter = &filter,
                              .found = keep_if_longest,
                              .context = &choice};
        longest_search(query, &only, &search, &choice.longest);
    }
    return choice;
}

void answer_longest_call(Query *query) {
    static const char *const COLUMNS[] = {"id", "location", "start_ns", "duration_ns", NULL};
    parameter_require(query, "path", "the id of a call path, as profile?by=path gives it");
    g_auto(CallTree) tree = call_tree_read(query);
    int64_t path =
        parameter_integer(query, "path", (IntegerRule){0, (int64_t)tree.count - 1, NO_PATH});
    Window window = parameter_window(query);
    if (path == NO_PATH) {
        return;
    }
    Choice choice = choose_call(query, &tree, (uint32_t)path, window);
    reply_begin_table(&query->reply, "states", COLUMNS);
    if (choice.is_found) {
        query_write_row(query,
                        "SELECT id, location, start_ns, duration_ns FROM states WHERE id = ?1",
                        choice.longest.id, "states");
    }
    reply_end_table(&query->reply);
}
