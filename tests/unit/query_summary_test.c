/* Summaries, marks and histograms of random windows equal plain SQL, or brute force. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 8,
    TOP = 3,
    WIDEST = 2000,
};

static const double SHARE_ERROR = 1e-5; /* shares come with six digits */

typedef struct {
    RandomTrace *trace;
    Span window;
    const char *locations;
    const char *request; /* the window and the locations */
} View;

static double real_of(const json_t *object, const char *key) {
    g_assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static void check_whole_summary(const RandomTrace *trace, const char *by, const char *column) {
    json_auto_t *reply = ask(trace->path, "summary?by=%s", by);
    json_auto_t *expected = plain_select(
        trace->db,
        "SELECT name, count(*) AS locations, sum(calls) AS calls, max(calls) AS max_calls, sum(ns) "
        "AS exclusive_ns, max(ns) AS max_exclusive_ns, min(ns) * (count(*) = (SELECT count(*) FROM "
        "locations WHERE states > 0)) AS min_exclusive_ns FROM (SELECT %s AS name, count(*) AS "
        "calls, sum(exclusive_ns) AS ns FROM states JOIN regions ON regions.id = region "
        "GROUP BY 1, location) GROUP BY 1 ORDER BY 5 DESC, 1",
        column);
    assert_rows(array_of(reply, "groups"), expected);
    const json_t *first = json_array_get(array_of(reply, "groups"), 0);
    g_assert_cmpfloat(real_of(first, "mean_calls"), ==,
                      real_of(first, "calls") / real_of(reply, "locations"));
}

static void check_callers(const RandomTrace *trace) {
    static const char *const SIDES[][3] = {{"callers", "up", "own"}, {"callees", "own", "up"}};
    json_auto_t *named = plain_select(trace->db, "SELECT name FROM regions WHERE id = 1");
    json_auto_t *reply = ask(trace->path, "callers?region=%s",
                             json_string_value(json_object_get(json_array_get(named, 0), "name")));
    for (size_t side = 0; side < G_N_ELEMENTS(SIDES); side++) {
        json_auto_t *expected = plain_select(
            trace->db,
            "SELECT %s.region AS id, count(*) AS calls, sum(exclusive_ns) AS exclusive_ns FROM "
            "states JOIN call_paths own ON own.id = call_path LEFT JOIN call_paths up ON up.id = "
            "own.parent WHERE %s.region = 1 GROUP BY 1 ORDER BY 3 DESC, 1 NULLS LAST",
            SIDES[side][1], SIDES[side][2]);
        assert_rows(array_of(reply, SIDES[side][0]), expected);
    }
}

/* The index of the group that a region belongs to: its own, or else the last. */
static size_t group_of(const json_t *groups, int64_t region) {
    size_t group = 0;
    while (group + 1 < json_array_size(groups) &&
           integer_of(json_array_get(groups, group), "region") != region) {
        group++;
    }
    return group;
}

static GArray *exclusive_slices(const View *view, int64_t location) {
    g_autoptr(GArray) states = plain_states(view->trace->db, location, ALL_DEPTHS);
    return plain_exclusive_slices(states);
}

static void check_location_summary(const View *view) {
    json_auto_t *reply =
        ask(view->trace->path, "summary/locations?by=region&top=%d&%s", TOP, view->request);
    json_auto_t *expected = plain_select(
        view->trace->db, "SELECT id AS location FROM locations WHERE states > 0 AND id IN (%s)",
        view->locations);
    const json_t *groups = array_of(reply, "groups");
    const json_t *rows = array_of(reply, "rows");
    assert_rows(rows, expected);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autoptr(GArray) slices = exclusive_slices(view, integer_of(row, "location"));
        int64_t sums[TOP + 1] = {0};
        for (guint j = 0; j < slices->len; j++) {
            const Slice *slice = &g_array_index(slices, Slice, j);
            sums[group_of(groups, slice->region)] += slice_time_in(slice, view->window);
        }
        for (size_t group = 0; group < json_array_size(groups); group++) {
            g_assert_cmpint(integer_at(array_of(row, "exclusive_ns"), group), ==, sums[group]);
        }
    }
}

