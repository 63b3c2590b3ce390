/* Lists of activities equal plain SQL, and the timeline's marks account for every activity. */
#include "schema/activity.h"
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 6,
    MOST_PAGES = 5,
    MOST_IN_A_STATE = 100,
    MOST_LOOKED_FOR = 300,
};

#define SELECT_ACTIVITIES                                                                          \
    "SELECT id, location, lane, kind, name, start_ns, duration_ns, bytes FROM activities WHERE "

static int64_t end_of(const json_t *row) {
    return integer_of(row, "start_ns") + integer_of(row, "duration_ns");
}

static void check_pages(RandomTrace *trace, const char *request, const json_t *expected) {
    int64_t total = (int64_t)json_array_size(expected);
    int64_t limit = total / (1 + random_below(trace->random, MOST_PAGES)) + 1;
    json_auto_t *listed = json_array();
    for (g_autofree char *after = g_strdup(""); after;) {
        json_auto_t *reply = ask(trace->path, "%s&limit=%" PRId64 "%s", request, limit, after);
        json_array_extend(listed, array_of(reply, "activities"));
        bool is_cut = json_is_true(json_object_get(reply, "truncated"));
        g_assert_cmpint(is_cut, ==, (int64_t)json_array_size(listed) < total);
        g_free(after);
        after = is_cut ? g_strdup_printf("&after=%" PRId64, integer_of(reply, "next")) : NULL;
    }
    assert_rows(listed, expected);
}

static void test_list(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        Span window = random_window(trace);
        g_autofree char *locations = random_locations(trace);
        const char *kind =
            view % 2 == 0 ? NULL
                          : activity_kind_names()[random_below(trace->random, ACTIVITY_KIND_COUNT)];
        json_auto_t *expected = plain_select(
            trace->db, SELECT_ACTIVITIES OVERLAPS " AND location IN (%s) AND kind LIKE '%s'",
            window.to, window.from, window.from, locations, kind ? kind : "%");
        g_autofree char *request =
            g_strdup_printf("activities?" WINDOW "&locations=%s%s%s", window.from, window.to,
                            locations, kind ? "&kind=" : "", kind ? kind : "");
        check_pages(trace, request, expected);
    }
}

static void test_lanes(RandomTrace *trace) {
    json_auto_t *overlaps = plain_select(
        trace->db,
        "SELECT id FROM (SELECT id, start_ns, lag(start_ns + duration_ns) OVER (PARTITION BY "
        "location, lane ORDER BY id) AS free_from FROM activities WHERE lane < %d) "
        "WHERE start_ns < free_from",
        ACTIVITY_LAST_LANE);
    g_assert_cmpuint(json_array_size(overlaps), ==, 0);
    json_auto_t *expected =
        plain_select(trace->db, "SELECT count(activities.id) AS activities, ifnull(max(lane) + 1, "
                                "0) AS activity_lanes FROM locations LEFT JOIN activities ON "
                                "location = locations.id GROUP BY locations.id");
    json_auto_t *reply = ask(trace->path, "locations");
    assert_rows(array_of(reply, "locations"), expected);
}

static void test_of_a_state(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        json_auto_t *states = plain_select(trace->db, "SELECT max(id) AS id FROM states");
        int64_t id = random_below(trace->random, integer_of(json_array_get(states, 0), "id"));
        json_auto_t *state = ask(trace->path, "states/%" PRId64, id);
        json_auto_t *expected = plain_select(
            trace->db,
            "WITH state(at, s, e) AS (VALUES (%" PRId64 ", %" PRId64 ", %" PRId64 ")) "
            "SELECT id FROM (SELECT *, start_ns + duration_ns AS end_ns FROM activities), state "
            "WHERE location = at AND (start_ns >= s AND start_ns < e OR end_ns > s AND end_ns <= e "
            "OR start_ns >= s AND end_ns <= e) ORDER BY id LIMIT %d",
            integer_of(state, "location"), integer_of(state, "start_ns"), end_of(state),
            MOST_IN_A_STATE);
        assert_rows(array_of(state, "activities"), expected);
    }
}

static bool stands_for(const json_t *mark, const json_t *activity) {
    const json_t *id = json_object_get(mark, "id");
    const json_t *kind = json_object_get(mark, "kind");
    return (json_is_null(id) || json_equal(id, json_object_get(activity, "id"))) &&
           (json_is_null(kind) || json_equal(kind, json_object_get(activity, "kind"))) &&
           integer_of(mark, "start_ns") <= integer_of(activity, "start_ns") &&
           end_of(activity) <= end_of(mark);
}

static bool is_marked(const json_t *activity, const json_t *marks) {
    for (size_t i = 0; i < json_array_size(marks); i++) {
        if (stands_for(json_array_get(marks, i), activity)) {
            return true;
        }
    }
    return false;
}

/* Checks the first location's marks, and returns how many are groups. */
static int check_marks(RandomTrace *trace, Span window, int64_t width) {
    json_auto_t *reply = ask(trace->path, "activities/timeline?" WINDOW "&width=%" PRId64,
                             window.from, window.to, width);
    json_auto_t *all = plain_select(trace->db, SELECT_ACTIVITIES OVERLAPS " AND location = 0",
                                    window.to, window.from, window.from);
    json_auto_t *marks = json_array();
    size_t counted = 0;
    int groups = 0;
    size_t index = 0;
    json_t *each = NULL;
    json_array_foreach(array_of(reply, "marks"), index, each) {
        if (integer_of(each, "location") == 0) {
            json_array_append(marks, each);
            counted += (size_t)integer_of(each, "count");
            groups += json_is_null(json_object_get(each, "id"));
        }
    }
    g_assert_cmpuint(counted, >=, json_array_size(all));
    if (json_is_true(json_object_get(reply, "exact"))) {
        g_assert_cmpuint(counted, ==, json_array_size(all));
        g_assert_true(groups == 0 || (int64_t)counted > width / 2);
    }
    for (size_t i = 0; i < json_array_size(all); i += 1 + json_array_size(all) / MOST_LOOKED_FOR) {
        g_assert_true(is_marked(json_array_get(all, i), marks));
    }
    return groups;
}

static void test_marks(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        Span window = random_window(trace);
        check_marks(trace, window, random_size(trace->random, 300));
    }
}

/* Each location gets a smaller share of the blocks that are read than it has. */
static void test_marks_of_unread_blocks(void) {
    TraceShape shape = {.locations = 66, .regions = 4, .steps = 6000, .depth = 3, .gap_bits = 8};
    g_autoptr(RandomTrace) trace = random_trace_new(1, shape, 2);
    g_assert_cmpint(check_marks(trace, (Span){0, trace->duration_ns + 1}, 100), >, 0);
    check_marks(trace, random_window(trace), 100);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/activities/list", test_list);
    random_trace_add_tests("/activities/lanes", test_lanes);
    random_trace_add_tests("/activities/of-a-state", test_of_a_state);
    random_trace_add_tests("/activities/marks", test_marks);
    g_test_add_func("/activities/marks-of-unread-blocks", test_marks_of_unread_blocks);
    return g_test_run();
}
