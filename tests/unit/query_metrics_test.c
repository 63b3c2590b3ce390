/* The metrics that any trace has equal brute force over its public tables. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

#include <math.h>

enum {
    VIEWS = 6, /* of each metric on each location */
    MOST_BUCKETS = 1024,
    MOST_LOCATIONS = 3,
};

/* An amount that is spread evenly over some time. */
typedef struct {
    Span span;
    double amount;
} Spread;

typedef struct {
    const char *expression;
    GArray *spreads;
    int64_t end_ns;  /* of the time in which it is known */
    double per_ns;   /* its value where the amount is 1 a nanosecond */
    bool is_rounded; /* each spread may be off by 1 at an edge */
} Expected;

/* The amount in each of `count` buckets from `first` on, and how far off it may be. */
static void add_up(const Expected *expected, Span first, int64_t count, double *sums,
                   double *slack) {
    int64_t length = first.to - first.from;
    for (guint i = 0; i < expected->spreads->len; i++) {
        const Spread *spread = &g_array_index(expected->spreads, Spread, i);
        Slice slice = {spread->span.from, spread->span.to, 0};
        for (int64_t bucket = MAX(slice.from - first.from, 0) / length;
             bucket < count && first.from + bucket * length < slice.to; bucket++) {
            int64_t from = first.from + bucket * length;
            int64_t ns = slice_time_in(&slice, (Span){from, from + length});
            double part = (double)ns / (double)(slice.to - slice.from);
            sums[bucket] += spread->amount * part;
            slack[bucket] += expected->is_rounded && part > 0 && part < 1;
        }
    }
}

static void check_means(const Expected *expected, Span first, const json_t *means) {
    int64_t count = (int64_t)json_array_size(means);
    int64_t length = first.to - first.from;
    g_autofree double *sums = g_new0(double, count);
    g_autofree double *slack = g_new0(double, count);
    add_up(expected, first, count, sums, slack);
    for (int64_t i = 0; i < count; i++) {
        Span bucket = {first.from + i * length, first.to + i * length};
        int64_t known_ns = slice_time_in(&(Slice){.to = expected->end_ns}, bucket);
        const json_t *mean = json_array_get(means, i);
        g_assert_cmpint(json_is_null(mean), ==, known_ns == 0);
        double amount = json_number_value(mean) * (double)known_ns / expected->per_ns;
        g_assert_cmpfloat_with_epsilon(amount, sums[i], slack[i] + 1e-9 * (1 + sums[i]));
    }
}

static void check_metric(RandomTrace *trace, uint32_t location, Expected expected) {
    g_autofree char *asked = g_strdup_printf("expr=%s&locations=%u", expected.expression, location);
    for (int view = 0; view < VIEWS; view++) {
        Span window = view == 0 ? (Span){0, trace->duration_ns + 1} : random_window(trace);
        json_auto_t *reply = ask(trace->path, "series?%s&" WINDOW "&buckets=%" PRId64, asked,
                                 window.from, window.to, random_size(trace->random, MOST_BUCKETS));
        g_assert_true(json_is_false(json_object_get(reply, "estimated")));
        int64_t from = integer_of(reply, "from_ns");
        check_means(&expected, (Span){from, from + integer_of(reply, "bucket_ns")},
                    array_of(json_array_get(array_of(reply, "series"), 0), "mean"));

        json_auto_t *whole =
            ask(trace->path, "statistics?%s&" WINDOW, asked, window.from, window.to);
        json_t *mean = json_object_get(json_array_get(array_of(whole, "statistics"), 0), "mean");
        json_auto_t *means = json_pack("[O]", mean);
        check_means(&expected, window, means);
    }
}

#define SENDS                                                                                      \
    "SELECT sender AS location, send_ns AS start_ns, 0 AS duration_ns, bytes FROM messages "       \
    "UNION ALL SELECT location, time_ns, 0, bytes FROM unmatched_messages WHERE is_send"

static void check_flows(RandomTrace *trace) {
    static const struct {
        const char *expression;
        const char *amount;
        const char *rows;
    } FLOWS[] = {
        {"message_rate()", "1", SENDS},
        {"message_bandwidth()", "bytes", SENDS},
        {"io_bandwidth()", "bytes", "SELECT * FROM io_operations"},
        {"read_bandwidth()", "bytes", "SELECT * FROM io_operations WHERE operation = 'read'"},
    };
    for (size_t flow = 0; flow < G_N_ELEMENTS(FLOWS); flow++) {
        uint32_t location = flow % MIN(trace->locations, 2);
        json_auto_t *rows = plain_select(
            trace->db, "SELECT start_ns, duration_ns, %s AS amount FROM (%s) WHERE location = %u",
            FLOWS[flow].amount, FLOWS[flow].rows, location);
        g_autoptr(GArray) spreads = g_array_new(FALSE, FALSE, sizeof(Spread));
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            int64_t from = integer_of(row, "start_ns");
            Spread spread = {{from, from + MAX(integer_of(row, "duration_ns"), 1)},
                             (double)integer_of(row, "amount")};
            g_array_append_val(spreads, spread);
        }
        g_assert_cmpuint(spreads->len, >, 0);
        check_metric(
            trace, location,
            (Expected){FLOWS[flow].expression, spreads, trace->duration_ns + 1, 1e9, true});
    }
}

/* The time that slices, in order of their starts, cover with the regions that `where` selects. */
static GArray *time_in(RandomTrace *trace, const GArray *slices, const char *where) {
    json_auto_t *chosen =
        plain_select(trace->db, "SELECT %s AS yes FROM regions ORDER BY id", where);
    GArray *spreads = g_array_new(FALSE, FALSE, sizeof(Spread));
    int64_t covered = 0;
    for (guint i = 0; i < slices->len; i++) {
        const Slice *slice = &g_array_index(slices, Slice, i);
        Span fresh = {MAX(slice->from, covered), slice->to};
        if (fresh.from < fresh.to && integer_of(json_array_get(chosen, slice->region), "yes")) {
            Spread spread = {fresh, (double)(fresh.to - fresh.from)};
            g_array_append_val(spreads, spread);
            covered = fresh.to;
        }
    }
    return spreads;
}

static void check_presence(RandomTrace *trace) {
    for (uint32_t location = 0; location < MIN(trace->locations, MOST_LOCATIONS); location++) {
        g_autoptr(GArray) states = plain_states(trace->db, location, ALL_DEPTHS);
        g_autoptr(GArray) slices = plain_exclusive_slices(states);
        g_autoptr(GArray) inside = time_in(trace, states, "name = 'region 1'");
        g_autoptr(GArray) innermost = time_in(trace, slices, "category = 'Odd'");
        check_metric(trace, location,
                     (Expected){"inside('region 1')", inside, trace->duration_ns, 1, false});
        check_metric(trace, location,
                     (Expected){"category(Odd)", innermost, trace->duration_ns, 1, false});
    }
}

static void test_equals_brute_force(RandomTrace *trace) {
    check_flows(trace);
    check_presence(trace);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/metrics/equals-brute-force", test_equals_brute_force);
    return g_test_run();
}
