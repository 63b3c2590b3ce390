/* Descends a location's tiles in order of time, and scans those that may hold a match. */
#include "server/query/read/state_search.h"

#include "server/query/read/tile_reader.h"

typedef struct {
    Query *query;
    const Location *location;
    StateSearch *search;
} Searcher;

/* Reports the matches that overlap `window` and start in `starts`. */
static void scan(const Searcher *searcher, Window window, Window starts) {
    StateSearch *search = searcher->search;
    g_auto(StateCursor) cursor =
        state_cursor_open(searcher->query, searcher->location, window, search->region);
    for (State state; state_cursor_next(&cursor, &state) && state.start < search->starts.to;) {
        if (window_holds(starts, state.start) && state.end - state.start >= search->min_duration) {
            search->found(search, &state);
        }
    }
}

/* Upper bounds for the searched region in a tile. */
static RegionTotals bound_totals(const Searcher *searcher, Tile tile) {
    Window window = tile_window(tile);
    RegionTotals totals = {.calls = INT64_MAX, .inclusive_ns = window.to - window.from};
    int64_t region = searcher->search->region;
    Blob blob;
    if (region != ANY_REGION && tile_read(searcher->query, TILE_LAYER_TOTALS, tile, &blob)) {
        query_check(searcher->query,
                    region_totals_find(blob.data, blob.size, (uint32_t)region, &totals),
                    "summaries");
    }
    return totals;
}

/* Reports the matches that start in a tile. */
static void search_tile(const Searcher *searcher, Tile tile) {
    const StateSearch *search = searcher->search;
    Window whole = tile_window(tile);
    Window starts = window_intersect(whole, window_intersect(search->window, search->starts));
    if (window_is_empty(starts)) {
        return;
    }
    RegionTotals bound = bound_totals(searcher, tile);
    if (bound.calls == 0) {
        return;
    }
    bool is_selective = search->region != ANY_REGION || search->min_duration > 0;
    if (bound.inclusive_ns < search->min_duration) {
        /* No match fits into the tile, so any is still open at its end. */
        scan(searcher, (Window){whole.to - 1, whole.to}, starts);
    } else if (is_selective && tile_is_crowded(searcher->query, tile)) {
        search_tile(searcher, tile_half(tile, 0));
        search_tile(searcher, tile_half(tile, 1));
    } else {
        scan(searcher, starts, starts);
    }
}

void state_search(Query *query, const Location *location, StateSearch *search) {
    Searcher searcher = {query, location, search};
    int64_t from = search->window.from;
    Window earlier = window_intersect(search->starts, (Window){0, from});
    if (!window_is_empty(earlier)) {
        scan(&searcher, (Window){from, from + 1}, earlier);
    }
    search_tile(&searcher, tile_root(query, location->id));
}
