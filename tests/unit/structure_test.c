/* How enters and leaves become states, also where they don't nest. */
#include "ingest/record/pairing.h"
#include "tests/unit/scripted_trace.h"

/* Name, depth, from-to, exclusive time, and a mark if unfinished. */
#define STATES                                                                                     \
    "SELECT name, depth, start_ns || '-' || (start_ns + duration_ns), "                            \
    "exclusive_ns || iif(unfinished, '!', '') FROM states JOIN regions ON regions.id = region "    \
    "ORDER BY states.id"

#define YEARS "1600000000000000000"
#define CALM "1 other; 1 other; 2 other; 3 other; 4 other; 5 other; 6 other;"

typedef struct {
    const char *name;
    const char *script;
    const char *states;
    const char *findings;
} Case;

static const Case CASES[] = {
    {"nested", "10 enter A; 11 enter B; 13 leave B; 14 enter A; 15 leave A; 17 leave A",
     "A 0 0-7 4, B 1 1-3 2, A 1 4-5 1", ""},
    {"no-length", "0 enter A; 0 enter B; 0 leave B; 0 enter C; 2 leave C; 2 leave A",
     "A 0 0-2 0, B 1 0-0 0, C 1 0-2 2", ""},
    {"unfinished-ends-at-last-event", "0 enter A; 1 enter B; 5 other; at 1; 9 other",
     "A 0 0-5 1!, B 1 1-5 4!", "unfinished_state 2"},
    {"unfinished-ends-with-parent", "0 enter A; 1 enter B; 2 enter C; 3 leave B; 4 leave A",
     "A 0 0-4 2, B 1 1-3 1, C 2 2-3 1!", "unfinished_state 1"},
    {"unfinished-ends-with-overlapping-parent",
     "0 enter A; 1 enter B; 2 enter C; 3 leave A; 5 leave B; 6 other",
     "A 0 0-3 1, B 1 1-5 1, C 2 2-5 3!", "unfinished_state 1, overlapping_states 1"},
    {"unfinished-does-not-take-a-later-leave",
     "0 enter A; 1 enter B; 2 leave A; 3 enter B; 4 enter C; 5 leave C; 6 leave B",
     "A 0 0-2 1, B 1 1-2 1!, B 0 3-6 2, C 1 4-5 1", "unfinished_state 1"},
    {"overlap", "0 enter A; 3 enter B; 5 leave A; 7 leave B", "A 0 0-5 3, B 1 3-7 4",
     "overlapping_states 1"},
    {"overlaps-do-not-sink",
     "0 enter A; 1 enter B; 2 leave A; 3 enter C; 4 leave B; 5 enter D; 6 leave C; 7 leave D",
     "A 0 0-2 1, B 1 1-4 2, C 2 3-6 2, D 0 5-7 2", "overlapping_states 2"},
    {"leave-takes-the-newest-enter",
     "0 enter R; 1 enter A; 2 enter R; 3 leave A; 4 leave R; 5 leave R",
     "R 0 0-5 2, A 1 1-3 1, R 2 2-4 2", "overlapping_states 1"},
    {"leave-with-nothing-open", "0 leave A; 1 enter B; 2 leave B; 3 leave B", "B 0 1-2 1",
     "unmatched_leave 2"},
    {"leave-of-another-region", "0 enter A; 1 enter B; 2 leave X; 3 leave A",
     "A 0 0-3 2, B 1 1-2 1", "mismatched_leave 1"},
    {"step-back", "100 enter A; 110 leave A; 50 enter B; 57 leave B", "A 0 0-10 10, B 0 15-22 7",
     "clock_step_back 1"},
    {"whole-states-in-any-order",
     "unsorted; 4 state D 0; 1 state C 1; 0 state B 4; 4 state E 2; 0 state A 6",
     "A 0 0-6 0, B 1 0-4 3, C 2 1-2 1, E 1 4-6 2, D 2 4-4 0", ""},
    {"whole-states-of-one-region-overlap", "unsorted; 3 state A 4; 0 state A 5; 6 state B 1",
     "A 0 0-5 3, A 1 3-7 3, B 2 6-7 1", "overlapping_states 1"},
    {"whole-states-among-enters",
     "unsorted; 0 state A 9; 1 enter B; 5 leave B; 2 state C 3; 5 state D 1; 7 enter E; 9 leave E",
     "A 0 0-9 2, B 1 1-5 1, C 2 2-5 3, D 1 5-6 1, E 1 7-9 2", ""},
    {"whole-state-outlives-enter", "0 enter A; 3 state B 4; 5 leave A", "A 0 0-5 3, B 1 3-7 4",
     "overlapping_states 1"},
    {"enter-outlives-whole-state", "0 state A 5; 3 enter B; 7 leave B", "A 0 0-5 3, B 1 3-7 4",
     "overlapping_states 1"},
    {"wild-late-time", "0 enter A; 1 enter B; " YEARS " leave B; 3 leave A", "A 0 0-3 3, B 1 1-1 0",
     "time_outlier 1"},
    {"wild-early-time", "0 enter A; 1 enter B; -" YEARS " leave B; 3 leave A",
     "A 0 0-3 3, B 1 1-1 0", "time_outlier 1"},
    {"wild-early-leave-in-a-stream", "unsorted; 0 enter A; 2 state B 1; -" YEARS " leave A",
     "A 0 0-0 0, B 0 2-3 1", "time_outlier 1"},
    {"wild-first-time", "-" YEARS " enter A;" CALM "9 leave A", "A 0 0-8 8", "time_outlier 1"},
    {"wild-last-time", "0 enter A;" CALM YEARS " leave A", "A 0 0-6 6", "time_outlier 1"},
    {"wild-location", CALM "at 1; " YEARS " other", "", "time_outlier 1"},
    {"long-sleep-is-not-wild", "0 enter A; 200000000000000 leave A",
     "A 0 0-200000000000000 200000000000000", ""},
};

