/* Descends the tiles of totals. One that lies in a single bin, or is wholly in or out of the
 * choice, settles its time. The stretches that remain are read as states if those are few enough.
 * If not, the timeline's shares give their shape, which is then scaled to their exact totals. */
#include "server/query/read/presence_reader.h"

#include "server/query/read/share_lanes.h"
#include "server/query/read/sweep.h"
#include "server/query/read/tile_reader.h"

enum {
    /* About how many of each a request may read, over all its locations. */
    STATE_BUDGET = 1 << 20,
    TILE_BUDGET = 1 << 14,
    FEW_CALLS = 8, /* so few are worth following down to their states */
    PERCENT = 100,
};

/* The choice's totals in a tile. */
typedef struct {
    bool is_known;
    int64_t ns;
    int64_t calls;
} Presence;

typedef struct {
    Window window;
    Presence presence; /* of its whole tile */
    bool is_cut;       /* by an edge of the bins */
} Stretch;

typedef struct {
    Query *query;
    const RegionChoice *choice;
    const Location *location;
    const Bins *bins;
    double *sums;
    int stop_level;    /* busy tiles of this level aren't split */
    GArray *stretches; /* in order of time */
} Search;

static void fill(const Search *search, Window window) {
    RowRange over = bins_over(search->bins, window);
    for (int64_t bin = over.first; bin < over.end; bin++) {
        search->sums[bin] += (double)bin_overlap(search->bins, bin, window);
    }
}

static Presence read_presence(const Search *search, Tile tile) {
    Query *query = search->query;
    Blob blob;
    RegionTotals totals;
    if (!tile_read(query, TILE_LAYER_TOTALS, tile, &blob) ||
        !query_check(query,
                     region_totals_sum(blob.data, blob.size, query->region_count,
                                       search->choice->is_member, &totals),
                     "summaries")) {
        return (Presence){0};
    }
    bool is_inclusive = search->choice->region != ANY_REGION;
    return (Presence){true, is_inclusive ? totals.inclusive_ns : totals.exclusive_ns, totals.calls};
}

/* Returns whether the tile's totals say all that the bins need. */
static bool settle(const Search *search, Window whole, Presence presence) {
    if (presence.ns == whole.to - whole.from) {
        fill(search, whole);
    } else if (bins_have_one_for(search->bins, whole)) {
        search->sums[grid_bucket(&search->bins->grid, whole.from)] += (double)presence.ns;
    } else {
        return presence.ns == 0;
    }
    return true;
}

/* Returns false if there is nothing to learn from the halves. */
static bool read_halves(const Search *search, Tile tile, Presence whole, Presence halves[2]) {
    if (tile.level <= TILE_BUCKET_BITS) {
        return false;
    }
    halves[0] = read_presence(search, tile_half(tile, 0));
    halves[1] = read_presence(search, tile_half(tile, 1));
    if (!halves[0].is_known && !halves[1].is_known) {
        return !whole.is_known && tile_is_crowded(search->query, tile);
    }
    for (int half = 0; half < 2; half++) {
        const Presence *other = &halves[1 - half];
        if (whole.is_known && !halves[half].is_known) {
            halves[half] = (Presence){true, whole.ns - other->ns, whole.calls - other->calls};
        }
    }
    return true;
}

static void visit(const Search *search, Tile tile, Presence presence) {
    Window whole = window_intersect(tile_window(tile), (Window){0, search->query->duration_ns});
    Window part = window_intersect(whole, bins_window(search->bins));
    if (window_is_empty(part) || (presence.is_known && settle(search, whole, presence))) {
        return;
    }
    Stretch stretch = {part, presence, part.from != whole.from || part.to != whole.to};
    bool is_fine_enough = tile.level <= search->stop_level && !stretch.is_cut &&
                          (!presence.is_known || presence.calls > FEW_CALLS);
    Presence halves[2];
    if (is_fine_enough || !read_halves(search, tile, presence, halves)) {
        g_array_append_val(search->stretches, stretch);
        return;
    }
    visit(search, tile_half(tile, 0), halves[0]);
    visit(search, tile_half(tile, 1), halves[1]);
}

