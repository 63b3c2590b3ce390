/* Clock correction on small traces whose right result is known exactly. */
#include "tests/unit/scripted_trace.h"

#define MESSAGES "SELECT send_ns, receive_ns FROM messages"
#define STATES "SELECT start_ns, duration_ns FROM states"
#define LINES "SELECT location, offset_ns FROM clocks WHERE offset_ns != 0"
#define REMAINING "SELECT sum(remaining) FROM causality"

static void test_sound_trace_keeps_its_times(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("corrected; 0 send 1 8; 900 receive 1 8; 950 barrier 910;"
                       "at 1; 0 receive 0 8; 10 send 0 8; 910 barrier 20");
    assert_selects(db, MESSAGES, "0 0, 10 900");
    assert_selects(db, "SELECT count(*) FROM clocks", "0");
    assert_selects(db, "SELECT * FROM causality", "messages 2 0 0 0, collectives 2 0 0 0");
    assert_selects(db, FINDINGS, "");
}

static void test_offset_takes_the_middle_of_the_band(void) {
    g_autoptr(sqlite3) db = scripted_trace("corrected; 0 send 1 8; 3000 receive 1 8;"
                                           "at 1; 501000 receive 0 8; 502000 send 0 8");
    assert_selects(db, MESSAGES, "0 1000, 2000 3000");
    assert_selects(db, FINDINGS, "backward_message 1, clock_corrected 1");
}

static void test_recorded_clocks_stay_and_are_counted(void) {
    g_autoptr(sqlite3) db = scripted_trace("50 send 1 8; 90 barrier 80;"
                                           "at 1; 0 receive 0 8; 20 barrier 10");
    assert_selects(db, MESSAGES, "50 0");
    assert_selects(db, FINDINGS, "backward_message 1, backward_collective 1");
}

static void test_one_way_receivers_move_just_enough(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("corrected; 0 other; 1000 send 1 8; 5000 send 1 8;"
                       "at 1; 700 receive 0 8; 4900 receive 0 8; 4950 send 2 8;"
                       "at 2; 5000 receive 1 8; at 3; 0 enter alone; 10 leave alone");
    assert_selects(db, MESSAGES, "1000 1001, 5000 5201, 5251 5252");
    assert_selects(db, LINES, "1 301, 2 252");
    assert_selects(db, STATES, "0 10");
}

static void test_threads_go_with_their_process(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("corrected; thread=2; 0 other; 1000 send 1 8; at 1; 400 receive 0 8;"
                       "at 2; 300 enter kernel; 500 leave kernel");
    assert_selects(db, STATES, "901 200");
}

static void test_threads_that_disagree_part(void) {
    g_autoptr(sqlite3) db = scripted_trace("corrected; thread=1; 0 other; 1000 send 1 8;"
                                           "at 1; 990 receive 0 8");
    assert_selects(db, MESSAGES, "1000 1001");
}

/* Exchanges that take 10 ns each way, a microsecond apart. The middle one's first message seems
 * to take -40 ns. */
static char *exchanges_with_one_violation(void) {
    GString *first = g_string_new("corrected;");
    g_autoptr(GString) second = g_string_new("at 1;");
    for (int time = 0; time <= 100000; time += 1000) {
        int send = time == 50000 ? time + 50 : time;
        g_string_append_printf(first, "%d send 1 8; %d receive 1 8;", send, time + 110);
        g_string_append_printf(second, "%d receive 0 8; %d enter work; %d leave work; %d send 0 8;",
                               time + 10, time + 20, time + 90, time + 100);
    }
    return g_string_free(g_string_append(first, second->str), FALSE);
}

static void test_single_violation_stays_local(void) {
    g_autofree char *script = exchanges_with_one_violation();
    g_autoptr(sqlite3) db = scripted_trace(script);
    assert_selects(db, LINES, "");
    assert_selects(db, MESSAGES " WHERE receive_ns < send_ns", "");
    assert_selects(db, "SELECT max(start_ns - 1000 * id - 20) FROM states", "40");
    assert_selects(db, STATES " WHERE abs(duration_ns - 70) > 1 AND id != 49", "");
    assert_selects(db, STATES " WHERE start_ns % 1000 != 20 AND abs(id - 50) > 11", "");
    /* Spread backwards too. */
    assert_selects(db, "SELECT start_ns > 48020 FROM states WHERE id = 48", "1");
}

static void test_contradiction_is_given_up(void) {
    g_autoptr(sqlite3) db = scripted_trace("corrected; 0 receive 1 8; 10 send 1 8;"
                                           "at 1; 20 receive 0 8; 9000000 send 0 8");
    assert_selects(db, MESSAGES, "10 20, 9000000 0");
    assert_selects(db, FINDINGS, "backward_message 1, contradictory_order 1");
}

static void test_receive_before_own_send_is_given_up(void) {
    g_autoptr(sqlite3) db = scripted_trace("corrected; 0 receive 0 8; 10 send 0 8");
    assert_selects(db, MESSAGES, "10 0");
    assert_selects(db, REMAINING, "1");
}

