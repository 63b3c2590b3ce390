/* Descends a location's tiles once for all groups. A tile that lies in one bucket gives its totals,
 * and what no tile covers is read as states. Where those would be too many, the descent stops at
 * longer tiles, whose exact totals are spread over their buckets as the timeline's shares suggest.
 */
#include "server/query/read/mix_reader.h"

#include "server/query/read/bins.h"
#include "server/query/read/sweep.h"
#include "server/query/read/tile_reader.h"

#include <string.h>

enum {
    /* About how many of each a request may read, over all its locations. */
    STATE_BUDGET = 1 << 21,
    TILE_BUDGET = 1 << 13,
    FEW_STATES = 4 * TILE_ROWS,   /* an estimate would read as many */
    FINEST_GRAIN = 2 * TILE_ROWS, /* the halves of a smaller tile are not stored */
    NO_ESTIMATES = -1,
    PERCENT = 100,
};

/* What is known of a group in the tile that is being added. */
typedef struct {
    double total_ns;
    double shown_ns; /* by the shares */
} TileGroup;

struct MixReader {
    Query *query;
    const RegionGroups *groups;
    Bins bins;
    uint32_t location_count;
    bool is_exact;
    bool is_estimated;
    double *sums;       /* for each group and bucket */
    TileGroup *in_tile; /* by group */
    double *room;       /* by bucket: the time that an estimate has not given to any group */
    LaneReader *lanes;

    /* Of the location that is being added. */
    const Location *location;
    const BucketShares *lane; /* read when first needed */
    int64_t grain;            /* a tile with no more calls is estimated */
    int64_t unread_from;
};

MixReader *mix_reader_new(Query *query, const RegionGroups *groups, Grid grid,
                          uint32_t location_count, bool is_exact) {
    MixReader *reader = g_new(MixReader, 1);
    *reader = (MixReader){
        .query = query,
        .groups = groups,
        .bins = bins_of_grid(grid),
        .location_count = location_count,
        .is_exact = is_exact,
        .sums = g_new0(double, (gsize)(groups->count * grid.count)),
        .in_tile = g_new(TileGroup, groups->count),
        .room = g_new(double, grid.count),
        .lanes = lane_reader_new(query, grid),
    };
    return reader;
}

void mix_reader_free(MixReader *reader) {
    lane_reader_free(reader->lanes);
    g_free(reader->room);
    g_free(reader->in_tile);
    g_free(reader->sums);
    g_free(reader);
}

static double *sums_of(const MixReader *reader, uint32_t group) {
    return reader->sums + group * reader->bins.grid.count;
}

static void add_slice(void *context, const State *state, Window slice) {
    const MixReader *reader = context;
    const Grid *grid = &reader->bins.grid;
    double *sums = sums_of(reader, reader->groups->of_region[state->region]);
    for (int64_t bucket = grid_bucket(grid, slice.from); !window_is_empty(slice); bucket++) {
        int64_t until = MIN(slice.to, grid_time(grid, bucket + 1));
        sums[bucket] += (double)(until - slice.from);
        slice.from = until;
    }
}

static void add_states_until(MixReader *reader, int64_t time) {
    Window window = {reader->unread_from, time};
    if (window_is_empty(window)) {
        return;
    }
    g_auto(StateCursor) cursor =
        state_cursor_open(reader->query, reader->location, window, ANY_REGION);
    Sweep sweep = sweep_begin(window, add_slice, reader);
    for (State state; state_cursor_next(&cursor, &state);) {
        sweep_add(&sweep, &state);
    }
    sweep_finish(&sweep);
}

/* Fills `in_tile`, and counts the tile's calls. Returns false if it isn't stored. */
static bool read_totals(MixReader *reader, Tile tile, double *calls) {
    Query *query = reader->query;
    Blob blob;
    if (!tile_read(query, TILE_LAYER_TOTALS, tile, &blob)) {
        return false;
    }
    memset(reader->in_tile, 0, reader->groups->count * sizeof(TileGroup));
    ByteReader bytes = {.next = blob.data, .end = blob.data + blob.size};
    uint32_t region;
    for (RegionTotals times; region_totals_next(&bytes, query->region_count, &region, &times);) {
        reader->in_tile[reader->groups->of_region[region]].total_ns += (double)times.exclusive_ns;
        *calls += (double)times.calls;
    }
    return query_check(query, !bytes.failed, "summaries");
}

typedef struct {
    uint32_t group;
    double ns;
} Piece;

/* What the shares show in the part of a bucket that lies in a window. Returns how many pieces. */
static int pieces_of(const MixReader *reader, int64_t bucket, Window window,
                     Piece pieces[BUCKET_RANKS]) {
    const BucketShares *shares = &reader->lane[bucket];
    double length = (double)bin_overlap(&reader->bins, bucket, window);
    int left = PERCENT; /* rounded shares can add up to more */
    int rank = 0;
    for (; rank < BUCKET_RANKS && shares->region[rank] != NO_SHARE_REGION; rank++) {
        int percent = MIN(shares->percent[rank], left);
        left -= percent;
        pieces[rank] =
            (Piece){reader->groups->of_region[shares->region[rank]], length * percent / PERCENT};
    }
    return rank;
}

