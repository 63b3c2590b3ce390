/* Lists of states, a state's details and the state under a click equal plain SQL. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 30,
    PAGES = 3,
    LONGEST_PAGE = 600,
    MOST_LISTED = 100, /* in a state's details */
};

static json_t *random_state(RandomTrace *trace) {
    json_auto_t *found = plain_select(
        trace->db,
        "SELECT states.id, location, region, name, depth, start_ns, duration_ns, exclusive_ns "
        "FROM states JOIN regions ON regions.id = region "
        "WHERE states.id = %u %% (SELECT states FROM trace)",
        g_rand_int(trace->random));
    return json_incref(json_array_get(found, 0));
}

/* The same random filter, as a request and as SQL. */
static void choose_filter(RandomTrace *trace, GString *request, GString *sql) {
    Span window = random_window(trace);
    g_autofree char *locations = random_locations(trace);
    g_string_printf(request, "states?" WINDOW "&locations=%s", window.from, window.to, locations);
    g_string_printf(sql, OVERLAPS " AND location IN (%s)", window.to, window.from, window.from,
                    locations);
    json_auto_t *model = random_state(trace);
    if (g_rand_boolean(trace->random)) {
        g_string_append_printf(request, "&region=%s",
                               json_string_value(json_object_get(model, "name")));
        g_string_append_printf(sql, " AND region = %" PRId64, integer_of(model, "region"));
    }
    if (random_below(trace->random, 4) == 0) {
        g_string_append(request, "&pattern=REG*1");
        g_string_append(sql, " AND region IN (SELECT id FROM regions WHERE name LIKE 'reg%1')");
    }
    if (random_below(trace->random, 4) == 0) {
        g_string_append(request, "&starting=1&category=Odd");
        g_string_append_printf(sql,
                               " AND start_ns >= %" PRId64
                               " AND region IN (SELECT id FROM regions WHERE category = 'Odd')",
                               window.from);
    }
    if (g_rand_boolean(trace->random)) {
        int64_t least = g_rand_boolean(trace->random)
                            ? integer_of(model, "duration_ns")
                            : random_size(trace->random, trace->duration_ns);
        g_string_append_printf(request, "&min_duration=%" PRId64, least);
        g_string_append_printf(sql, " AND duration_ns >= %" PRId64, least);
    }
    if (g_rand_boolean(trace->random)) {
        int64_t most = integer_of(model, "duration_ns") + random_below(trace->random, 2);
        g_string_append_printf(request, "&max_duration=%" PRId64, most);
        g_string_append_printf(sql, " AND duration_ns <= %" PRId64, most);
    }
}

static const struct {
    const char *name;
    const char *sql;
} ORDERS[] = {
    {"earliest", "start_ns, id"},
    {"latest", "start_ns DESC, id DESC"},
    {"longest", "duration_ns DESC, id"},
};

static void check_list(RandomTrace *trace) {
    g_autoptr(GString) request = g_string_new(NULL);
    g_autoptr(GString) sql = g_string_new(NULL);
    choose_filter(trace, request, sql);
    int64_t order = random_below(trace->random, G_N_ELEMENTS(ORDERS));
    g_string_append_printf(request, "&order=%s", ORDERS[order].name);
    int limit = (int)random_size(trace->random, LONGEST_PAGE);
    g_autoptr(GString) after = g_string_new(NULL);
    bool goes_on = true;
    for (int page = 0; page < PAGES && goes_on; page++) {
        json_auto_t *reply = ask(trace->path, "%s&limit=%d%s", request->str, limit, after->str);
        json_auto_t *expected =
            plain_select(trace->db,
                         "SELECT id, location, region, depth, start_ns, duration_ns, exclusive_ns "
                         "FROM states WHERE %s ORDER BY %s LIMIT %d OFFSET %d",
                         sql->str, ORDERS[order].sql, limit + 1, page * limit);
        goes_on = json_array_remove(expected, limit) == 0;
        assert_rows(array_of(reply, "states"), expected);
        g_assert_cmpint(json_is_true(json_object_get(reply, "truncated")), ==, goes_on);
        if (goes_on) {
            g_string_printf(after, "&after=%" PRId64, integer_of(reply, "next"));
        }
    }
}

