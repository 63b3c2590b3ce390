/* The share of the locations that is in each category, or leading region, over time.
 *
 * Where a location has few enough states in the window, one sweep serves all groups. Elsewhere each
 * group is measured as `category()` is in an expression. */
#include "server/query/answers/answers.h"
#include "server/query/read/presence_reader.h"
#include "server/query/read/region_groups.h"
#include "server/query/read/sweep.h"
#include "server/query/read/tile_reader.h"

enum {
    DEFAULT_BUCKETS = 1000,
    MAX_BUCKETS = 8192,
    STATE_BUDGET = 1 << 20, /* about how many a request sweeps, over all its locations */
    SHARE_DIGITS = 6,
};

typedef struct {
    Query *query;
    const RegionGroups *groups;
    Bins bins;
    uint32_t asked_locations;
    double *sums;       /* nanoseconds, for each group and bin */
    uint32_t locations; /* that have states */
    bool is_estimated;
} Mix;

static double *sums_of(const Mix *mix, uint32_t group) {
    return mix->sums + group * mix->bins.grid.count;
}

static void add_slice(void *context, const State *state, Window slice) {
    const Mix *mix = context;
    double *sums = sums_of(mix, mix->groups->of_region[state->region]);
    RowRange over = bins_over(&mix->bins, slice);
    for (int64_t bin = over.first; bin < over.end; bin++) {
        sums[bin] += (double)bin_overlap(&mix->bins, bin, slice);
    }
}

static void add_by_groups(Mix *mix, const Location *location) {
    Query *query = mix->query;
    g_autofree bool *is_member = g_new(bool, query->region_count);
    for (uint32_t group = 0; group < mix->groups->count; group++) {
        for (uint32_t region = 0; region < query->region_count; region++) {
            is_member[region] = mix->groups->of_region[region] == group;
        }
        /* The groups share the request's effort, as the locations do. */
        mix->is_estimated |= !presence_add(query, &(RegionChoice){ANY_REGION, is_member}, location,
                                           mix->asked_locations * mix->groups->count, &mix->bins,
                                           sums_of(mix, group));
    }
}

static void add_location(Mix *mix, const Location *location) {
    Window window = bins_window(&mix->bins);
    int64_t budget = MAX(STATE_BUDGET / mix->asked_locations, mix->groups->count * TILE_ROWS);
    if (states_at_least(mix->query, location, window) > budget) {
        add_by_groups(mix, location);
        return;
    }
    g_auto(StateCursor) cursor = state_cursor_open(mix->query, location, window, ANY_REGION);
    Sweep sweep = sweep_begin(window, add_slice, mix);
    for (State state; state_cursor_next(&cursor, &state);) {
        sweep_add(&sweep, &state);
    }
    sweep_finish(&sweep);
}

static void write_group(const Mix *mix, uint32_t group, Reply *reply) {
    if (!reply->is_csv) {
        reply_begin_object(reply);
        reply_begin_array(reply, "share");
    }
    for (int64_t bin = 0; bin < mix->bins.grid.count; bin++) {
        if (reply->is_csv) {
            reply_integer(reply, grid_time(&mix->bins.grid, bin));
            region_group_write(mix->groups, group, reply);
        }
        double ns = (double)bin_overlap(&mix->bins, bin, (Window){0, mix->query->duration_ns});
        reply_real(reply, sums_of(mix, group)[bin] / (ns * mix->locations));
    }
    reply_end_array(reply);
    reply_end_object(reply);
}

void answer_summary_timeline(Query *query) {
    static const char *const CSV_COLUMNS[] = {"start_ns", "region", "name", "share", NULL};
    Window window = parameter_window(query);
    Grid grid =
        grid_cover(window, parameter_integer(query, "buckets",
                                             (IntegerRule){1, MAX_BUCKETS, DEFAULT_BUCKETS}));
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(RegionGroups) groups = parameter_groups(query, true);
    region_groups_keep_top(query, &groups, &locations, window);
    g_autofree double *sums = g_new0(double, groups.count *grid.count);
    Mix mix = {query, &groups, bins_of_grid(grid), locations.count, .sums = sums};
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        Location location = location_read(query, locations.ids[i]);
        if (location.states.first < location.states.end) {
            add_location(&mix, &location);
            mix.locations++;
        }
    }

    Reply *reply = &query->reply;
    reply->digits = SHARE_DIGITS;
    grid_write(&grid, reply);
    reply_integer(reply_key(reply, "locations"), mix.locations);
    reply_bool(reply_key(reply, "estimated"), mix.is_estimated);
    reply_begin_list(reply, "series", CSV_COLUMNS);
    for (uint32_t group = 0; group < groups.count; group++) {
        write_group(&mix, group, reply);
    }
    reply_end_table(reply);
    region_groups_write(&groups, reply);
}
