/* A histogram of the whole durations of the matching states that start in a window.
 *
 * Tiles count states where they end. Those that start in a window are those that end in it, with
 * those that cross its end, and without those that cross its start. */
#include "server/query/answers/answers.h"
#include "server/query/read/state_filter.h"

typedef struct {
    Query *query;
    const StateFilter *filter;
    Window window;
    Location location;
    int64_t unread_from; /* the states that end before this have been counted */
    int64_t bins[DURATION_BINS];
} Histogram;

/* Counts the states that start before `before` and end in `ends`. */
static void count_states(Histogram *histogram, Window ends, int64_t before, int sign) {
    g_auto(StateCursor) cursor = state_filter_open(
        histogram->query, histogram->filter, &histogram->location, (Window){ends.from, before});
    for (State state; state_filter_next(histogram->filter, &cursor, &state);) {
        int64_t *bin = &histogram->bins[duration_bin(state.end - state.start)];
        query_check(histogram->query,
                    state.end >= ends.to || !__builtin_add_overflow(*bin, sign, bin), "summaries");
    }
}

static void count_until(Histogram *histogram, int64_t time) {
    if (histogram->unread_from < time) {
        count_states(histogram, (Window){histogram->unread_from, time}, time, 1);
    }
}

static void count_crossing(Histogram *histogram, int64_t time, int sign) {
    if (time > 0 && time <= histogram->query->duration_ns) {
        count_states(histogram, (Window){time, INT64_MAX}, time, sign);
    }
}

/* Adds a tile's own histogram, unless a bound on the duration cuts through one of its bins. */
static bool add_bins(Histogram *histogram, Tile tile) {
    const StateFilter *filter = histogram->filter;
    int64_t bins[DURATION_BINS] = {0};
    if (!state_filter_read_bins(histogram->query, filter, tile, bins)) {
        return false;
    }
    for (uint32_t bin = 0; bin < DURATION_BINS; bin++) {
        if (bins[bin] > 0 && state_filter_fit(filter, bin) == BIN_PARTLY) {
            return false;
        }
    }
    for (uint32_t bin = 0; bin < DURATION_BINS; bin++) {
        int64_t *sum = &histogram->bins[bin];
        if (bins[bin] > 0 && state_filter_fit(filter, bin) == BIN_INSIDE) {
            query_check(histogram->query, !__builtin_add_overflow(*sum, bins[bin], sum),
                        "summaries");
        }
    }
    return true;
}

/* Returns whether summaries tell all about the tile. */
static bool add_stored(Histogram *histogram, Tile tile, bool is_whole) {
    if (is_whole && add_bins(histogram, tile)) {
        return true;
    }
    int64_t longest = MAX_TIME_NS;
    state_filter_read_longest(histogram->query, histogram->filter, tile, &longest);
    return longest < histogram->filter->min_duration;
}

static void add_tile(Histogram *histogram, Tile tile) {
    Window whole = tile_window(tile);
    Window part = window_intersect(whole, histogram->window);
    if (window_is_empty(part)) {
        return;
    }
    if (add_stored(histogram, tile, part.from == whole.from && part.to == whole.to)) {
        count_until(histogram, part.from);
        histogram->unread_from = part.to;
    } else if (tile_is_crowded(histogram->query, tile)) {
        add_tile(histogram, tile_half(tile, 0));
        add_tile(histogram, tile_half(tile, 1));
    }
}

static void write_bins(const int64_t *bins, Reply *reply) {
    static const char *const COLUMNS[] = {"from_ns", "to_ns", "states", NULL};
    uint32_t first = 0;
    uint32_t end = DURATION_BINS;
    while (end > 0 && bins[end - 1] == 0) {
        end--;
    }
    while (first < end && bins[first] == 0) {
        first++;
    }
    reply_begin_table(reply, "bins", COLUMNS);
    for (uint32_t bin = first; bin < end; bin++) {
        reply_integer(reply, duration_bin_start(bin));
        reply_integer(reply, duration_bin_start(bin + 1));
        reply_integer(reply, bins[bin]);
    }
    reply_end_table(reply);
}

void answer_durations(Query *query) {
    g_auto(StateFilter) filter = parameter_state_filter(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    Histogram histogram = {query, &filter,
                           .window = window_for_tiles(query, parameter_window(query))};
    Window window = histogram.window;
    for (uint32_t i = 0; i < locations.count && !query->error && !window_is_empty(window); i++) {
        histogram.location = location_read(query, locations.ids[i]);
        histogram.unread_from = window.from;
        add_tile(&histogram, tile_root(query, histogram.location.id));
        count_until(&histogram, window.to);
        count_crossing(&histogram, window.to, 1);
        count_crossing(&histogram, window.from, -1);
    }
    write_bins(histogram.bins, &query->reply);
}
