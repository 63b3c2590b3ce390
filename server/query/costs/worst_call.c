#include "server/query/costs/worst_call.h"

/* `longest_calls` settles a wide window at once. A narrow one cuts the stretches of all locations,
 * which are then read, the most promising first, up to so many states and calls. */
enum {
    MOST_STATES_READ = 100000,
    MOST_CALLS_MEASURED = 3000,
    /* A call with callees is measured by its region's totals, which takes about this much longer.
     */
    COST_OF_A_CALLER = 20,
};

typedef struct {
    const Ledger *ledger;
    uint32_t region;
    OwnTimes times; /* for the calls that have callees */
    int64_t states_read;
    int64_t calls_measured;
    Instance worst;
} Search;

static int64_t worst_ns(const Search *search) {
    return search->worst.span.to - search->worst.span.from;
}

static bool may_go_on(const Search *search) {
    return search->states_read < MOST_STATES_READ && search->calls_measured < MOST_CALLS_MEASURED;
}

/* `waits` are the ids to look among. It moves on past those that end before the call starts. A wait
 * in a loop of polls covers them all, though it names only the last. */
static int64_t waited_in(const Search *search, const State *call, Window span, RowRange *waits) {
    Query *query = search->ledger->query;
    bool is_poll = search->ledger->roles.of_region[search->region] == ROLE_MPI_TEST;
    sqlite3_stmt *row = QUERY_START(
        query, "SELECT start_ns, duration_ns, state FROM waits WHERE id >= ?1 AND id < ?2",
        waits->first, waits->end);
    int64_t ns = 0;
    while (query_step(query, row) && sqlite3_column_int64(row, 0) < span.to) {
        RowRange wait = query_column_range(query, row, 0, "waits");
        Window part = window_intersect(span, (Window){wait.first, wait.end});
        waits->first += wait.end <= span.from;
        if (is_poll || (sqlite3_column_type(row, 2) != SQLITE_NULL &&
                        sqlite3_column_int64(row, 2) == call->id)) {
            add_saturating(&ns, MAX(part.to - part.from, 0));
        }
    }
    return ns;
}

static void add_handoff(void *ns, const WaitTotal *total) {
    add_saturating(ns, total->wait_ns);
}

/* For a call with no callees. Its region may have neither waits nor handoffs. */
static int64_t handed_off_in(const Search *search, uint32_t location, Window span) {
    int64_t ns = 0;
    if (search->times.has_handoffs && search->ledger->regions[search->region].wait_ns > 0) {
        handoffs_read(search->ledger->query, location, span, add_handoff, &ns);
    }
    return ns;
}

static void measure(Search *search, uint32_t location, const State *call, RowRange *waits) {
    Query *query = search->ledger->query;
    Window span = window_intersect(search->ledger->window, (Window){call->start, call->end});
    if (span.to - span.from <= worst_ns(search)) {
        return;
    }
    search->calls_measured++;
    sqlite3_stmt *row =
        query_row(query, "SELECT exclusive_ns FROM states WHERE id = ?1", call->id, "states");
    int64_t exclusive_ns = row ? CLAMP(sqlite3_column_int64(row, 0), 0, MAX_TIME_NS) : 0;
    int64_t own_ns = MIN(exclusive_ns, span.to - span.from);
    int64_t waited_ns = 0;
    if (own_ns <= worst_ns(search)) {
        return;
    }
    bool has_callees = exclusive_ns < call->end - call->start;
    if (has_callees) {
        search->calls_measured += COST_OF_A_CALLER;
        search->times.totals.window = span;
        own_times_read(&search->times, location);
        own_ns = MIN(own_ns, own_time_in(&search->times, search->region));
    } else {
        waited_ns = waited_in(search, call, span, waits);
        add_saturating(&waited_ns, handed_off_in(search, location, span));
        waited_ns = MIN(waited_ns, own_ns);
        own_ns -= waited_ns;
    }
    if (own_ns > worst_ns(search)) {
        int64_t from_ns = span.from + waited_ns;
        search->worst = (Instance){{from_ns, from_ns + own_ns}, location, call->id};
    }
}

static RowRange waits_to_consider(const Search *search, uint32_t location, Window window) {
    bool has_waits = search->ledger->regions[search->region].wait_ns > 0;
    return has_waits ? waits_overlapping(search->ledger->query, location, window) : (RowRange){0};
}

static void read_stretch(Search *search, uint32_t id, Window stretch) {
    Query *query = search->ledger->query;
    Location location = location_read(query, id);
    g_auto(StateCursor) cursor = state_cursor_open(query, &location, stretch, ANY_REGION);
    RowRange waits = {NO_ID, NO_ID};
    for (State state; may_go_on(search) && state_cursor_next(&cursor, &state);
         search->states_read++) {
        if (state.region != search->region) {
            continue;
        }
        if (waits.first == NO_ID) {
            waits = waits_to_consider(search, id, (Window){state.start, search->ledger->window.to});
        }
        measure(search, id, &state, &waits);
    }
}

/* Takes a row of `longest_calls`. No other call of a stretch is worse than its own, if that counts
 * in full. */
static void search_stretch(Search *search, sqlite3_stmt *row) {
    Query *query = search->ledger->query;
    int column = 0;
    int64_t bound_ns = sqlite3_column_int64(row, column++);
    uint32_t location = (uint32_t)sqlite3_column_int64(row, column++);
    int64_t state = sqlite3_column_int64(row, column++);
    RowRange stretch = query_column_range(query, row, column, "longest_calls");
    State call;
    if (!query_check(query, state_read(query, state, &call), "longest_calls")) {
        return;
    }
    Window window = search->ledger->window;
    if (state_overlaps(&call, window)) {
        RowRange waits = waits_to_consider(search, location, (Window){call.start, call.end});
        measure(search, location, &call, &waits);
    }
    if (worst_ns(search) < bound_ns) {
        read_stretch(search, location,
                     window_intersect(window, (Window){stretch.first, stretch.end}));
    }
}

Instance worst_call_find(const Ledger *ledger, uint32_t region) {
    Query *query = ledger->query;
    Search search = {ledger, region, own_times_new(query, &ledger->roles, ledger->window),
                     .worst = NO_INSTANCE};
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT own_ns, location, state, from_ns, to_ns - from_ns "
                                    "FROM longest_calls WHERE region = ?1 AND from_ns < ?3 AND "
                                    "to_ns > ?2 ORDER BY own_ns DESC, state DESC",
                                    region, ledger->window.from, ledger->window.to);
    while (may_go_on(&search) && query_step(query, row) &&
           sqlite3_column_int64(row, 0) > worst_ns(&search)) {
        if (location_set_has(ledger->chosen, sqlite3_column_int64(row, 1))) {
            search_stretch(&search, row);
        }
    }
    /* A region that leads only in a narrow window may be in no row. */
    if (search.worst.location == NO_ID) {
        search.states_read = search.calls_measured = 0;
        read_stretch(&search, (uint32_t)ledger->regions[region].most.id, ledger->window);
    }
    own_times_clear(&search.times);
    return search.worst;
}
