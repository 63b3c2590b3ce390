/* A page of the states that overlap a window, by start and id, the reverse, or by length.
 *
 * Locations are searched one after the other. Once a page's worth has been found, only earlier
 * states matter, so each search ends sooner than those before. In shuffled order, n locations
 * give about limit * ln(n) states, however their times are related. */
#include "server/query/answers/answers.h"
#include "server/query/read/longest_search.h"

typedef enum {
    ORDER_EARLIEST,
    ORDER_LATEST,
    ORDER_LONGEST,
} Order;

typedef struct {
    Order order;
    GArray *states;
    guint wanted; /* one more than the limit, to tell whether the list goes on */
    State after;  /* the last of the page before, unless its id is negative */
    State last;   /* none that comes after it is needed */
} Page;

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int compare_states(const void *first, const void *second, void *context) {
    const State *a = first;
    const State *b = second;
    Order order = ((const Page *)context)->order;
    int sign = order == ORDER_LONGEST ? compare_numbers(b->end - b->start, a->end - a->start)
                                      : compare_numbers(a->start, b->start);
    sign = sign != 0 ? sign : compare_numbers(a->id, b->id);
    return order == ORDER_LATEST ? -sign : sign;
}

static void keep_first(Page *page) {
    g_array_sort_with_data(page->states, compare_states, page);
    g_array_set_size(page->states, MIN(page->states->len, page->wanted));
}

static void add_to_page(StateSearch *search, const State *state) {
    Page *page = search->context;
    if (page->after.id >= 0 && compare_states(state, &page->after, page) <= 0) {
        return;
    }
    g_array_append_val(page->states, *state);
    if (page->states->len < 2 * page->wanted) {
        return;
    }
    keep_first(page);
    page->last = g_array_index(page->states, State, page->wanted - 1);
    if (page->order == ORDER_EARLIEST) {
        search->starts.to = page->last.start + 1;
    } else if (page->order == ORDER_LATEST) {
        search->starts.from = page->last.start;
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

static State read_after(Query *query) {
    State after = {.id = parameter_after(query)};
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

static void search_by_start(Query *query, LocationSet *locations, StateSearch *search) {
    const Page *page = search->context;
    search->is_backward = page->order == ORDER_LATEST;
    if (page->after.id >= 0) {
        Window rest = search->is_backward ? (Window){INT64_MIN, page->after.start + 1}
                                          : (Window){page->after.start, INT64_MAX};
        search->starts = window_intersect(search->starts, rest);
    }
    shuffle(locations->ids, locations->count);
    for (uint32_t i = 0; i < locations->count && !query->error; i++) {
        Location location = location_read(query, locations->ids[i]);
        state_search(query, &location, search);
    }
}

void answer_states(Query *query) {
    static const char *const ORDERS[] = {"earliest", "latest", "longest", NULL};
    int64_t limit = parameter_limit(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(StateFilter) filter = parameter_state_filter(query);
    g_autoptr(GArray) states = g_array_new(FALSE, FALSE, sizeof(State));
    Page page = {(Order)parameter_choice(query, "order", ORDERS), states, (guint)limit + 1,
                 read_after(query), .last.id = INT64_MAX};
    Window window = parameter_window(query);
    StateSearch search = {
        .window = window,
        .starts = parameter_flag(query, "starting") ? window : ANY_START,
        .filter = &filter,
        .found = add_to_page,
        .context = &page,
    };
    if (page.order == ORDER_LONGEST) {
        longest_search(query, &locations, &search, &page.last);
    } else {
        search_by_start(query, &locations, &search);
    }
    keep_first(&page);
    write_page(query, states, limit);
}