static void check_summary_timeline(const View *view) {
    enum {
        BUCKETS = 7
    };
    json_auto_t *reply = ask(view->trace->path, "summary/timeline?by=region&top=%d&buckets=%d&%s",
                             TOP, BUCKETS, view->request);
    int64_t count = check_grid(reply, view->window.from, view->window.to, BUCKETS);
    const json_t *groups = array_of(reply, "groups");
    int64_t from = integer_of(reply, "from_ns");
    int64_t length = integer_of(reply, "bucket_ns");
    int64_t sums[TOP + 1][BUCKETS + 1] = {0};
    g_auto(GStrv) ids = g_strsplit(view->locations, ",", -1);
    for (char **id = ids; *id; id++) {
        g_autoptr(GArray) slices = exclusive_slices(view, g_ascii_strtoll(*id, NULL, 10));
        for (guint i = 0; i < slices->len; i++) {
            const Slice *slice = &g_array_index(slices, Slice, i);
            int64_t *own = sums[group_of(groups, slice->region)];
            for (int64_t bin = 0; bin < count; bin++) {
                own[bin] +=
                    slice_time_in(slice, (Span){from + bin * length, from + (bin + 1) * length});
            }
        }
    }
    g_assert_true(json_is_false(json_object_get(reply, "estimated")));
    for (size_t group = 0; group < json_array_size(groups); group++) {
        const json_t *shares = array_of(json_array_get(array_of(reply, "series"), group), "share");
        for (int64_t bin = 0; bin < count; bin++) {
            int64_t ns = slice_time_in(&(Slice){.to = view->trace->duration_ns},
                                       (Span){from + bin * length, from + (bin + 1) * length});
            double room = (double)ns * real_of(reply, "locations");
            g_assert_cmpfloat_with_epsilon(json_number_value(json_array_get(shares, bin)),
                                           room > 0 ? (double)sums[group][bin] / room : 0,
                                           SHARE_ERROR);
        }
    }
}

static void check_marks(const View *view) {
    RandomTrace *trace = view->trace;
    int64_t width = random_size(trace->random, WIDEST);
    int64_t least = random_size(trace->random, trace->duration_ns) / WIDEST;
    json_auto_t *reply =
        ask(trace->path, "states/marks?pattern=*1&min_duration=%" PRId64 "&width=%" PRId64 "&%s",
            least, width, view->request);
    int64_t count = check_grid(reply, view->window.from, view->window.to, width);
    json_auto_t *matches = plain_select(
        trace->db,
        "SELECT location, start_ns, duration_ns FROM states JOIN regions ON regions.id = region "
        "WHERE name LIKE '%%1' AND duration_ns >= %" PRId64 " AND location IN (%s)",
        least, view->locations);
    g_autofree bool *expected = g_new0(bool, trace->locations *count);
    int64_t length = integer_of(reply, "bucket_ns");
    for (size_t i = 0; i < json_array_size(matches); i++) {
        const json_t *match = json_array_get(matches, i);
        int64_t start = integer_of(match, "start_ns") - integer_of(reply, "from_ns");
        int64_t end = start + integer_of(match, "duration_ns");
        for (int64_t bin = MAX(start, 0) / length; bin < count && bin * length <= end; bin++) {
            expected[integer_of(match, "location") * count + bin] = true;
        }
    }
    g_autofree bool *marked = g_new0(bool, trace->locations *count);
    const json_t *marks = array_of(reply, "marks");
    for (size_t i = 0; i < json_array_size(marks); i++) {
        const json_t *run = json_array_get(marks, i);
        memset(marked + integer_of(run, "location") * count + integer_of(run, "bucket"), true,
               (size_t)integer_of(run, "buckets"));
    }
    g_assert_cmpmem(marked, trace->locations * count, expected, trace->locations * count);
}