static void fill_if_member(void *context, const State *state, Window slice) {
    const Search *search = context;
    if (search->choice->is_member[state->region]) {
        fill(search, slice);
    }
}

/* A sweep over one region's states alone gives the time in which any of them is open. */
static void read_states(Search *search, Window window) {
    g_auto(StateCursor) cursor =
        state_cursor_open(search->query, search->location, window, search->choice->region);
    Sweep sweep = sweep_begin(window, fill_if_member, search);
    for (State state; state_cursor_next(&cursor, &state);) {
        sweep_add(&sweep, &state);
    }
    sweep_finish(&sweep);
}

/* Joins the stretches that adjoin the one at `*next`, and moves past them. */
static Window take_adjoining(const GArray *stretches, guint *next) {
    const Stretch *all = (const Stretch *)stretches->data;
    Window window = all[(*next)++].window;
    while (*next < stretches->len && all[*next].window.from == window.to) {
        window.to = all[(*next)++].window.to;
    }
    return window;
}

static bool has_few_states(const Search *search, int64_t budget) {
    for (guint next = 0; next < search->stretches->len && budget >= 0;) {
        Window window = take_adjoining(search->stretches, &next);
        budget -= states_at_least(search->query, search->location, window) + SEEK_ROWS;
    }
    return budget >= 0;
}

static double share_of(const RegionChoice *choice, const BucketShares *shares) {
    int percent = 0;
    for (int rank = 0; rank < BUCKET_RANKS && shares->region[rank] != NO_SHARE_REGION; rank++) {
        percent += choice->is_member[shares->region[rank]] ? shares->percent[rank] : 0;
    }
    return MIN(percent, PERCENT) / (double)PERCENT;
}

/* The time that the shares miss is spread over the room that they leave. */
static void estimate(const Search *search, const Stretch *stretch, const BucketShares *lane) {
    const Bins *bins = search->bins;
    Window window = stretch->window;
    RowRange over = bins_over(bins, window);
    double seen = 0;
    for (int64_t bin = over.first; bin < over.end; bin++) {
        seen += share_of(search->choice, &lane[bin]) * (double)bin_overlap(bins, bin, window);
    }
    double length = (double)(window.to - window.from);
    double total = stretch->presence.is_known ? CLAMP(stretch->presence.ns, 0, length) : seen;
    double scale = total < seen ? total / seen : 1;
    double room_filled = total > seen ? (total - seen) / (length - seen) : 0;
    for (int64_t bin = over.first; bin < over.end; bin++) {
        double share = share_of(search->choice, &lane[bin]);
        search->sums[bin] +=
            (share * scale + (1 - share) * room_filled) * (double)bin_overlap(bins, bin, window);
    }
}

static void estimate_stretches(Search *search) {
    g_autoptr(LaneReader) lanes = lane_reader_new(search->query, search->bins->grid);
    const BucketShares *lane = lane_reader_flat(lanes, search->location);
    for (guint i = 0; i < search->stretches->len; i++) {
        const Stretch *stretch = &g_array_index(search->stretches, Stretch, i);
        if (stretch->is_cut) {
            read_states(search, stretch->window);
        } else {
            estimate(search, stretch, lane);
        }
    }
}

bool presence_add(Query *query, const RegionChoice *choice, const Location *location,
                  uint32_t location_count, const Bins *bins, double *sums) {
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    Search search = {query, choice, location, bins, sums, .stretches = stretches};
    if (!bins_are_window(bins)) {
        search.stop_level = bins->grid.bucket_bits;
        for (int64_t tiles = location_count * bins->grid.count; tiles > TILE_BUDGET; tiles /= 2) {
            search.stop_level++;
        }
    }
    Tile root = tile_root(query, location->id);
    visit(&search, root, read_presence(&search, root));
    if (!bins_are_window(bins) &&
        !has_few_states(&search, MAX(STATE_BUDGET / location_count, 2 * TILE_ROWS))) {
        estimate_stretches(&search);
        return false;
    }
    for (guint next = 0; next < stretches->len;) {
        read_states(&search, take_adjoining(stretches, &next));
    }
    return true;
}
