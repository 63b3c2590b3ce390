/* The pages of a window's messages equal plain SQL, and a sample is an even part of them. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 15,
    MOST_PAGES = 5,
};

typedef struct {
    json_t *matched;
    json_t *unmatched;
    int64_t total;
} Expected;

static void check_pages(RandomTrace *trace, const char *request, const Expected *expected) {
    int64_t limit = expected->total / (1 + random_below(trace->random, MOST_PAGES)) + 1;
    json_auto_t *matched = json_array();
    json_auto_t *unmatched = json_array();
    g_autoptr(GString) after = g_string_new(NULL);
    for (int64_t left = expected->total; left > 0 || after->len == 0; left -= limit) {
        json_auto_t *reply = ask(trace->path, "%s&limit=%" PRId64 "%s", request, limit, after->str);
        json_array_extend(matched, array_of(reply, "messages"));
        json_array_extend(unmatched, array_of(reply, "unmatched"));
        g_assert_cmpint(integer_of(reply, "estimated_total"), ==, expected->total);
        g_assert_cmpint(json_is_true(json_object_get(reply, "truncated")), ==, left > limit);
        g_string_printf(after, "&after=%" PRId64, left > limit ? integer_of(reply, "next") : 0);
    }
    assert_rows(matched, expected->matched);
    assert_rows(unmatched, expected->unmatched);
}

/* `picks` must be among `all`, in order, with no more than `widest_gap` left out in a row. */
static void check_spread(const json_t *picks, const json_t *all, size_t widest_gap) {
    size_t next = 0;
    for (size_t i = 0; i < json_array_size(picks); i++) {
        size_t first = next;
        int64_t id = integer_of(json_array_get(picks, i), "id");
        while (integer_of(json_array_get(all, next), "id") != id) {
            next++;
        }
        g_assert_cmpuint(next++ - first, <=, widest_gap);
    }
    g_assert_cmpuint(json_array_size(all) - next, <=, widest_gap);
}

static void check_sample(RandomTrace *trace, const char *request, const Expected *expected) {
    int64_t limit = random_size(trace->random, 2 * expected->total + 1);
    json_auto_t *reply = ask(trace->path, "%s&sample=1&limit=%" PRId64, request, limit);
    const json_t *matched = array_of(reply, "messages");
    const json_t *unmatched = array_of(reply, "unmatched");
    g_assert_cmpint(json_array_size(matched) + json_array_size(unmatched), ==,
                    MIN(limit, expected->total));
    g_assert_cmpint(json_is_true(json_object_get(reply, "sampled")), ==, expected->total > limit);
    g_assert_cmpint(integer_of(reply, "estimated_total"), ==, expected->total);
    size_t widest_gap = 2 * (size_t)(expected->total / limit);
    check_spread(matched, expected->matched, widest_gap);
    check_spread(unmatched, expected->unmatched, widest_gap);
}

static void check_view(RandomTrace *trace) {
    Span window = random_window(trace);
    g_autofree char *locations = random_locations(trace);
    json_auto_t *matched = plain_select(
        trace->db,
        "SELECT id, sender, receiver, send_ns, receive_ns, bytes, tag FROM messages WHERE "
        "max(send_ns, receive_ns) >= %" PRId64 " AND min(send_ns, receive_ns) < %" PRId64
        " AND (sender IN (%s) OR receiver IN (%s)) ORDER BY id",
        window.from, window.to, locations, locations);
    json_auto_t *unmatched = plain_select(
        trace->db,
        "SELECT id, location, peer, time_ns, bytes, tag FROM unmatched_messages WHERE time_ns >= "
        "%" PRId64 " AND time_ns < %" PRId64 " AND location IN (%s) ORDER BY id",
        window.from, window.to, locations);
    Expected expected = {matched, unmatched,
                         (int64_t)(json_array_size(matched) + json_array_size(unmatched))};
    g_autofree char *request =
        g_strdup_printf("messages?" WINDOW "&locations=%s", window.from, window.to, locations);
    check_pages(trace, request, &expected);
    check_sample(trace, request, &expected);
}

static void test_equals_sql(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        check_view(trace);
    }
}

/* With more blocks at the window's edges than a sample reads, its total is an estimate. */
static void test_sample_of_many_locations(void) {
    TraceShape shape = {.locations = 1500, .regions = 4, .steps = 60, .depth = 3, .gap_bits = 4};
    g_autoptr(RandomTrace) trace = random_trace_new(1, shape, 2);
    json_auto_t *all = plain_select(trace->db, "SELECT id FROM messages WHERE min(send_ns, "
                                               "receive_ns) < 100 ORDER BY id");
    json_auto_t *stubs =
        plain_select(trace->db, "SELECT id FROM unmatched_messages WHERE time_ns < 100");
    double total = (double)(json_array_size(all) + json_array_size(stubs));
    json_auto_t *reply = ask(trace->path, "messages?to=100&sample=1&limit=100");
    g_assert_true(json_is_true(json_object_get(reply, "sampled")));
    g_assert_cmpfloat(integer_of(reply, "estimated_total"), !=, total);
    g_assert_cmpfloat_with_epsilon(integer_of(reply, "estimated_total"), total, total / 5);
    check_spread(array_of(reply, "messages"), all, json_array_size(all) / 10);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/messages/equals-sql", test_equals_sql);
    g_test_add_func("/messages/sample-of-many-locations", test_sample_of_many_locations);
    return g_test_run();
}
