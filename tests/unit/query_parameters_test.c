/* Times, lists of locations, and what a bad request is told. */
#include "server/query/location_set.h"
#include "server/query/time_text.h"
#include "tests/unit/query_client.h"
#include "tests/unit/random_trace.h"

#include <string.h>

static void test_times_are_read_exactly(void) {
    static const struct {
        const char *text;
        int64_t ns;
    } TIMES[] = {
        {"0", 0},
        {"1500", 1500},
        {"1.5s", 1500000000},
        {"-20ms", -20000000},
        {".5 us", 500},
        {"3µs", 3000},
        {"2e-6s", 2000},
        {"1E3", 1000},
        {"7.0", 7},
        {"1.4ns", 1},
        {"1.5ns", 2},
        {"1e-999999s", 0},
        {"9007199.254740991s", 9007199254740991},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TIMES); i++) {
        int64_t ns = -1;
        g_assert_cmpstr(time_text_parse(TIMES[i].text, &ns), ==, NULL);
        g_assert_cmpint(ns, ==, TIMES[i].ns);
    }
}

static void test_bad_times_name_the_cause(void) {
    static const char *const TIMES[][2] = {
        {"", "not a time"},
        {"s", "not a time"},
        {"1h", "not a time"},
        {"1e", "not a time"},
        {"--1", "not a time"},
        {"NaN", "not a time"},
        {"1,5s", "not a time"},
        {"1.5", "add a unit"},
        {"9007199254740993", "out of range"},
        {"-1e99999999999999999999s", "out of range"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TIMES); i++) {
        int64_t ns = 0;
        const char *problem = time_text_parse(TIMES[i][0], &ns);
        g_assert_true(problem && strstr(problem, TIMES[i][1]));
    }
}

static void test_locations_keep_their_order(void) {
    static const uint32_t EXPECTED[] = {9, 2, 3, 4, 5};
    g_auto(LocationSet) set = {0};
    g_assert_true(location_set_parse(&set, 10, "9, 2-4,3-5"));
    g_assert_cmpmem(set.ids, set.count * sizeof *set.ids, EXPECTED, sizeof EXPECTED);
    g_assert_cmpuint(location_set_count_between(&set, -5, 3), ==, 2);
    g_assert_cmpuint(location_set_count_between(&set, 5, INT64_MAX), ==, 2);
    g_assert_false(location_set_has(&set, 10));
}

static void test_bad_locations_leave_none(void) {
    static const char *const LISTS[] = {"10", "1,10", "3-1", "-1", "1-", "1,,2", "a", "1-2-3"};
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        g_auto(LocationSet) set = {0};
        g_assert_false(location_set_parse(&set, 10, LISTS[i]));
        g_assert_cmpuint(set.count, ==, 0);
    }
}

static void test_locations_are_written_as_ranges(void) {
    static const int64_t IDS[] = {0, 1, 2, 5, 7, 8};
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree char *text = location_list_format(g_array_append_vals(ids, IDS, G_N_ELEMENTS(IDS)));
    g_assert_cmpstr(text, ==, "0-2,5,7-8");
}

