/* Clock correction against known true times. */
#include "tests/unit/query_client.h"
#include "tests/unit/scripted_trace.h"
#include "tests/unit/skewed_trace.h"

#include <math.h>

enum {
    MILLISECOND = 1000000,
    MOST_ERROR_NS = 2000,
    DETAILS_CHECKED = 25,
};

static const char *const PATTERN_NAMES[PATTERN_COUNT] = {
    "halo", "ring", "star", "all-pairs", "pipeline", "allreduce", "tree", "halo-mixed"};

typedef struct {
    double step_spread_ns; /* between ranks, of the error in the start of one step */
    double duration_error; /* as a part of the true length */
} Errors;

static Errors measure(const SkewedTrace *trace, const Skew *skew) {
    g_autoptr(sqlite3_stmt) row = NULL;
    sqlite3_prepare_v2(trace->db,
                       "SELECT id, start_ns, duration_ns FROM states ORDER BY id % ?1, id", -1,
                       &row, NULL);
    sqlite3_bind_int64(row, 1, skew->rounds);
    Errors errors = {0};
    double least = 0;
    double most = 0;
    guint seen = 0;
    for (; sqlite3_step(row) == SQLITE_ROW; seen++) {
        int id = sqlite3_column_int(row, 0);
        double error =
            sqlite3_column_double(row, 1) - g_array_index(trace->true_starts, int64_t, id);
        least = seen % skew->ranks == 0 ? error : MIN(least, error);
        most = seen % skew->ranks == 0 ? error : MAX(most, error);
        errors.step_spread_ns = MAX(errors.step_spread_ns, most - least);
        double ratio =
            sqlite3_column_double(row, 2) / g_array_index(trace->true_durations, int64_t, id);
        errors.duration_error = MAX(errors.duration_error, fabs(ratio - 1));
    }
    g_assert_cmpuint(seen, ==, trace->true_starts->len);
    g_test_message("seed %u, %u ranks: steps within %.0f ns, durations within %.4f%%", skew->seed,
                   skew->ranks, errors.step_spread_ns, 100 * errors.duration_error);
    return errors;
}

static void assert_causal(const SkewedTrace *trace) {
    assert_selects(trace->db, "SELECT count(*) FROM messages WHERE receive_ns < send_ns", "0");
    assert_selects(trace->db,
                   "SELECT sequence FROM collectives GROUP BY sequence HAVING "
                   "max(start_ns) FILTER (WHERE operation != 'bcast' OR location = root) > "
                   "min(end_ns) FILTER (WHERE operation != 'reduce' OR location = root)",
                   "");
    assert_selects(trace->db, "SELECT sum(remaining) FROM causality", "0");
    assert_selects(trace->db,
                   "SELECT min(start_ns), min(duration_ns) >= 0, "
                   "max(start_ns + duration_ns) <= (SELECT duration_ns FROM trace) FROM states",
                   "0 1 1");
}

static void assert_recorded_times_come_back(const SkewedTrace *trace) {
    guint count = trace->recorded_starts->len;
    for (guint id = 0; id < count; id += count / DETAILS_CHECKED + 1) {
        json_auto_t *details = ask(trace->path, "states/%u", id);
        int64_t recorded = g_array_index(trace->recorded_starts, int64_t, id);
        g_assert_cmpint(ABS(integer_of(details, "recorded_start_ns") - recorded), <=, 2);
    }
}

static uint32_t seed_count(void) {
    return g_test_slow() ? 40 : 2;
}

static Skew drifting(Pattern pattern, uint32_t seed, uint32_t ranks) {
    return (Skew){seed, pattern, ranks, .rounds = 64, 4 * MILLISECOND, .most_drift = 1e-4};
}

/* `is_exact`: the traffic leaves a band as narrow as its latency. */
static void check_lines(Skew skew, bool is_exact) {
    g_autoptr(SkewedTrace) trace = skewed_trace_new(skew);
    Errors errors = measure(trace, &skew);
    assert_causal(trace);
    assert_recorded_times_come_back(trace);
    /* One-way traffic does not tell the true offsets. */
    if (skew.pattern != PATTERN_PIPELINE) {
        assert_selects(trace->db, "SELECT sum(after_fit) <= sum(recorded) / 1000 FROM causality",
                       "1");
        double most_error = is_exact ? MOST_ERROR_NS : SKEWED_WORK_SPREAD_NS;
        g_assert_cmpfloat(errors.step_spread_ns, <, most_error);
        g_assert_cmpfloat(errors.duration_error, <, 0.001);
    }
}