/* At each smaller depth, the state that was entered last, unless it had ended. */
static void check_stack(const RandomTrace *trace, const json_t *state, const json_t *stack) {
    json_auto_t *expected =
        plain_select(trace->db,
                     "SELECT max(o.id) AS id FROM states s, states o WHERE s.id = %" PRId64
                     " AND o.location = s.location AND o.id < s.id AND o.depth < s.depth AND "
                     "o.start_ns + o.duration_ns >= s.start_ns GROUP BY o.depth ORDER BY o.depth",
                     integer_of(state, "id"));
    assert_rows(stack, expected);
}

static void check_details(RandomTrace *trace) {
    json_auto_t *state = random_state(trace);
    json_auto_t *reply = ask(trace->path, "states/%" PRId64, integer_of(state, "id"));
    json_auto_t *got = json_pack("[O]", reply);
    json_auto_t *expected = json_pack("[O]", state);
    assert_rows(got, expected);
    check_stack(trace, state, array_of(reply, "stack"));

    g_autofree char *with_state =
        g_strdup_printf("WITH s AS (SELECT location AS here, start_ns AS first, start_ns + "
                        "duration_ns AS last FROM states WHERE id = %" PRId64 ")",
                        integer_of(state, "id"));
    json_auto_t *messages = plain_select(
        trace->db,
        "%s SELECT id FROM messages, s WHERE (sender = here AND send_ns BETWEEN first AND last) "
        "OR (receiver = here AND receive_ns BETWEEN first AND last) ORDER BY id LIMIT %d",
        with_state, MOST_LISTED);
    assert_rows(array_of(reply, "messages"), messages);
    json_auto_t *collectives =
        plain_select(trace->db,
                     "%s SELECT id, operation, start_ns, end_ns FROM collectives, s WHERE location "
                     "= here AND start_ns >= first AND end_ns <= last ORDER BY id LIMIT %d",
                     with_state, MOST_LISTED);
    assert_rows(array_of(reply, "collectives"), collectives);
}

static void check_click(RandomTrace *trace) {
    json_auto_t *model = random_state(trace);
    int64_t time = random_window(trace).from;
    int64_t tolerance = random_size(trace->random, trace->duration_ns) - 1;
    int64_t location = integer_of(model, "location");
    g_autofree char *depth = g_rand_boolean(trace->random)
                                 ? g_strdup_printf("depth=%" PRId64, integer_of(model, "depth"))
                                 : NULL;
    /* An open state is nearer than any other. */
    json_auto_t *nearest = plain_select(
        trace->db,
        "SELECT id, CASE WHEN t < start_ns THEN start_ns - t WHEN t < start_ns + duration_ns THEN "
        "-1 ELSE t - start_ns - max(duration_ns - 1, 0) END AS distance FROM states, (SELECT "
        "%" PRId64 " AS t) WHERE location = %" PRId64 " AND %s AND distance <= %" PRId64
        " ORDER BY distance, id DESC LIMIT 1",
        time, location, depth ? depth : "1", tolerance);
    g_autofree char *request =
        g_strdup_printf("states/at?location=%" PRId64 "&time=%" PRId64 "&tolerance=%" PRId64 "&%s",
                        location, time, tolerance, depth ? depth : "format=json");
    if (json_array_size(nearest) == 0) {
        g_autoptr(GError) error = NULL;
        g_assert_null(ask_or_fail(trace->path, request, &error));
        g_assert_error(error, QUERY_ERROR, QUERY_ERROR_NOT_FOUND);
        return;
    }
    json_auto_t *reply = ask(trace->path, "%s", request);
    g_assert_cmpint(integer_of(reply, "id"), ==, integer_of(json_array_get(nearest, 0), "id"));
}

static void test_equals_sql(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        check_list(trace);
        check_details(trace);
        check_click(trace);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/states/equals-sql", test_equals_sql);
    return g_test_run();
}
