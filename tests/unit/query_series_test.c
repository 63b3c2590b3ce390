/* The value and rate of every counter mode equal brute force, which follows the table of modes in
 * schema/curve.h without using its code. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

#include <math.h>

enum {
    VIEWS = 10, /* of each series */
    MOST_BUCKETS = 2048,
};

static const double RELATIVE_ERROR = 1e-9;

/* A straight line over [from, to), or else a single sample at from = to. */
typedef struct {
    int64_t from;
    int64_t to;
    double first;
    double last;
} Line;

static void add_line(GArray *lines, Line line) {
    if (!isnan(line.first) && !isnan(line.last)) {
        g_array_append_val(lines, line);
    }
}

/* From a sample to itself (`later` = `earlier`), or to another. */
static Line line_between(const json_t *samples, size_t earlier, size_t later) {
    const json_t *a = json_array_get(samples, earlier);
    const json_t *b = json_array_get(samples, later);
    const json_t *first = json_object_get(a, "value");
    const json_t *last = json_object_get(b, "value");
    return (Line){integer_of(a, "time_ns"), integer_of(b, "time_ns"),
                  json_is_null(first) ? NAN : json_number_value(first),
                  json_is_null(last) ? NAN : json_number_value(last)};
}

static GArray *value_lines(const json_t *samples, const char *mode, int64_t duration_ns) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    size_t count = json_array_size(samples);
    for (size_t i = 0; i < count; i++) {
        add_line(lines, line_between(samples, i, i));
        Line line = line_between(samples, i, MIN(i + 1, count - 1));
        if (i + 1 == count && g_str_equal(mode, "absolute_next")) {
            line.to = duration_ns + 1;
        }
        if (g_str_has_suffix(mode, "_last")) {
            line.first = line.last;
        } else if (g_str_has_suffix(mode, "_next")) {
            line.last = line.first;
        }
        if (line.from < line.to) {
            add_line(lines, line);
        }
    }
    return lines;
}

static double gain_of(Line line, const char *mode) {
    if (g_str_has_prefix(mode, "absolute")) {
        return line.last - line.first;
    }
    if (g_str_equal(mode, "accumulated_start") || g_str_equal(mode, "accumulated_point")) {
        return line.last < line.first ? NAN : line.last - line.first;
    }
    return g_str_has_suffix(mode, "_next") ? line.first : line.last;
}

static GArray *rate_lines(const json_t *samples, const char *mode) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    double gained_at_once = 0;
    for (size_t i = 1; i < json_array_size(samples); i++) {
        Line line = line_between(samples, i - 1, i);
        double gain = gain_of(line, mode);
        if (line.from == line.to) {
            gained_at_once += isnan(gain) ? 0 : gain;
        } else {
            double rate = (gained_at_once + gain) / ((double)(line.to - line.from) / 1e9);
            add_line(lines, (Line){line.from, line.to, rate, rate});
            gained_at_once = 0;
        }
    }
    return lines;
}

static double height_at(const Line *line, int64_t time) {
    double length = (double)MAX(line->to - line->from, 1);
    return line->first + (line->last - line->first) * ((double)(time - line->from) / length);
}

typedef struct {
    double min;
    double max;
    double mean;
    double known_ns;
} Statistics;

/* Looks at the lines from `*first` on, and moves it past those that no later bucket needs. */
static Statistics measure(const GArray *lines, guint *first, Span bucket) {
    const Line *line = (const Line *)lines->data;
    while (*first < lines->len && line[*first].to < bucket.from) {
        ++*first;
    }
    Statistics found = {NAN, NAN, NAN, 0};
    double area = 0;
    double known_ns = 0;
    for (guint i = *first; i < lines->len && line[i].from < bucket.to; i++) {
        Span part = {MAX(line[i].from, bucket.from), MIN(line[i].to, bucket.to)};
        if (part.from < part.to || line[i].from >= bucket.from) {
            double left = height_at(&line[i], part.from);
            double right = height_at(&line[i], part.to);
            found.min = fmin(found.min, fmin(left, right));
            found.max = fmax(found.max, fmax(left, right));
            area += (left + right) / 2 * (double)(part.to - part.from);
            known_ns += (double)(part.to - part.from);
        }
    }
    found.mean = known_ns > 0 ? area / known_ns : (found.min + found.max) / 2;
    found.known_ns = known_ns;
    return found;
}

static void check_number(const json_t *number, double expected, double tolerance) {
    if (isnan(expected)) {
        g_assert_true(json_is_null(number));
    } else {
        g_assert_true(json_is_number(number));
        g_assert_cmpfloat_with_epsilon(json_number_value(number), expected, tolerance);
    }
}

static void check_window(RandomTrace *trace, const char *request, const GArray *lines) {
    Span window = random_window(trace);
    json_auto_t *reply = ask(trace->path, "statistics?%s&" WINDOW, request, window.from, window.to);
    const json_t *row = json_array_get(array_of(reply, "statistics"), 0);
    Statistics expected = measure(lines, &(guint){0}, window);
    double tolerance = RELATIVE_ERROR * (1 + fabs(expected.min) + fabs(expected.max));
    check_number(json_object_get(row, "min"), expected.min, tolerance);
    check_number(json_object_get(row, "max"), expected.max, tolerance);
    check_number(json_object_get(row, "mean"), expected.mean, tolerance);
    g_assert_cmpint(integer_of(row, "known_ns"), ==, (int64_t)expected.known_ns);
}