/* Adds what the shares show, but no more than a group's total. Returns the room that is left. */
static double add_shown(MixReader *reader, Window window) {
    RowRange over = bins_over(&reader->bins, window);
    Piece pieces[BUCKET_RANKS];
    for (int64_t bucket = over.first; bucket < over.end; bucket++) {
        for (int rank = pieces_of(reader, bucket, window, pieces); rank-- > 0;) {
            reader->in_tile[pieces[rank].group].shown_ns += pieces[rank].ns;
        }
    }
    double room = 0;
    for (int64_t bucket = over.first; bucket < over.end; bucket++) {
        reader->room[bucket] = (double)bin_overlap(&reader->bins, bucket, window);
        for (int rank = pieces_of(reader, bucket, window, pieces); rank-- > 0;) {
            const TileGroup *known = &reader->in_tile[pieces[rank].group];
            double scale =
                known->shown_ns > known->total_ns ? known->total_ns / known->shown_ns : 1;
            sums_of(reader, pieces[rank].group)[bucket] += scale * pieces[rank].ns;
            reader->room[bucket] -= scale * pieces[rank].ns;
        }
        room += reader->room[bucket];
    }
    return room;
}

/* The time that the shares miss is spread over the room that they leave. */
static void add_estimate(MixReader *reader, Window window) {
    if (!reader->lane) {
        reader->lane = lane_reader_flat(reader->lanes, reader->location);
    }
    reader->is_estimated = true;
    double room = add_shown(reader, window);
    RowRange over = bins_over(&reader->bins, window);
    for (uint32_t group = 0; group < reader->groups->count && room > 0; group++) {
        double missed = reader->in_tile[group].total_ns - reader->in_tile[group].shown_ns;
        for (int64_t bucket = over.first; bucket < over.end && missed > 0; bucket++) {
            sums_of(reader, group)[bucket] += missed / room * reader->room[bucket];
        }
    }
}

/* `window` is the tile's part of the trace. Returns false if its totals won't do. */
static bool add_stored(MixReader *reader, Tile tile, Window window) {
    bool is_in_one = bins_have_one_for(&reader->bins, window);
    double calls = 0;
    if ((!is_in_one && reader->grain == NO_ESTIMATES) || !read_totals(reader, tile, &calls)) {
        return false;
    }
    if (is_in_one) {
        int64_t bucket = grid_bucket(&reader->bins.grid, window.from);
        for (uint32_t group = 0; group < reader->groups->count; group++) {
            sums_of(reader, group)[bucket] += reader->in_tile[group].total_ns;
        }
    } else if (calls <= (double)reader->grain) {
        add_estimate(reader, window);
    } else {
        return false;
    }
    return true;
}

static void add_tile(MixReader *reader, Tile tile) {
    Window whole = window_intersect(tile_window(tile), (Window){0, reader->query->duration_ns});
    Window part = window_intersect(whole, bins_window(&reader->bins));
    if (window_is_empty(part)) {
        return;
    }
    if (part.from == whole.from && part.to == whole.to && add_stored(reader, tile, whole)) {
        add_states_until(reader, whole.from);
        reader->unread_from = whole.to;
    } else if (tile_is_crowded(reader->query, tile)) {
        add_tile(reader, tile_half(tile, 0));
        add_tile(reader, tile_half(tile, 1));
    }
}

static int64_t choose_grain(const MixReader *reader, Window window) {
    int64_t allowed = MAX(STATE_BUDGET / reader->location_count, FEW_STATES);
    RowRange all = reader->location->states;
    if (reader->is_exact || all.end - all.first <= allowed) {
        return NO_ESTIMATES;
    }
    int64_t states = states_at_least(reader->query, reader->location, window);
    int64_t tiles = MAX(TILE_BUDGET / reader->location_count, 1);
    return states <= allowed ? NO_ESTIMATES : MAX(2 * states / tiles, FINEST_GRAIN);
}

void mix_reader_add(MixReader *reader, const Location *location) {
    Window window =
        window_intersect(bins_window(&reader->bins), (Window){0, reader->query->duration_ns});
    reader->location = location;
    reader->lane = NULL;
    reader->grain = choose_grain(reader, window);
    reader->unread_from = window.from;
    add_tile(reader, tile_root(reader->query, location->id));
    add_states_until(reader, window.to);
}

const double *mix_reader_sums(const MixReader *reader, uint32_t group) {
    return sums_of(reader, group);
}

bool mix_reader_is_estimated(const MixReader *reader) {
    return reader->is_estimated;
}
