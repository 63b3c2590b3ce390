/* With bounds on the duration, the histogram and the marks equal plain SQL. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 30,
    WIDEST = 300,
};

#define MATCHES                                                                                    \
    "FROM states JOIN regions ON regions.id = region WHERE category = 'Odd' "                      \
    "AND duration_ns BETWEEN %" PRId64 " AND %" PRId64
#define SEARCH "category=Odd&min_duration=%" PRId64 "&max_duration=%" PRId64 "&" WINDOW

typedef struct {
    int64_t least;
    int64_t most;
    Span window;
} Search;

static int64_t random_duration(RandomTrace *trace) {
    json_auto_t *found = plain_select(
        trace->db, "SELECT duration_ns FROM states WHERE id = %u %% (SELECT states FROM trace)",
        g_rand_int(trace->random));
    return integer_of(json_array_get(found, 0), "duration_ns");
}

static void check_count(RandomTrace *trace, Search search) {
    json_auto_t *reply = ask(trace->path, "durations?" SEARCH, search.least, search.most,
                             search.window.from, search.window.to);
    const json_t *bins = array_of(reply, "bins");
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(bins); i++) {
        count += integer_of(json_array_get(bins, i), "states");
    }
    json_auto_t *expected = plain_select(
        trace->db,
        "SELECT count(*) AS n " MATCHES " AND start_ns >= %" PRId64 " AND start_ns < %" PRId64,
        search.least, search.most, search.window.from, search.window.to);
    g_assert_cmpint(count, ==, integer_of(json_array_get(expected, 0), "n"));
}

static void check_marks(RandomTrace *trace, Search search) {
    int64_t width = random_size(trace->random, WIDEST);
    json_auto_t *reply =
        ask(trace->path, "states/marks?locations=0&width=%" PRId64 "&" SEARCH, width, search.least,
            search.most, search.window.from, search.window.to);
    int64_t count = check_grid(reply, search.window.from, search.window.to, width);
    json_auto_t *expected = plain_select(
        trace->db,
        "WITH RECURSIVE grid(origin, length, buckets) AS (VALUES (%" PRId64 ", %" PRId64
        ", %" PRId64 ")), touched(bucket, last) AS (SELECT max(start_ns - origin, 0) / length, "
        "start_ns + duration_ns FROM grid, (SELECT * " MATCHES " AND location = 0) "
        "WHERE start_ns + duration_ns >= origin UNION SELECT bucket + 1, last FROM touched, grid "
        "WHERE origin + (bucket + 1) * length <= last AND bucket < buckets) "
        "SELECT DISTINCT bucket FROM touched, grid WHERE bucket < buckets ORDER BY 1",
        integer_of(reply, "from_ns"), integer_of(reply, "bucket_ns"), count, search.least,
        search.most);
    const json_t *marks = array_of(reply, "marks");
    size_t next = 0;
    for (size_t i = 0; i < json_array_size(marks); i++) {
        const json_t *run = json_array_get(marks, i);
        for (int64_t step = 0; step < integer_of(run, "buckets"); step++) {
            g_assert_cmpint(integer_of(run, "bucket") + step, ==,
                            integer_of(json_array_get(expected, next++), "bucket"));
        }
    }
    g_assert_cmpuint(next, ==, json_array_size(expected));
}

static void test_equals_plain_sql(RandomTrace *trace) {
    for (int i = 0; i < VIEWS; i++) {
        int64_t one = random_below(trace->random, 4) == 0 ? 0 : random_duration(trace);
        int64_t other = random_duration(trace);
        Search search = {MIN(one, other), MAX(one, other), random_window(trace)};
        check_count(trace, search);
        check_marks(trace, search);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/duration-bounds/equal-plain-sql", test_equals_plain_sql);
    return g_test_run();
}