static void check_view(RandomTrace *trace, const char *request, const GArray *lines) {
    Span window = random_window(trace);
    int64_t width = random_size(trace->random, MOST_BUCKETS);
    json_auto_t *reply = ask(trace->path, "series?%s&" WINDOW "&buckets=%" PRId64, request,
                             window.from, window.to, width);
    int64_t count = check_grid(reply, window.from, window.to, width);
    const json_t *series = json_array_get(array_of(reply, "series"), 0);
    g_assert_cmpint(json_array_size(array_of(series, "mean")), ==, count);
    g_assert_cmpint(count, <=, width + 1);
    int64_t bucket_ns = integer_of(reply, "bucket_ns");
    guint first = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t from = integer_of(reply, "from_ns") + i * bucket_ns;
        Statistics expected = measure(lines, &first, (Span){from, from + bucket_ns});
        double tolerance = RELATIVE_ERROR * (1 + fabs(expected.min) + fabs(expected.max));
        check_number(json_array_get(array_of(series, "min"), i), expected.min, tolerance);
        check_number(json_array_get(array_of(series, "max"), i), expected.max, tolerance);
        check_number(json_array_get(array_of(series, "mean"), i), expected.mean, tolerance);
    }
}

static void check_series(RandomTrace *trace, const json_t *series) {
    const char *name = json_string_value(json_object_get(series, "name"));
    const char *mode = json_string_value(json_object_get(series, "mode"));
    int64_t location = integer_of(series, "location");
    json_auto_t *samples = plain_select(trace->db,
                                        "SELECT time_ns, value FROM counter_samples WHERE counter "
                                        "= %" PRId64 " AND location = %" PRId64 " ORDER BY id",
                                        integer_of(series, "counter"), location);
    g_autoptr(GArray) values = value_lines(samples, mode, trace->duration_ns);
    g_autoptr(GArray) rates = rate_lines(samples, mode);
    for (int view = 0; view < VIEWS; view++) {
        bool is_rate = view % 2 == 1;
        g_autofree char *request = g_strdup_printf("counter=%s&view=%s&locations=%" PRId64, name,
                                                   is_rate ? "rate" : "value", location);
        check_view(trace, request, is_rate ? rates : values);
        check_window(trace, request, is_rate ? rates : values);
    }
}

static double number_of(const json_t *row, const char *key) {
    return json_number_value(json_object_get(row, key));
}

static void check_across(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        Span window = random_window(trace);
        g_autofree char *request = g_strdup_printf(
            "statistics?expr=rate(accumulated_start)&" WINDOW, window.from, window.to);
        json_auto_t *each = ask(trace->path, "%s", request);
        double integral = NAN;
        double known_ns = 0;
        double lowest = NAN;
        double highest = NAN;
        for (size_t i = 0; i < json_array_size(array_of(each, "statistics")); i++) {
            const json_t *row = json_array_get(array_of(each, "statistics"), i);
            if (integer_of(row, "known_ns") > 0) {
                integral = fmax(integral, 0) + number_of(row, "integral");
                known_ns += number_of(row, "known_ns");
                lowest = fmin(lowest, number_of(row, "mean"));
                highest = fmax(highest, number_of(row, "mean"));
            }
        }
        const struct {
            const char *across;
            const char *field;
            double value;
        } cases[] = {{"sum", "integral", integral},
                     {"mean", "mean", integral * 1e9 / known_ns},
                     {"min", "mean", lowest},
                     {"max", "mean", highest}};
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            json_auto_t *all = ask(trace->path, "%s&across=%s", request, cases[i].across);
            check_number(
                json_object_get(json_array_get(array_of(all, "statistics"), 0), cases[i].field),
                cases[i].value, RELATIVE_ERROR * (1 + cases[i].value));
        }
    }
}

static void test_equals_brute_force(RandomTrace *trace) {
    json_auto_t *all = plain_select(
        trace->db, "SELECT DISTINCT counter, location, name, mode FROM counter_samples "
                   "JOIN counters ON counters.id = counter WHERE location < 3");
    g_assert_cmpuint(json_array_size(all), >, 0);
    for (size_t i = 0; i < json_array_size(all); i++) {
        check_series(trace, json_array_get(all, i));
    }
    check_across(trace);
}

static void test_lists_sampled_locations(void) {
    g_autoptr(RandomTrace) trace = random_trace_new(5, random_trace_shape(5), 1);
    json_auto_t *reply = ask(trace->path, "series?counter=absolute_point&view=rate&buckets=4");
    json_auto_t *expected = plain_select(
        trace->db, "SELECT DISTINCT location FROM counter_samples JOIN counters ON counters.id = "
                   "counter WHERE name = 'absolute_point' ORDER BY location");
    g_assert_cmpuint(json_array_size(expected), <, trace->locations);
    assert_rows(array_of(reply, "series"), expected);
    g_assert_cmpstr(json_string_value(json_object_get(reply, "unit")), ==, "J/s");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/series/equals-brute-force", test_equals_brute_force);
    g_test_add_func("/series/lists-sampled-locations", test_lists_sampled_locations);
    return g_test_run();
}