static const struct {
    const char *request;
    QueryError code;
    const char *cause;
} REFUSALS[] = {
    {"nothing", QUERY_ERROR_NOT_FOUND, "no query named"},
    {"states/-1", QUERY_ERROR_NOT_FOUND, "no query named"},
    {"states/99999999", QUERY_ERROR_NOT_FOUND, "no state 99999999"},
    {"states?region=absent", QUERY_ERROR_NOT_FOUND, "no region named \"absent\""},
    {"series?counter=absent", QUERY_ERROR_NOT_FOUND, "no counter named \"absent\""},
    {"series", QUERY_ERROR_BAD_PARAMETER, "counter is missing"},
    {"series?counter=absolute_point&view=x", QUERY_ERROR_BAD_PARAMETER, "value, rate"},
    {"timeline?widht=3", QUERY_ERROR_BAD_PARAMETER, "unknown parameter \"widht\""},
    {"timeline?width=0", QUERY_ERROR_BAD_PARAMETER, "from 1 to 8192"},
    {"timeline?locations=40", QUERY_ERROR_BAD_PARAMETER, "0 to 39"},
    {"profile?from=5&to=5", QUERY_ERROR_BAD_PARAMETER, "window is empty"},
    {"profile?from=1.5", QUERY_ERROR_BAD_PARAMETER, "from=1.5 is not a whole number"},
    {"profile?format=xml", QUERY_ERROR_BAD_PARAMETER, "json, csv"},
    {"states?min_duration=-1", QUERY_ERROR_BAD_PARAMETER, "must not be negative"},
    {"states?after=99999999", QUERY_ERROR_BAD_PARAMETER, "not the id of a state"},
    {"states/at?time=0", QUERY_ERROR_BAD_PARAMETER, "location is missing"},
    {"messages?sample=1&after=3", QUERY_ERROR_BAD_PARAMETER, "no pages"},
    {"messages?table=unmatched", QUERY_ERROR_BAD_PARAMETER, "add format=csv"},
    {"messages?format=csv&table=x", QUERY_ERROR_BAD_PARAMETER, "messages, unmatched"},
};

static void test_refusals_name_the_cause(void) {
    g_autoptr(RandomTrace) trace = random_trace_new(5, random_trace_shape(5), 1);
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSALS); i++) {
        g_autoptr(GError) error = NULL;
        g_test_message("%s", REFUSALS[i].request);
        g_assert_null(ask_or_fail(trace->path, REFUSALS[i].request, &error));
        g_assert_error(error, QUERY_ERROR, (int)REFUSALS[i].code);
        g_assert_nonnull(strstr(error->message, REFUSALS[i].cause));
    }
}

static void test_widest_window_holds_everything(void) {
    static const char WIDEST[] = "from=-9007199254740992&to=9007199254740992";
    g_autoptr(RandomTrace) trace = random_trace_new(0, random_trace_shape(0), 1);
    json_auto_t *whole = ask(trace->path, "profile");
    json_auto_t *widest = ask(trace->path, "profile?%s", WIDEST);
    g_assert_true(json_equal(whole, widest));

    json_auto_t *timeline = ask(trace->path, "timeline?width=1&stacks=0&%s", WIDEST);
    json_auto_t *first = ask(trace->path, "profile?locations=0");
    const json_t *regions = array_of(json_array_get(array_of(timeline, "rows"), 0), "region");
    g_assert_cmpint(integer_at(regions, 0), ==, -1);
    g_assert_cmpint(integer_at(regions, 1), ==,
                    integer_of(json_array_get(array_of(first, "regions"), 0), "id"));
}

static void test_cancelled_query_says_so(void) {
    g_autoptr(RandomTrace) trace = random_trace_new(5, random_trace_shape(5), 1);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_cancellable_cancel(cancellable);
    g_autoptr(GError) error = NULL;
    QueryRequest request = {trace->path, "timeline", NULL, cancellable};
    g_assert_false(query_answer(&request, &(QueryAnswer){0}, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/time/is-read-exactly", test_times_are_read_exactly);
    g_test_add_func("/time/bad-ones-name-the-cause", test_bad_times_name_the_cause);
    g_test_add_func("/locations/keep-their-order", test_locations_keep_their_order);
    g_test_add_func("/locations/bad-lists-leave-none", test_bad_locations_leave_none);
    g_test_add_func("/locations/are-written-as-ranges", test_locations_are_written_as_ranges);
    g_test_add_func("/request/refusals-name-the-cause", test_refusals_name_the_cause);
    g_test_add_func("/request/widest-window-holds-everything", test_widest_window_holds_everything);
    g_test_add_func("/request/cancelled-one-says-so", test_cancelled_query_says_so);
    return g_test_run();
}
