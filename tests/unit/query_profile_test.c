/* Profiles of random windows equal brute force. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 60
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
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/profile/equals-brute-force", test_equals_brute_force);
    return g_test_run();
}
