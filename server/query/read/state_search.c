/* Descends a location's tiles in order of time, and scans those that may hold a match. */
#include "server/query/read/state_search.h"

typedef struct {
    Query *query;
    const Location *location;
    StateSearch *search;
} Searcher;

/* Reports the matches that overlap `window` and start in `starts`. */
static void scan(const Searcher *searcher, Window window, Window starts) {
    StateSearch *search = searcher->search;
    g_auto(StateCursor) cursor =
        state_cursor_open(searcher->query, searcher->location, window, search->filter->region);
    for (State state; state_cursor_next(&cursor, &state) && state.start < search->starts.to;) {
        if (window_holds(starts, state.start) && state_filter_matches(search->filter, &state)) {
            search->found(search, &state);
        }
    }
}

/* Reports the matches that start in a tile. */
static void search_tile(const Searcher *searcher, Tile tile) {
    const StateSearch *search = searcher->search;
    const StateFilter *filter = search->filter;
    Window whole = tile_window(tile);
    Window starts = window_intersect(whole, window_intersect(search->window, search->starts));
    if (window_is_empty(starts)) {
        return;
    }
    int64_t longest = whole.to - whole.from;
    state_filter_read_longest(searcher->query, filter, tile, &longest);
    if (longest < 0) {
        return;
    }
    bool is_selective = filter->is_member || filter->min_duration > 0 ||
                        filter->max_duration < MAX_TIME_NS || search->is_backward;
    if (longest < filter->min_duration) {
        /* No match lies within the tile, so any is still open at its end. */
        scan(searcher, (Window){whole.to - 1, whole.to}, starts);
    } else if (is_selective && tile_is_crowded(searcher->query, tile)) {
        search_tile(searcher, tile_half(tile, search->is_backward));
        search_tile(searcher, tile_half(tile, !search->is_backward));
    } else {
        scan(searcher, starts, starts);
    }
}

/* Reports the matches that start before the window. */
static void search_earlier(const Searcher *searcher) {
    int64_t from = searcher->search->window.from;
    Window earlier = window_intersect(searcher->search->starts, (Window){0, from});
    if (!window_is_empty(earlier)) {
        scan(searcher, (Window){from, from + 1}, earlier);
    }
}

void state_search(Query *query, const Location *location, StateSearch *search) {
    Searcher searcher = {query, location, search};
    search_earlier(&searcher);
    search_tile(&searcher, tile_root(query, location->id));
}
