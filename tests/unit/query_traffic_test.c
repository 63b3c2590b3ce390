/* The matrix, sizes, bundles, I/O summary and collectives' participants equal plain SQL. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 10
};

/* A row's `longest` is the lowest id among its longest messages. */
#define TIMES                                                                                      \
    "count(*) AS count, sum(bytes) AS bytes, sum(flight) AS time_ns, max(flight) AS longest_ns, "  \
    "min(iif(flight = most, id, NULL)) AS longest "

typedef struct {
    RandomTrace *trace;
    Span window;
    const char *locations;
    const char *parameters;
    const char *sent; /* SQL for its messages */
} View;

/* `groups` selects the columns that are named in `names`. */
static json_t *sum_messages(const View *view, const char *groups, const char *names,
                            const char *condition) {
    return plain_select(view->trace->db,
                        "SELECT %s, " TIMES "FROM (SELECT *, max(flight) OVER (PARTITION BY %s) AS "
                        "most FROM (SELECT id, bytes, receive_ns - send_ns AS flight, %s "
                        "FROM (%s) WHERE %s)) GROUP BY %s ORDER BY %s",
                        names, names, groups, view->sent, condition, names, names);
}

static void check_matrix(const View *view) {
    RandomTrace *trace = view->trace;
    int64_t block = random_size(trace->random, trace->locations);
    g_autofree char *senders = random_locations(trace);
    g_autofree char *receivers = random_locations(trace);
    g_autofree char *groups = g_strdup_printf(
        "sender - sender %% %" PRId64 " AS sender, receiver - receiver %% %" PRId64 " AS receiver",
        block, block);
    g_autofree char *ends =
        g_strdup_printf("sender IN (%s) AND receiver IN (%s)", senders, receivers);
    json_auto_t *expected = sum_messages(view, groups, "sender, receiver", ends);
    json_auto_t *reply =
        ask(trace->path, "matrix?%s&times=1&block=%" PRId64 "&senders=%s&receivers=%s",
            view->parameters, block, senders, receivers);
    assert_rows(array_of(reply, "cells"), expected);
}

static void check_unmatched_matrix(const View *view) {
    json_auto_t *expected = plain_select(
        view->trace->db,
        "SELECT location AS sender, peer AS receiver, count(*) AS count, sum(bytes) AS bytes FROM "
        "unmatched_messages WHERE is_send AND time_ns >= %" PRId64 " AND time_ns < %" PRId64
        " AND (location IN (%s) OR peer IN (%s)) GROUP BY 1, 2 ORDER BY 1, 2",
        view->window.from, view->window.to, view->locations, view->locations);
    json_auto_t *reply = ask(view->trace->path, "matrix?%s&sends=unmatched", view->parameters);
    g_assert_true(json_equal(array_of(reply, "cells"), expected));
}

static void check_sizes(const View *view) {
    json_auto_t *expected = sum_messages(
        view,
        "CASE WHEN bytes >= 1024 THEN 1024 WHEN bytes >= 512 THEN 512 ELSE 0 END AS min_bytes",
        "min_bytes", "true");
    json_auto_t *reply = ask(view->trace->path, "messages/sizes?%s", view->parameters);
    assert_rows(array_of(reply, "sizes"), expected);
}

static void check_bundles(const View *view) {
    int64_t limit = 7 + random_size(view->trace->random, 500);
    json_auto_t *reply =
        ask(view->trace->path, "messages/bundles?%s&limit=%" PRId64, view->parameters, limit);
    int64_t block = integer_of(reply, "block");
    g_autofree char *groups = g_strdup_printf(
        "max(send_ns - send_ns %% %" PRId64 ", %" PRId64 ") AS from_ns, sender - sender %% %" PRId64
        " AS first_sender, receiver - receiver %% %" PRId64 " AS first_receiver",
        integer_of(reply, "bucket_ns"), view->window.from, block, block);
    json_auto_t *expected =
        sum_messages(view, groups, "from_ns, first_sender, first_receiver", "true");
    for (size_t i = 0; i < json_array_size(expected); i++) {
        json_object_del(json_array_get(expected, i), "longest_ns");
    }
    assert_rows(array_of(reply, "bundles"), expected);
    g_assert_cmpint(json_array_size(expected), <=, limit);
}

