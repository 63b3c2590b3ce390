/* The function summary: each region's or category's totals, and how they differ between locations.
 * And the process summary: each location's time in the leading ones. */
#include "server/query/answers/answers.h"
#include "server/query/read/region_groups.h"
#include "server/query/read/window_totals.h"

enum {
    CALLS,
    INCLUSIVE,
    EXCLUSIVE,
    MEASURES,
};

enum {
    CELLS_A_MEASURE = 6
};

typedef struct {
    int64_t value;
    uint32_t location; /* the first that has it */
} Extreme;

typedef struct {
    uint32_t locations; /* where it occurs */
    uint32_t seen;      /* how many of the summary's locations the extremes cover */
    Extreme least[MEASURES];
    Extreme most[MEASURES];
} Spread;

typedef struct {
    const RegionGroups *groups;
    RegionTotals *sums;  /* this and the next two are by group */
    RegionTotals *local; /* of the location that is being added */
    Spread *spreads;
    GArray *present;   /* uint32_t groups */
    GArray *locations; /* uint32_t: those added so far, which all have states */
} Summary;

static int64_t measure_of(const RegionTotals *totals, int measure) {
    return (const int64_t[MEASURES]){totals->calls, totals->inclusive_ns,
                                     totals->exclusive_ns}[measure];
}

static void widen(Spread *spread, const RegionTotals *totals, uint32_t location) {
    for (int measure = 0; measure < MEASURES; measure++) {
        Extreme own = {measure_of(totals, measure), location};
        if (spread->seen == 0 || own.value < spread->least[measure].value) {
            spread->least[measure] = own;
        }
        if (spread->seen == 0 || own.value > spread->most[measure].value) {
            spread->most[measure] = own;
        }
    }
    spread->seen++;
}

/* The locations that have gone by without the group count as 0. The first stands for them all. */
static void catch_up(Spread *spread, const GArray *locations) {
    if (spread->seen < locations->len) {
        widen(spread, &(RegionTotals){0}, g_array_index(locations, uint32_t, spread->seen));
        spread->seen = locations->len;
    }
}

static void add_location(Summary *summary, const WindowTotals *totals, uint32_t location) {
    const uint32_t *regions = (const uint32_t *)totals->keys->data;
    for (guint i = 0; i < totals->keys->len; i++) {
        totals_merge_checked(totals->query, &summary->local[summary->groups->of_region[regions[i]]],
                             &totals->times[regions[i]]);
    }
    for (guint i = 0; i < totals->keys->len; i++) {
        uint32_t group = summary->groups->of_region[regions[i]];
        RegionTotals *local = &summary->local[group];
        if (!totals_are_present(local)) {
            continue;
        }
        Spread *spread = &summary->spreads[group];
        if (spread->locations++ == 0) {
            g_array_append_val(summary->present, group);
        }
        catch_up(spread, summary->locations);
        widen(spread, local, location);
        totals_merge_checked(totals->query, &summary->sums[group], local);
        *local = (RegionTotals){0};
    }
    g_array_append_val(summary->locations, location);
}

static void write_measure(const Summary *summary, uint32_t group, int measure, Reply *reply) {
    const Spread *spread = &summary->spreads[group];
    int64_t sum = measure_of(&summary->sums[group], measure);
    /* The regions of a category call each other, so their inclusive times don't add up. */
    if (measure == INCLUSIVE && summary->groups->is_by_category) {
        for (int cell = 0; cell < CELLS_A_MEASURE; cell++) {
            reply_null(reply);
        }
        return;
    }
    reply_integer(reply, sum);
    reply_integer(reply, spread->least[measure].value);
    reply_real(reply, (double)sum / summary->locations->len);
    reply_integer(reply, spread->most[measure].value);
    reply_integer(reply, spread->least[measure].location);
    reply_integer(reply, spread->most[measure].location);
}

static void write_summary(const Summary *summary, Reply *reply) {
    static const char *const COLUMNS[] = {"region",
                                          "name",
                                          "locations",
                                          "calls",
                                          "min_calls",
                                          "mean_calls",
                                          "max_calls",
                                          "min_calls_location",
                                          "max_calls_location",
                                          "inclusive_ns",
                                          "min_inclusive_ns",
                                          "mean_inclusive_ns",
                                          "max_inclusive_ns",
                                          "min_inclusive_location",
                                          "max_inclusive_location",
                                          "exclusive_ns",
                                          "min_exclusive_ns",
                                          "mean_exclusive_ns",
                                          "max_exclusive_ns",
                                          "min_exclusive_location",
                                          "max_exclusive_location",
                                          NULL};
    totals_sort_keys(summary->present, summary->sums);
    reply_integer(reply_key(reply, "locations"), summary->locations->len);
    reply_begin_table(reply, "groups", COLUMNS);
    for (guint i = 0; i < summary->present->len; i++) {
        uint32_t group = g_array_index(summary->present, uint32_t, i);
        catch_up(&summary->spreads[group], summary->locations);
        region_group_write(summary->groups, group, reply);
        reply_integer(reply, summary->spreads[group].locations);
        for (int measure = 0; measure < MEASURES; measure++) {
            write_measure(summary, group, measure, reply);
        }
    }
    reply_end_table(reply);
}

void answer_summary(Query *query) {
    g_auto(RegionGroups) groups = parameter_groups(query, false);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(WindowTotals) totals =
        window_totals_new(query, BY_REGION, query->region_count, parameter_window(query));
    g_autofree RegionTotals *sums = g_new0(RegionTotals, groups.count);
    g_autofree RegionTotals *local = g_new0(RegionTotals, groups.count);
    g_autofree Spread *spreads = g_new0(Spread, groups.count);
    g_autoptr(GArray) present = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Summary summary = {&groups, sums, local, spreads, present, added};
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        if (window_totals_of_one(&totals, locations.ids[i])) {
            add_location(&summary, &totals, locations.ids[i]);
        }
    }
    write_summary(&summary, &query->reply);
}

static void write_location(const RegionGroups *groups, const WindowTotals *totals,
                           uint32_t location, Reply *reply) {
    g_autofree RegionTotals *times = g_new0(RegionTotals, groups->count);
    for (guint i = 0; i < totals->keys->len; i++) {
        uint32_t region = g_array_index(totals->keys, uint32_t, i);
        totals_merge_checked(totals->query, &times[groups->of_region[region]],
                             &totals->times[region]);
    }
    if (!reply->is_csv) {
        reply_begin_object(reply);
        reply_integer(reply_key(reply, "location"), location);
        reply_begin_array(reply, "exclusive_ns");
    }
    for (uint32_t group = 0; group < groups->count; group++) {
        if (reply->is_csv) {
            reply_integer(reply, location);
            region_group_write(groups, group, reply);
        }
        reply_integer(reply, times[group].exclusive_ns);
    }
    reply_end_array(reply);
    reply_end_object(reply);
}

void answer_location_summary(Query *query) {
    static const char *const CSV_COLUMNS[] = {"location", "region", "name", "exclusive_ns", NULL};
    Window window = parameter_window(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(RegionGroups) groups = parameter_groups(query, true);
    region_groups_keep_top(query, &groups, &locations, window);
    g_auto(WindowTotals) totals = window_totals_new(query, BY_REGION, query->region_count, window);
    reply_begin_list(&query->reply, "rows", CSV_COLUMNS);
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        if (window_totals_of_one(&totals, locations.ids[i])) {
            write_location(&groups, &totals, locations.ids[i], &query->reply);
        }
    }
    reply_end_table(&query->reply);
    region_groups_write(&groups, &query->reply);
}
