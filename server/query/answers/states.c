/* A page of the states that overlap a window, in order of start and id.
 *
 * Locations are searched one after the other. Once a page's worth has been found, only earlier
 * states matter, so each search ends sooner than those before. In shuffled order, n locations
 * give about limit * ln(n) states, however their times are related. */
#include "server/query/answers/answers.h"
#include "server/query/read/state_search.h"

typedef struct {
    GArray *states;
    guint wanted; /* one more than the limit, to tell whether the list goes on */
    State after;
} Page;

static int compare_states(const void *first, const void *second) {
    const State *a = first;
    const State *b = second;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return (a->id > b->id) - (a->id < b->id);
}

static void keep_earliest(Page *page) {
    g_array_sort(page->states, compare_states);
    g_array_set_size(page->states, MIN(page->states->len, page->wanted));
}

static void add_to_page(StateSearch *search, const State *state) {
    Page *page = search->context;
    if (compare_states(state, &page->after) <= 0) {
        return;
    }
    g_array_append_val(page->states, *state);
    if (page->states->len == 2 * page->wanted) {
        keep_earliest(page);
        search->starts.to = g_array_index(page->states, State, page->wanted - 1).start + 1;
    }
}

static void shuffle(uint32_t *ids, uint32_t count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (uint32_t left = count; left > 1; left--) {
        int32_t other = g_rand_int_range(random, 0, (int32_t)left);
        uint32_t id = ids[other];
        ids[other] = ids[left - 1];
        ids[left - 1] = id;
    }
}

/* The last state of the page before, or one that precedes all. */
static State read_after(Query *query) {
    State after = {.id = parameter_after(query), .start = -1};
    if (after.id >= 0 && !state_read(query, after.id, &after)) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "after is not the id of a state: pass the next of the page before");
    }
    return after;
}

static void write_page(Query *query, const GArray *states, int64_t limit) {
    static const char *const COLUMNS[] = {"id",         "location", "region",      "name",
                                          "depth",      "start_ns", "duration_ns", "exclusive_ns",
                                          "unfinished", NULL};
    int64_t last = NO_NEXT_PAGE;
    reply_begin_table(&query->reply, "states", COLUMNS);
    for (guint i = 0; i < MIN(states->len, limit); i++) {
        const State *state = &g_array_index(states, State, i);
        last = state->id;
        query_write_row(query,
                        "SELECT states.id, location, region, name, depth, start_ns, duration_ns, "
                        "exclusive_ns FROM states JOIN regions ON regions.id = region "
                        "WHERE states.id = ?1",
                        last, "states");
        reply_bool(&query->reply, state->is_unfinished);
    }
    reply_end_table(&query->reply);
    query_end_page(query, states->len > limit ? last : NO_NEXT_PAGE);
}

void answer_states(Query *query) {
    int64_t limit = parameter_limit(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_autoptr(GArray) states = g_array_new(FALSE, FALSE, sizeof(State));
    Page page = {states, (guint)limit + 1, read_after(query)};
    StateSearch search = {
        .window = parameter_window(query),
        .starts = {page.after.start, INT64_MAX},
        .region = parameter_region(query),
        .min_duration = parameter_duration(query, "min_duration"),
        .found = add_to_page,
        .context = &page,
    };
    shuffle(locations.ids, locations.count);
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        Location location = location_read(query, locations.ids[i]);
        state_search(query, &location, &search);
    }
    keep_earliest(&page);
    write_page(query, states, limit);
}
