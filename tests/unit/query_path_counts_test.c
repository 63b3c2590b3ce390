/* Profiles by call path, and their counts, equal brute force in random windows. */
#include "schema/curve.h"
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

#include <math.h>

enum {
    VIEWS = 10,
    ALL_PATHS = 100000,
    FEW_PATHS = 20,
};

static const CounterMode MODES[] = {COUNTER_ACCUMULATED_START, COUNTER_ACCUMULATED_LAST,
                                    COUNTER_RELATIVE_NEXT};

typedef struct {
    int64_t calls;
    int64_t ns[2]; /* inclusive and exclusive */
    double gain[2];
    int64_t known_ns[2];
} Totals;

static const char *const SIDES[] = {"inclusive", "exclusive"};

/* The location's states as Slices, with the key in place of the region. */
static GArray *keyed_states(sqlite3 *db, const char *key, const char *location) {
    g_autofree char *condition = g_strconcat("location = ", location, NULL);
    return plain_keyed_states(db, key, condition);
}

/* The stretches in which the counter's rate is known. */
static GArray *known_pieces(sqlite3 *db, CounterMode mode, const char *location) {
    json_auto_t *samples = plain_select(
        db,
        "SELECT time_ns, value FROM counter_series AS s JOIN counter_samples AS c ON c.id BETWEEN "
        "first_sample AND first_sample + samples - 1 WHERE s.location = %s AND s.counter = "
        "(SELECT id FROM counters WHERE name = '%s') ORDER BY c.id",
        location, counter_mode_name(mode));
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(CurvePiece));
    Curve curve = {.mode = mode};
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        const json_t *value = json_object_get(sample, "value");
        CurvePiece piece = curve_next(&curve, integer_of(sample, "time_ns"),
                                      json_is_null(value) ? NAN : json_number_value(value));
        if (isfinite(piece.rate)) {
            g_array_append_val(pieces, piece);
        }
    }
    return pieces;
}

static void charge(const GArray *pieces, Slice slice, Span window, Totals *totals, int side) {
    slice.from = MAX(slice.from, window.from);
    slice.to = MIN(slice.to, window.to);
    totals->ns[side] += slice_time_in(&slice, window);
    const CurvePiece *all = (const CurvePiece *)pieces->data;
    guint first = 0;
    for (guint step = 1U << g_bit_storage(pieces->len); step > 0; step /= 2) {
        first += first + step <= pieces->len && all[first + step - 1].to <= slice.from ? step : 0;
    }
    for (guint i = first; i < pieces->len && all[i].from < slice.to; i++) {
        int64_t ns = slice_time_in(&slice, (Span){all[i].from, all[i].to});
        totals->gain[side] += all[i].rate * (double)ns / 1e9;
        totals->known_ns[side] += ns;
    }
}

static void add_location(const GArray *states, const GArray *pieces, Span window, Totals *totals) {
    g_autofree int64_t *covered_until = g_new0(int64_t, ALL_PATHS);
    for (guint i = 0; i < states->len; i++) {
        Slice state = g_array_index(states, Slice, i);
        totals[state.region].calls += state.from >= window.from && state.from < window.to;
        state.from = MAX(state.from, covered_until[state.region]);
        charge(pieces, state, window, &totals[state.region], 0);
        covered_until[state.region] = MAX(state.from, state.to);
    }
    g_autoptr(GArray) slices = plain_exclusive_slices(states);
    for (guint i = 0; i < slices->len; i++) {
        Slice slice = g_array_index(slices, Slice, i);
        charge(pieces, slice, window, &totals[slice.region], 1);
    }
}

static void check_row(const json_t *row, const Totals *expected, const char *counter) {
    g_assert_cmpint(integer_of(row, "calls"), ==, expected->calls);
    g_assert_cmpint(integer_of(row, "inclusive_ns"), ==, expected->ns[0]);
    g_assert_cmpint(integer_of(row, "exclusive_ns"), ==, expected->ns[1]);
    for (int side = 0; side < 2; side++) {
        g_autofree char *column = g_strdup_printf("%s:%s", SIDES[side], counter);
        const json_t *gain = json_object_get(row, column);
        g_assert_true(expected->known_ns[side] > 0 ? json_is_number(gain) : json_is_null(gain));
        g_assert_cmpfloat_with_epsilon(json_number_value(gain), expected->gain[side], 1e-4);
    }
}

static void check_view(RandomTrace *trace, bool is_by_path, CounterMode mode) {
    Span window = random_window(trace);
    g_autofree char *locations = random_locations(trace);
    g_auto(GStrv) ids = g_strsplit(locations, ",", -1);
    g_autofree Totals *totals = g_new0(Totals, ALL_PATHS);
    for (char **id = ids; *id; id++) {
        g_autoptr(GArray) states =
            keyed_states(trace->db, is_by_path ? "call_path" : "region", *id);
        g_autoptr(GArray) pieces = known_pieces(trace->db, mode, *id);
        add_location(states, pieces, window, totals);
    }
    json_auto_t *reply =
        ask(trace->path, "profile?" WINDOW "&locations=%s&counters=%s&%s", window.from, window.to,
            locations, counter_mode_name(mode), is_by_path ? "by=path&limit=100000" : "by=region");
    const json_t *rows = array_of(reply, is_by_path ? "paths" : "regions");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        check_row(row, &totals[integer_of(row, "id")], counter_mode_name(mode));
        totals[integer_of(row, "id")] = (Totals){0};
    }
    for (int unlisted = 0; unlisted < ALL_PATHS; unlisted++) {
        g_assert_cmpint(totals[unlisted].calls + totals[unlisted].ns[0], ==, 0);
    }
}

static void check_cut_tree(const RandomTrace *trace) {
    json_auto_t *reply = ask(trace->path, "profile?by=path&limit=%d", FEW_PATHS);
    const json_t *paths = array_of(reply, "paths");
    g_assert_cmpuint(json_array_size(paths), ==, FEW_PATHS);
    g_assert_true(json_is_true(json_object_get(reply, "truncated")));
    int64_t open[FEW_PATHS] = {0};
    for (size_t i = 0; i < FEW_PATHS; i++) {
        const json_t *path = json_array_get(paths, i);
        int64_t depth = integer_of(path, "depth");
        g_assert_cmpint(depth, <=, i);
        g_assert_true(depth == 0 || open[depth - 1] == integer_of(path, "parent"));
        open[depth] = integer_of(path, "id");
    }
}

static void test_equals_brute_force(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        check_view(trace, view % 2 == 0, MODES[view % G_N_ELEMENTS(MODES)]);
    }
    check_cut_tree(trace);
}

/* Only with few call paths are their tiles worth storing. */
static void test_few_paths(void) {
    TraceShape shape = {.locations = 2, .regions = 2, .steps = 30000, .depth = 1, .gap_bits = 10};
    g_autoptr(RandomTrace) trace = random_trace_new(1, shape, 2);
    for (int view = 0; view < 2 * VIEWS; view++) {
        check_view(trace, true, MODES[view % G_N_ELEMENTS(MODES)]);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/path-counts/equals-brute-force", test_equals_brute_force);
    g_test_add_func("/path-counts/few-paths", test_few_paths);
    return g_test_run();
}