static void check_durations(const View *view) {
    json_auto_t *reply = ask(view->trace->path, "durations?category=Odd&%s", view->request);
    json_auto_t *states = plain_select(
        view->trace->db,
        "SELECT duration_ns FROM states JOIN regions ON regions.id = region WHERE category = 'Odd' "
        "AND start_ns >= %" PRId64 " AND start_ns < %" PRId64 " AND location IN (%s) ORDER BY 1",
        view->window.from, view->window.to, view->locations);
    const json_t *bins = array_of(reply, "bins");
    size_t next = 0;
    for (size_t i = 0; i < json_array_size(bins); i++) {
        const json_t *bin = json_array_get(bins, i);
        for (int64_t left = integer_of(bin, "states"); left > 0; left--) {
            int64_t duration = integer_of(json_array_get(states, next++), "duration_ns");
            g_assert_cmpint(duration, >=, integer_of(bin, "from_ns"));
            g_assert_cmpint(duration, <, integer_of(bin, "to_ns"));
        }
    }
    g_assert_cmpuint(next, ==, json_array_size(states));
}

static void test_equals_brute_force(RandomTrace *trace) {
    check_whole_summary(trace, "region", "name");
    check_whole_summary(trace, "category", "category");
    check_callers(trace);
    for (int i = 0; i < VIEWS; i++) {
        Span window = random_window(trace);
        g_autofree char *locations = random_locations(trace);
        g_autofree char *request =
            g_strdup_printf(WINDOW "&locations=%s", window.from, window.to, locations);
        View view = {trace, window, locations, request};
        check_location_summary(&view);
        check_summary_timeline(&view);
        check_marks(&view);
        check_durations(&view);
    }
}

/* A group's time in all buckets, for each location. Also adds its shares to `stacks`. */
static double stack_group(const json_t *reply, size_t group, int64_t duration_ns, double *stacks) {
    const json_t *shares = array_of(json_array_get(array_of(reply, "series"), group), "share");
    int64_t length = integer_of(reply, "bucket_ns");
    double ns = 0;
    for (size_t bin = 0; bin < json_array_size(shares); bin++) {
        int64_t from = integer_of(reply, "from_ns") + (int64_t)bin * length;
        double share = json_number_value(json_array_get(shares, bin));
        g_assert_cmpfloat(share, >=, -SHARE_ERROR);
        stacks[bin] += share;
        ns +=
            share * (double)slice_time_in(&(Slice){.to = duration_ns}, (Span){from, from + length});
    }
    return ns;
}

static void test_estimate_keeps_totals(void) {
    static const TraceShape CROWDED = {
        .locations = 40, .regions = 8, .steps = 120000, .depth = 4, .gap_bits = 8};
    g_autoptr(RandomTrace) trace = random_trace_new(1, CROWDED, 2);
    int64_t duration = trace->duration_ns;
    json_auto_t *estimate = ask(trace->path, "summary/timeline?by=region&buckets=%d", WIDEST);
    json_auto_t *exact = ask(trace->path, "summary/timeline?by=region&buckets=%d&exact=1", WIDEST);
    json_auto_t *sums = plain_select(
        trace->db, "SELECT total(exclusive_ns) AS ns FROM states GROUP BY region ORDER BY region");
    g_assert_true(json_is_true(json_object_get(estimate, "estimated")));
    g_assert_true(json_is_false(json_object_get(exact, "estimated")));
    const json_t *replies[] = {estimate, exact};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        double stacks[WIDEST + 1] = {0};
        for (size_t region = 0; region < CROWDED.regions; region++) {
            double ns = real_of(json_array_get(sums, region), "ns") / real_of(exact, "locations");
            g_assert_cmpfloat_with_epsilon(stack_group(replies[i], region, duration, stacks), ns,
                                           ns * SHARE_ERROR);
        }
        for (size_t bin = 0; bin < G_N_ELEMENTS(stacks); bin++) {
            g_assert_cmpfloat(stacks[bin], <=, 1 + SHARE_ERROR);
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/summary/equals-brute-force", test_equals_brute_force);
    g_test_add_func("/summary/estimate-keeps-totals", test_estimate_keeps_totals);
    return g_test_run();
}