static void test_barriers_of_no_length_are_left_together(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("corrected; 0 barrier 0; 1000 barrier 1000; 2030 barrier 2030;"
                       "at 1; 507 barrier 507; 1500 barrier 1500; 2500 barrier 2500;"
                       "at 2; 100 barrier 100; 1140 barrier 1140; 2100 barrier 2100");
    assert_selects(db, "SELECT count(DISTINCT end_ns) FROM collectives GROUP BY sequence",
                   "1, 1, 1");
}

static void test_floating_clocks_are_placed(void) {
    g_autoptr(sqlite3) db = scripted_trace(
        "floats=1; floats=2; 1700000000000000000 other; 1700000000000005000 send 1 8;"
        "1700000000000008000 receive 1 8;"
        "at 1; 40 enter work; 1040 receive 0 8; 2040 send 0 8; 2040 leave work;"
        "at 2; 777 enter alone; 787 leave alone");
    assert_selects(db, MESSAGES, "5000 6000, 7000 8000");
    assert_selects(db, STATES, "5000 2000, 0 10");
    assert_selects(db, FINDINGS, "unplaced_clock 1");
}

static void test_any_thread_may_call_a_collective(void) {
    g_autoptr(sqlite3) db = scripted_trace("corrected; thread=1; 10 barrier 0; 210 barrier 200;"
                                           "at 1; 110 barrier 100;"
                                           "at 2; 10 barrier 0; 110 barrier 100; 210 barrier 200");
    assert_selects(db, "SELECT location, sequence FROM collectives",
                   "0 0, 0 2, 1 1, 2 0, 2 1, 2 2");
    assert_selects(db, FINDINGS, "");
}

static void test_a_few_steps_back_keep_all_lengths(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("9000 other; 7000 enter A; 12000 leave A;"
                       "10000 enter B; 15000 leave B; 13000 enter C; 18000 leave C");
    assert_selects(db, "SELECT duration_ns FROM states", "5000, 5000, 5000");
}

/* Every other 10 µs it runs on a core whose clock is 2 µs behind. */
static void test_steps_back_and_forth_do_not_add_up(void) {
    g_autoptr(GString) script = g_string_new(NULL);
    for (int time = 0; time <= 10000000; time += 500) {
        g_string_append_printf(script, "%d other;", time - time / 10000 % 2 * 2000);
    }
    g_autoptr(sqlite3) db = scripted_trace(script->str);
    assert_selects(db, FINDINGS, "clock_step_back 500");
    assert_selects(db, "SELECT duration_ns BETWEEN 10000000 AND 10010000 FROM trace", "1");
}

static void test_single_stray_times_move_nothing_else(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("0 enter A; 50000000 other; 1000 leave A; 9000000 enter B;"
                       "0 other; 9001000 leave B");
    assert_selects(db, STATES, "0 1000, 9000000 1000");
    assert_selects(db, FINDINGS, "time_outlier 2");
}

static void test_a_missing_send_is_no_clock_error(void) {
    g_autoptr(sqlite3) db =
        scripted_trace("corrected; 0 send 1 8; 2000 send 1 8; 3000 send 1 8; at 1; 10 receive 0 8;"
                       "1010 receive 0 8; 2010 receive 0 8; 3010 receive 0 8");
    assert_selects(db, MESSAGES, "0 10, 2000 2010, 3000 3010");
    assert_selects(db, FINDINGS, "unmatched_message 1");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/clocks/sound-trace-keeps-its-times", test_sound_trace_keeps_its_times);
    g_test_add_func("/clocks/middle-of-the-band", test_offset_takes_the_middle_of_the_band);
    g_test_add_func("/clocks/recorded", test_recorded_clocks_stay_and_are_counted);
    g_test_add_func("/clocks/one-way", test_one_way_receivers_move_just_enough);
    g_test_add_func("/clocks/threads-go-with-their-process", test_threads_go_with_their_process);
    g_test_add_func("/clocks/threads-that-disagree-part", test_threads_that_disagree_part);
    g_test_add_func("/clocks/single-violation-stays-local", test_single_violation_stays_local);
    g_test_add_func("/clocks/contradiction", test_contradiction_is_given_up);
    g_test_add_func("/clocks/receive-before-own-send", test_receive_before_own_send_is_given_up);
    g_test_add_func("/clocks/barriers-of-no-length", test_barriers_of_no_length_are_left_together);
    g_test_add_func("/clocks/floating", test_floating_clocks_are_placed);
    g_test_add_func("/clocks/any-thread", test_any_thread_may_call_a_collective);
    g_test_add_func("/clocks/few-steps-back", test_a_few_steps_back_keep_all_lengths);
    g_test_add_func("/clocks/steps-back-and-forth", test_steps_back_and_forth_do_not_add_up);
    g_test_add_func("/clocks/single-stray-times", test_single_stray_times_move_nothing_else);
    g_test_add_func("/clocks/missing-send", test_a_missing_send_is_no_clock_error);
    return g_test_run();
}
