/* The buckets of each location that a search's matches touch, from their start to their end.
 *
 * Tiles are split level by level, and those without a match dropped. A rare match is thus followed
 * down to its state. Where matches are so many that a location's share of the effort runs out, the
 * tiles that remain are marked whole, so none is ever lost. */
#include "server/query/answers/answers.h"
#include "server/query/read/bins.h"
#include "server/query/read/state_filter.h"

#include <string.h>

enum {
    DEFAULT_WIDTH = 1000,
    MAX_WIDTH = 8192,
    MAX_CELLS = 1 << 22,
    /* Effort is counted in the time that reading a state takes. */
    REQUEST_EFFORT = 1 << 21,
    LEAST_LOCATION_EFFORT = 4 * TILE_ROWS,
    SPLIT_EFFORT = 64,
};

/* A tile in which a match may end. */
typedef struct {
    Tile tile;
    int64_t longest; /* at most */
    bool is_certain; /* by its own totals, a match touches it */
} Suspect;

typedef struct {
    Query *query;
    const StateFilter *filter;
    Bins bins;
    Location location;
    int64_t effort; /* that is left */
    bool *is_marked;
    bool is_exact;
} Marker;

static void mark(const Marker *marker, Window window) {
    RowRange over = bins_over(&marker->bins, window);
    memset(marker->is_marked + over.first, true, (size_t)(over.end - over.first));
}

static bool is_all_marked(const Marker *marker, Window window) {
    RowRange over = bins_over(&marker->bins, window);
    return !memchr(marker->is_marked + over.first, false, (size_t)(over.end - over.first));
}

static void scan(const Marker *marker, Window ends) {
    g_auto(StateCursor) cursor =
        state_filter_open(marker->query, marker->filter, &marker->location, ends);
    for (State state; state_filter_next(marker->filter, &cursor, &state);) {
        mark(marker, (Window){state.start, state.end + 1});
    }
}

static void add_suspect(const Marker *marker, GQueue *suspects, Tile tile, int64_t longest) {
    if (window_is_empty(window_intersect(tile_window(tile), bins_window(&marker->bins))) ||
        tile_window(tile).from > marker->query->duration_ns) {
        return;
    }
    bool is_certain = state_filter_read_longest(marker->query, marker->filter, tile, &longest);
    if (longest >= marker->filter->min_duration) {
        g_queue_push_tail(suspects,
                          g_memdup2(&(Suspect){tile, longest, is_certain}, sizeof(Suspect)));
    }
}

static void examine(Marker *marker, GQueue *suspects, const Suspect *suspect) {
    Window whole = window_intersect(tile_window(suspect->tile), bins_window(&marker->bins));
    Window reach = {whole.from - suspect->longest, MIN(whole.to, marker->query->duration_ns + 1)};
    bool is_settled = suspect->is_certain && suspect->tile.level <= marker->bins.grid.bucket_bits;
    if (is_settled) {
        mark(marker, whole);
    }
    if (is_all_marked(marker, reach)) {
        return;
    }
    if (marker->effort < 0) {
        mark(marker, reach);
        marker->is_exact = false;
    } else if (is_settled) {
        marker->effort -= SEEK_ROWS;
        scan(marker, (Window){whole.from, whole.from + 1});
    } else if (tile_is_crowded(marker->query, suspect->tile)) {
        marker->effort -= SPLIT_EFFORT;
        add_suspect(marker, suspects, tile_half(suspect->tile, 0), suspect->longest);
        add_suspect(marker, suspects, tile_half(suspect->tile, 1), suspect->longest);
    } else {
        marker->effort -= TILE_ROWS;
        scan(marker, whole);
    }
}

static void mark_location(Marker *marker) {
    Query *query = marker->query;
    memset(marker->is_marked, false, (size_t)marker->bins.grid.count);
    if (marker->bins.to <= query->duration_ns) {
        scan(marker, (Window){marker->bins.to, marker->bins.to}); /* those that end later */
    }
    GQueue suspects = G_QUEUE_INIT;
    add_suspect(marker, &suspects, tile_root(query, marker->location.id), query->duration_ns);
    while (!g_queue_is_empty(&suspects)) {
        g_autofree Suspect *suspect = g_queue_pop_head(&suspects);
        examine(marker, &suspects, suspect);
    }
}

static void write_runs(const Marker *marker, Reply *reply) {
    const Grid *grid = &marker->bins.grid;
    for (int64_t first = 0, end = 0; first < grid->count; first = end + 1) {
        for (end = first; end < grid->count && marker->is_marked[end];) {
            end++;
        }
        if (end > first) {
            reply_integer(reply, marker->location.id);
            reply_integer(reply, first);
            reply_integer(reply, end - first);
            reply_bool(reply, marker->is_exact);
        }
    }
}

void answer_state_marks(Query *query) {
    static const char *const COLUMNS[] = {"location", "bucket", "buckets", "exact", NULL};
    Window window = parameter_window(query);
    int64_t width = parameter_integer(query, "width", (IntegerRule){1, MAX_WIDTH, DEFAULT_WIDTH});
    Grid grid = grid_cover(window, width);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(StateFilter) filter = parameter_state_filter(query);
    if (width * locations.count > MAX_CELLS) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "width times the number of locations is over %d: ask for fewer", MAX_CELLS);
    }
    g_autofree bool *is_marked = g_new(bool, grid.count);
    grid_write(&grid, &query->reply);
    reply_begin_table(&query->reply, "marks", COLUMNS);
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        Marker marker = {
            .query = query,
            .filter = &filter,
            .bins = bins_of_grid(grid),
            .location = location_read(query, locations.ids[i]),
            .effort = MAX(REQUEST_EFFORT / locations.count, LEAST_LOCATION_EFFORT),
            .is_marked = is_marked,
            .is_exact = true,
        };
        mark_location(&marker);
        write_runs(&marker, &query->reply);
    }
    reply_end_table(&query->reply);
}