static void test_case(gconstpointer data) {
    const Case *expected = data;
    g_autoptr(sqlite3) db = scripted_trace(expected->script);
    assert_selects(db, STATES, expected->states);
    assert_selects(db, FINDINGS, expected->findings);
}

static void test_finding_names_first_place(void) {
    g_autoptr(sqlite3) db = scripted_trace("0 other; 7 leave A; at 1; 4 leave A; 9 leave A");
    assert_selects(db, "SELECT count, location, time_ns FROM findings", "3 1 4");
}

static void test_call_paths_are_shared(void) {
    g_autoptr(sqlite3) db = scripted_trace("0 enter B; 1 enter A; 2 leave A; 3 leave B; at 1;"
                                           "0 enter A; 1 leave A; 2 enter B; 3 enter A");
    assert_selects(db, "SELECT parent, name FROM call_paths JOIN regions ON regions.id = region",
                   "NULL A, NULL B, 1 A");
    assert_selects(db, "SELECT call_path FROM states", "1, 2, 0, 1, 2");
}

static void test_long_states_are_filled_in(void) {
    g_autoptr(GString) script = g_string_new("0 enter main;");
    for (int call = 0; call < 40000; call++) { /* more than the page writer keeps in memory */
        g_string_append_printf(script, "%d enter f; %d leave f;", 3 * call, 3 * call + 2);
    }
    g_autoptr(sqlite3) db = scripted_trace(g_string_append(script, "200000 leave main")->str);
    assert_selects(db, "SELECT duration_ns, exclusive_ns FROM states WHERE id = 0",
                   "200000 120000");
    assert_selects(db, "PRAGMA integrity_check", "ok");
}

static void test_samples_for_one_target_merge(void) {
    g_autoptr(sqlite3) db = scripted_trace("0 sample power 5; 4 sample power -7; at 1;"
                                           "2 sample power 9007199254740993 0; 6 sample power 1");
    assert_selects(db, "SELECT location, time_ns, value FROM counter_samples",
                   "0 0 5, 0 2 9007199254740993, 0 4 -7, 1 6 1");
}

static void test_attributes_and_activities(void) {
    g_autoptr(sqlite3) db = scripted_trace(
        "unsorted; 0 state X 1; at 1; 0 enter A {\"a\":1}; 1 state B 1 {\"b\":2}; 2 state C 1 {};"
        "4 leave A {\"c\":3}; 3 instant bad\xff {\"d\":4}");
    assert_selects(db, "SELECT * FROM state_attributes", "1 {\"a\":1,\"c\":3}, 2 {\"b\":2}");
    assert_selects(db, "SELECT * FROM instants", "0 1 3 bad\uFFFD {\"d\":4}");
}

static void assert_refused(const char *script, const char *cause) {
    g_autoptr(GError) error = NULL;
    g_assert_null(scripted_trace_try(script, &error));
    g_assert_error(error, INGEST_ERROR, INGEST_ERROR_REFUSED);
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_refusals(void) {
    assert_refused("at 3", "no events");
    assert_refused("0 other; 9007199254740992 other", "104 days");
    g_autoptr(GString) script = g_string_new(NULL);
    for (int depth = 0; depth <= MAX_STACK_DEPTH; depth++) {
        g_string_append(script, "0 enter f;");
    }
    assert_refused(script->str, "nest more than");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/structure/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_case);
    }
    g_test_add_func("/structure/finding-names-first-place", test_finding_names_first_place);
    g_test_add_func("/structure/call-paths-are-shared", test_call_paths_are_shared);
    g_test_add_func("/structure/long-states-are-filled-in", test_long_states_are_filled_in);
    g_test_add_func("/structure/samples-for-one-target-merge", test_samples_for_one_target_merge);
    g_test_add_func("/structure/attributes-and-activities", test_attributes_and_activities);
    g_test_add_func("/structure/refusals", test_refusals);
    return g_test_run();
}
