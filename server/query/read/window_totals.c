/* Descends a location's tiles from the root. Those that lie wholly in the window give their
 * totals, and the stretches between them are read as states. */
#include "server/query/read/window_totals.h"

#include "server/query/read/sweep.h"
#include "server/query/read/tile_reader.h"

/* How far a region's inclusive time has been counted, so that recursion counts once. */
typedef struct {
    uint32_t location;
    int64_t time;
} Counted;

typedef struct {
    Query *query;
    Window window;
    RegionTotals *totals;
    Counted *counted; /* by region */
    Location location;
    int64_t unread_from; /* the location's time before this has been added */
} Summation;

static void add_checked(Query *query, int64_t *total, int64_t amount) {
    if (__builtin_add_overflow(*total, amount, total)) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "a region's time passes 2^63 ns: ask for fewer locations or a shorter window");
    }
}

static void add_exclusive(void *context, const State *state, Window slice) {
    Summation *sum = context;
    add_checked(sum->query, &sum->totals[state->region].exclusive_ns, slice.to - slice.from);
}

static void add_inclusive(Summation *sum, const State *state, Window window) {
    Counted *counted = &sum->counted[state->region];
    Window fresh = window_intersect(window, (Window){state->start, state->end});
    if (counted->location == sum->location.id) {
        fresh.from = MAX(fresh.from, counted->time);
    }
    if (!window_is_empty(fresh)) {
        add_checked(sum->query, &sum->totals[state->region].inclusive_ns, fresh.to - fresh.from);
        *counted = (Counted){sum->location.id, fresh.to};
    }
}

static void add_states_until(Summation *sum, int64_t time) {
    Window window = {sum->unread_from, time};
    if (window_is_empty(window)) {
        return;
    }
    g_auto(StateCursor) cursor = state_cursor_open(sum->query, &sum->location, window, ANY_REGION);
    Sweep sweep = sweep_begin(window, add_exclusive, sum);
    for (State state; state_cursor_next(&cursor, &state);) {
        add_checked(sum->query, &sum->totals[state.region].calls, state.start >= window.from);
        add_inclusive(sum, &state, window);
        sweep_add(&sweep, &state);
    }
    sweep_finish(&sweep);
}

static void add_tile(Summation *sum, Tile tile) {
    Query *query = sum->query;
    Window whole = tile_window(tile);
    Window part = window_intersect(whole, sum->window);
    if (window_is_empty(part)) {
        return;
    }
    Blob blob;
    if (part.from == whole.from && part.to == whole.to &&
        tile_read(query, TILE_LAYER_TOTALS, tile, &blob)) {
        query_check(query,
                    region_totals_add(blob.data, blob.size, query->region_count, sum->totals),
                    "summaries");
        add_states_until(sum, whole.from);
        sum->unread_from = whole.to;
    } else if (tile_is_crowded(query, tile)) {
        add_tile(sum, tile_half(tile, 0));
        add_tile(sum, tile_half(tile, 1));
    }
}

RegionTotals *window_totals_read(Query *query, const LocationSet *locations, Window window) {
    /* Nothing happens after the trace's end, so a window that passes it may take whole tiles. */
    if (window.to > query->duration_ns) {
        window.to = tile_window(tile_root(query, 0)).to;
    }
    window.from = MAX(window.from, 0);
    g_autofree Counted *counted = g_new0(Counted, query->region_count);
    Summation sum = {query, window, g_new0(RegionTotals, query->region_count), .counted = counted};
    for (uint32_t i = 0; i < locations->count && !query->error; i++) {
        sum.location = location_read(query, locations->ids[i]);
        sum.unread_from = window.from;
        add_tile(&sum, tile_root(query, sum.location.id));
        add_states_until(&sum, window.to);
    }
    return sum.totals;
}