/* The bytes before a time are a share of all, rounded down. The product may need 128 bits. */
static void bytes_before(sqlite3_context *context, int count G_GNUC_UNUSED,
                         sqlite3_value **values) {
    __extension__ __int128 bytes = sqlite3_value_int64(values[0]);
    int64_t length = MAX(sqlite3_value_int64(values[1]), 1);
    int64_t passed = CLAMP(sqlite3_value_int64(values[2]), 0, length);
    sqlite3_result_int64(context, (int64_t)(bytes * passed / length));
}

static void check_io(const View *view) {
    Span window = view->window;
    json_auto_t *expected = plain_select(
        view->trace->db,
        "SELECT file, operation, sum(start_ns >= t0) AS count, sum(ns) AS time_ns, max(ns) AS "
        "longest_ns, min(iif(ns = most, id, NULL)) AS longest, sum(bytes_before(bytes, duration_ns,"
        " t1 - start_ns) - bytes_before(bytes, duration_ns, t0 - start_ns)) AS bytes FROM (SELECT "
        "*, max(ns) OVER (PARTITION BY file, operation, relayed) AS most FROM (SELECT *, "
        "min(start_ns + duration_ns, t1) - max(start_ns, t0) AS ns FROM io_operations, (SELECT "
        "%" PRId64 " AS t0, %" PRId64 " AS t1) WHERE location IN (%s) AND " OVERLAPS ")) "
        "GROUP BY file, operation, relayed ORDER BY time_ns DESC, longest",
        window.from, window.to, view->locations, window.to, window.from, window.from);
    json_auto_t *reply = ask(view->trace->path, "io?%s", view->parameters);
    assert_rows(array_of(reply, "operations"), expected);
}

static void check_participants(RandomTrace *trace) {
    json_auto_t *all = plain_select(trace->db, "SELECT count(*) AS count FROM collectives");
    int64_t id = random_below(trace->random, integer_of(json_array_get(all, 0), "count"));
    json_auto_t *expected =
        plain_select(trace->db,
                     "SELECT id, location, start_ns, end_ns FROM collectives WHERE (communicator, "
                     "sequence) = (SELECT communicator, sequence FROM collectives WHERE id = "
                     "%" PRId64 ") ORDER BY id",
                     id);
    json_auto_t *reply = ask(trace->path, "collectives/%" PRId64, id);
    assert_rows(array_of(reply, "participants"), expected);
}

static void check_view(RandomTrace *trace, Span window) {
    g_autofree char *locations = random_locations(trace);
    g_autofree char *parameters =
        g_strdup_printf(WINDOW "&locations=%s", window.from, window.to, locations);
    g_autofree char *sent =
        g_strdup_printf("SELECT * FROM messages WHERE send_ns >= %" PRId64 " AND send_ns < %" PRId64
                        " AND (sender IN (%s) OR receiver IN (%s))",
                        window.from, window.to, locations, locations);
    View view = {trace, window, locations, parameters, sent};
    check_matrix(&view);
    check_unmatched_matrix(&view);
    check_sizes(&view);
    check_bundles(&view);
    check_io(&view);
    check_participants(trace);
}

static void test_equals_sql(RandomTrace *trace) {
    sqlite3_create_function(trace->db, "bytes_before", 3, SQLITE_UTF8, NULL, bytes_before, NULL,
                            NULL);
    for (int view = 0; view < VIEWS; view++) {
        check_view(trace, random_window(trace));
    }
    /* A run of summed rows ends at a sender's last message, which chance would rarely hit. */
    json_auto_t *lasts = plain_select(
        trace->db,
        "SELECT max(send_ns) AS time FROM messages GROUP BY sender ORDER BY count(*) DESC LIMIT 2");
    for (size_t i = 0; i < json_array_size(lasts); i++) {
        int64_t time = integer_of(json_array_get(lasts, i), "time");
        check_view(trace, (Span){-1, time});
        check_view(trace, (Span){time, trace->duration_ns + 1});
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/traffic/equals-sql", test_equals_sql);
    return g_test_run();
}
