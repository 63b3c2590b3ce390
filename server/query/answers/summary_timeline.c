/* The share of the locations that is in each category, or leading region, over time. */
#include "server/query/answers/answers.h"
#include "server/query/read/bins.h"
#include "server/query/read/mix_reader.h"

enum {
    DEFAULT_BUCKETS = 1000,
    MAX_BUCKETS = 8192,
    SHARE_DIGITS = 6,
};

typedef struct {
    Query *query;
    const RegionGroups *groups;
    const MixReader *reader;
    Bins bins;
    uint32_t locations; /* that have states */
} Mix;

static void write_group(const Mix *mix, uint32_t group, Reply *reply) {
    const double *sums = mix_reader_sums(mix->reader, group);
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
        reply_real(reply, sums[bin] / (ns * mix->locations));
    }
    reply_end_array(reply);
    reply_end_object(reply);
}

static void write_mix(const Mix *mix, Reply *reply) {
    static const char *const CSV_COLUMNS[] = {"start_ns", "region", "name", "share", NULL};
    reply->digits = SHARE_DIGITS;
    grid_write(&mix->bins.grid, reply);
    reply_integer(reply_key(reply, "locations"), mix->locations);
    reply_bool(reply_key(reply, "estimated"), mix_reader_is_estimated(mix->reader));
    reply_begin_list(reply, "series", CSV_COLUMNS);
    for (uint32_t group = 0; group < mix->groups->count; group++) {
        write_group(mix, group, reply);
    }
    reply_end_table(reply);
    region_groups_write(mix->groups, reply);
}

void answer_summary_timeline(Query *query) {
    Window window = parameter_window(query);
    Grid grid =
        grid_cover(window, parameter_integer(query, "buckets",
                                             (IntegerRule){1, MAX_BUCKETS, DEFAULT_BUCKETS}));
    /* CSV has no place to say that it is an estimate. */
    bool is_exact = parameter_flag(query, "exact") || query->reply.is_csv;
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(RegionGroups) groups = parameter_groups(query, true);
    region_groups_keep_top(query, &groups, &locations, window);
    g_autoptr(MixReader) reader = mix_reader_new(query, &groups, grid, locations.count, is_exact);
    Mix mix = {query, &groups, reader, .bins = bins_of_grid(grid)};
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        Location location = location_read(query, locations.ids[i]);
        if (location.states.first < location.states.end) {
            mix_reader_add(reader, &location);
            mix.locations++;
        }
    }
    write_mix(&mix, &query->reply);
}