static void test_offsets_and_drifts(gconstpointer pattern) {
    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        Skew skew = drifting(GPOINTER_TO_INT(pattern), seed, 3 + seed * 13 % 30);
        /* A reduction's root waits for the last rank, which hides how early the others came. */
        check_lines(skew, skew.pattern != PATTERN_TREE);
    }
}

static void test_many_ranks(gconstpointer pattern) {
    Skew skew = drifting(GPOINTER_TO_INT(pattern), 1, 1024);
    check_lines(skew, skew.pattern == PATTERN_HALO || skew.pattern == PATTERN_STAR);
}

static void test_origins_days_apart(void) {
    Skew skew = drifting(PATTERN_HALO, 1, 8);
    skew.most_offset_ns = 1e15;
    check_lines(skew, true);
}

static void check_wrong_tick_rates(double most_error) {
    Skew skew = drifting(PATTERN_HALO, 1, 8);
    skew.most_drift = most_error;
    g_autoptr(SkewedTrace) trace = skewed_trace_new(skew);
    assert_causal(trace);
    assert_selects(trace->db,
                   "SELECT max(receive_ns - send_ns) < 50000, sum(moves) FROM messages, clocks",
                   "1 0");
}

static void test_wrong_tick_rates(void) {
    check_wrong_tick_rates(0.002);
    check_wrong_tick_rates(0.03);
}

static void test_steps(gconstpointer pattern) {
    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        Skew skew = drifting(GPOINTER_TO_INT(pattern), seed, 4 + seed * 29 % 60);
        skew.most_step_ns = seed % 2 == 0 ? 2 * MILLISECOND : 20000;
        g_autoptr(SkewedTrace) trace = skewed_trace_new(skew);
        assert_causal(trace);
        assert_recorded_times_come_back(trace);
    }
}

static void test_steps_on_many_ranks(void) {
    Skew skew = drifting(PATTERN_HALO, 2, 1024);
    skew.rounds = 16;
    skew.most_step_ns = 50000;
    g_autoptr(SkewedTrace) trace = skewed_trace_new(skew);
    assert_causal(trace);
}

static void test_coarse_clocks(void) {
    for (uint32_t seed = 0; seed < seed_count(); seed++) {
        Skew skew = drifting(seed % 2 == 0 ? PATTERN_HALO : PATTERN_HALO_MIXED, seed, 8);
        skew.tick_ns = 1000;
        skew.most_step_ns = 20000;
        g_autoptr(SkewedTrace) trace = skewed_trace_new(skew);
        assert_causal(trace);
    }
}

static void test_sound_clocks_change_nothing(gconstpointer pattern) {
    Skew skew = {1, GPOINTER_TO_INT(pattern), 9, .rounds = 20};
    g_autoptr(SkewedTrace) trace = skewed_trace_new(skew);
    Errors errors = measure(trace, &skew);
    g_assert_true(errors.step_spread_ns == 0 && errors.duration_error == 0);
    assert_selects(trace->db, FINDINGS, "");
}

static void test_threads_make_no_difference(void) {
    static const char ALL[] = "SELECT start_ns, duration_ns FROM states";
    Skew skew = drifting(PATTERN_HALO_MIXED, 3, 40);
    skew.most_step_ns = 100000;
    skew.threads = 1;
    g_autoptr(SkewedTrace) alone = skewed_trace_new(skew);
    skew.threads = 5;
    g_autoptr(SkewedTrace) together = skewed_trace_new(skew);
    g_autofree char *expected = rows_as_text(alone->db, ALL);
    assert_selects(together->db, ALL, expected);
}

static void add_test(const char *name, Pattern pattern, GTestDataFunc test) {
    g_autofree char *path = g_strdup_printf("/clocks/%s/%s", name, PATTERN_NAMES[pattern]);
    g_test_add_data_func(path, GINT_TO_POINTER(pattern), test);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        add_test("sound", pattern, test_sound_clocks_change_nothing);
        add_test("lines", pattern, test_offsets_and_drifts);
        add_test("steps", pattern, test_steps);
        if (g_test_slow() || pattern == PATTERN_HALO || pattern == PATTERN_ALLREDUCE) {
            add_test("1024-ranks", pattern, test_many_ranks);
        }
    }
    g_test_add_func("/clocks/steps/1024-ranks", test_steps_on_many_ranks);
    g_test_add_func("/clocks/origins-days-apart", test_origins_days_apart);
    g_test_add_func("/clocks/wrong-tick-rates", test_wrong_tick_rates);
    g_test_add_func("/clocks/coarse", test_coarse_clocks);
    g_test_add_func("/clocks/threads-make-no-difference", test_threads_make_no_difference);
    return g_test_run();
}
