/* Profiles and function summaries of random windows equal brute force. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 60,
    SUMMARY_VIEWS = 10,
};

typedef struct {
    int64_t calls;
    int64_t inclusive_ns;
    int64_t exclusive_ns;
} Totals;

typedef struct {
    GArray *states;
    GArray *exclusive;
} Row;

static void add_row(const RandomTrace *trace, const Row *row, Span window, Totals *totals) {
    /* States come in order of start, so a region's union grows only at its end. */
    g_autofree int64_t *covered_until = g_new0(int64_t, trace->regions);
    for (guint i = 0; i < row->states->len; i++) {
        Slice state = g_array_index(row->states, Slice, i);
        totals[state.region].calls += state.from >= window.from && state.from < window.to;
        state.from = MAX(state.from, covered_until[state.region]);
        totals[state.region].inclusive_ns += slice_time_in(&state, window);
        covered_until[state.region] = MAX(state.from, state.to);
    }
    for (guint i = 0; i < row->exclusive->len; i++) {
        const Slice *slice = &g_array_index(row->exclusive, Slice, i);
        totals[slice->region].exclusive_ns += slice_time_in(slice, window);
    }
}

static void check_view(RandomTrace *trace, const GArray *rows) {
    Span window = random_window(trace);
    g_autofree char *locations = random_locations(trace);
    g_auto(GStrv) ids = g_strsplit(locations, ",", -1);
    g_autofree Totals *totals = g_new0(Totals, trace->regions);
    for (char **id = ids; *id; id++) {
        add_row(trace, &g_array_index(rows, Row, g_ascii_strtoll(*id, NULL, 10)), window, totals);
    }

    json_auto_t *reply =
        ask(trace->path, "profile?" WINDOW "&locations=%s", window.from, window.to, locations);
    const json_t *regions = array_of(reply, "regions");
    int64_t previous_exclusive = INT64_MAX;
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        Totals *expected = &totals[integer_of(region, "id")];
        g_assert_true(expected->calls > 0 || expected->inclusive_ns > 0);
        g_assert_cmpint(integer_of(region, "calls"), ==, expected->calls);
        g_assert_cmpint(integer_of(region, "inclusive_ns"), ==, expected->inclusive_ns);
        g_assert_cmpint(integer_of(region, "exclusive_ns"), ==, expected->exclusive_ns);
        g_assert_cmpint(expected->exclusive_ns, <=, previous_exclusive);
        previous_exclusive = expected->exclusive_ns;
        *expected = (Totals){0};
    }
    for (uint32_t unlisted = 0; unlisted < trace->regions; unlisted++) {
        g_assert_cmpint(totals[unlisted].calls + totals[unlisted].inclusive_ns, ==, 0);
    }
}

typedef struct {
    int64_t location;
    Totals *totals; /* by region */
} Column;

static void column_clear(void *data) {
    g_free(((Column *)data)->totals);
}

static int64_t figure_of(const Column *column, int64_t region, size_t measure) {
    const Totals *own = &column->totals[region];
    return (const int64_t[]){own->calls, own->inclusive_ns, own->exclusive_ns}[measure];
}

static void check_field(const json_t *group, const char *prefix, const char *name, int64_t wanted) {
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    g_assert_cmpint(integer_of(group, key), ==, wanted);
}

static void check_spread(const json_t *group, const GArray *columns) {
    static const char *const NAMES[][3] = {
        {"calls", "mean_calls", "calls_location"},
        {"inclusive_ns", "mean_inclusive_ns", "inclusive_location"},
        {"exclusive_ns", "mean_exclusive_ns", "exclusive_location"},
    };
    int64_t region = integer_of(group, "region");
    const Column *all = (const Column *)columns->data;
    for (size_t measure = 0; measure < G_N_ELEMENTS(NAMES); measure++) {
        const Column *least = all;
        const Column *most = all;
        int64_t sum = 0;
        for (const Column *column = all; column < all + columns->len; column++) {
            int64_t figure = figure_of(column, region, measure);
            sum += figure;
            least = figure < figure_of(least, region, measure) ? column : least;
            most = figure > figure_of(most, region, measure) ? column : most;
        }
        const char *const *names = NAMES[measure];
        check_field(group, "", names[0], sum);
        check_field(group, "min_", names[0], figure_of(least, region, measure));
        check_field(group, "max_", names[0], figure_of(most, region, measure));
        check_field(group, "min_", names[2], least->location);
        check_field(group, "max_", names[2], most->location);
        g_assert_cmpfloat(json_number_value(json_object_get(group, names[1])), ==,
                          (double)sum / columns->len);
    }
}

static void check_summary(RandomTrace *trace, const GArray *rows) {
    Span window = random_window(trace);
    g_autofree char *locations = random_locations(trace);
    g_auto(GStrv) ids = g_strsplit(locations, ",", -1);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(columns, column_clear);
    for (char **id = ids; *id; id++) {
        int64_t location = g_ascii_strtoll(*id, NULL, 10);
        const Row *row = &g_array_index(rows, Row, location);
        if (row->states->len > 0) {
            Column column = {location, g_new0(Totals, trace->regions)};
            add_row(trace, row, window, column.totals);
            g_array_append_val(columns, column);
        }
    }
    g_autofree char *scope =
        g_strdup_printf(WINDOW "&locations=%s", window.from, window.to, locations);
    json_auto_t *reply = ask(trace->path, "summary?%s", scope);
    json_auto_t *profile = ask(trace->path, "profile?%s", scope);
    const json_t *groups = array_of(reply, "groups");
    g_assert_cmpint(integer_of(reply, "locations"), ==, columns->len);
    g_assert_cmpuint(json_array_size(groups), ==, json_array_size(array_of(profile, "regions")));
    for (size_t i = 0; i < json_array_size(groups); i++) {
        check_spread(json_array_get(groups, i), columns);
    }
}

static void check_whole_trace(const RandomTrace *trace) {
    json_auto_t *reply = ask(trace->path, "profile");
    json_auto_t *expected = plain_select(
        trace->db, "SELECT region AS id, name, count(*) AS calls, sum(exclusive_ns) AS "
                   "exclusive_ns FROM states JOIN regions ON regions.id = region "
                   "GROUP BY region ORDER BY 4 DESC, 1");
    assert_rows(array_of(reply, "regions"), expected);
}

static void row_clear(void *data) {
    const Row *row = data;
    g_array_unref(row->states);
    g_array_unref(row->exclusive);
}

static void test_equals_brute_force(RandomTrace *trace) {
    check_whole_trace(trace);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_array_set_clear_func(rows, row_clear);
    for (uint32_t id = 0; id < trace->locations; id++) {
        GArray *states = plain_states(trace->db, id, ALL_DEPTHS);
        Row row = {states, plain_exclusive_slices(states)};
        g_array_append_val(rows, row);
    }
    for (int view = 0; view < VIEWS; view++) {
        check_view(trace, rows);
    }
    for (int view = 0; view < SUMMARY_VIEWS; view++) {
        check_summary(trace, rows);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/profile/equals-brute-force", test_equals_brute_force);
    return g_test_run();
}
