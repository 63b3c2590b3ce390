/* Numbers and text survive JSON and CSV, and every query has both forms. */
#include "server/query/write/numbers.h"
#include "server/query/write/reply.h"
#include "tests/unit/query_client.h"
#include "tests/unit/random_trace.h"

#include <math.h>

static char *real_text(double value) {
    char text[NUMBER_MAX_BYTES];
    return g_strndup(text, (gsize)(number_put_real(text, value) - text));
}

static void test_reals_round_to_digits(void) {
    const struct {
        double value;
        int digits;
        const char *text;
    } cases[] = {{2999960000, 5, "30000e5"},      {-123456, 2, "-12e4"},
                 {0.000123456, 3, "0.000123"},    {1234.56, 4, "1235"},
                 {1.50001e-9, 3, "0.0000000015"}, {0, 3, "0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char text[NUMBER_MAX_BYTES];
        *number_put_rounded(text, cases[i].value, cases[i].digits) = '\0';
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void test_reals_read_back(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200000; i++) {
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -40, 70));
        if (i % 4 == 0) {
            double power = pow(10, g_rand_int_range(random, -12, 20));
            value = nextafter(power, value);
        }
        g_autofree char *text = real_text(value);
        json_auto_t *number = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
        g_assert_nonnull(number);
        g_assert_cmpfloat(json_number_value(number), ==, value);
    }
}

static void test_round_reals_are_short(void) {
    static const char *const TEXTS[] = {"0", "0.1", "-2.5", "0.000003", "1234.5678", "3000000000"};
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        g_autofree char *text = real_text(g_ascii_strtod(TEXTS[i], NULL));
        g_assert_cmpstr(text, ==, TEXTS[i]);
    }
}

static char *write_table(bool is_csv, const char *text) {
    static const char *const COLUMNS[] = {"name", "least", "unknown", NULL};
    Reply reply;
    reply_init(&reply, is_csv, NULL);
    reply_begin_table(&reply, "rows", COLUMNS);
    reply_text(&reply, text);
    reply_integer(&reply, INT64_MIN);
    reply_real(&reply, NAN);
    reply_end_table(&reply);
    GString *body = reply_finish(&reply);
    reply_clear(&reply);
    return g_string_free(body, FALSE);
}

static void test_json_holds_any_text(void) {
    g_autofree char *body = write_table(false, "a\"b\\\n\x01\xff</script>");
    json_auto_t *got = json_loads(body, 0, NULL);
    json_auto_t *expected =
        json_pack("{s:[{s:s,s:I,s:n}]}", "rows", "name", "a\"b\\\n\x01\uFFFD</script>", "least",
                  (json_int_t)INT64_MIN, "unknown");
    g_assert_true(json_equal(got, expected));
}

static void test_csv_cells_stay_text(void) {
    static const char *const CELLS[][2] = {
        {"plain", "plain"},         {"f(a, \"b\")", "\"f(a, \"\"b\"\")\""},
        {"=1+1", "'=1+1"},          {" @x", "' @x"},
        {"a;-1", "\"a;'-1\""},      {"a\n+1", "\"a\n'+1\""},
        {"operator+", "operator+"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CELLS); i++) {
        g_autofree char *body = write_table(true, CELLS[i][0]);
        g_autofree char *expected =
            g_strdup_printf("name,least,unknown\n%s,-9223372036854775808,\n", CELLS[i][1]);
        g_assert_cmpstr(body, ==, expected);
    }
}

/* For a line whose cells hold no quotes of their own. */
static GStrv split_cells(const char *line) {
    GStrv cells = g_regex_split_simple(",(?=(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)", line, 0, 0);
    for (char **cell = cells; *cell; cell++) {
        g_strstrip(g_strdelimit(*cell, "\"", ' '));
    }
    return cells;
}

/* The lines of a CSV reply, each as a GStrv. */
static GPtrArray *ask_csv(const RandomTrace *trace, const char *request) {
    g_autofree char *body = ask_text(trace->path, "%s&format=csv", request);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(body), "\n", -1);
    GPtrArray *table = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines; *line; line++) {
        g_ptr_array_add(table, split_cells(*line));
        g_assert_cmpuint(g_strv_length(table->pdata[table->len - 1]), ==,
                         g_strv_length(table->pdata[0]));
    }
    return table;
}

static void check_cell(const char *cell, const json_t *value) {
    g_assert_nonnull(value);
    if (json_is_number(value)) {
        g_assert_cmpfloat(g_ascii_strtod(cell, NULL), ==, json_number_value(value));
    } else if (json_is_boolean(value)) {
        g_assert_cmpstr(cell, ==, json_is_true(value) ? "true" : "false");
    } else if (json_is_array(value)) {
        g_assert_true(g_str_has_prefix(cell, json_string_value(json_array_get(value, 0))));
    } else {
        g_assert_cmpstr(cell, ==, json_is_null(value) ? "" : json_string_value(value));
    }
}

static void test_csv_tables_equal_json(void) {
    static const char *const TABLES[][2] = {
        {"locations", "locations"}, {"regions", "regions"}, {"counters", "counters"},
        {"profile", "regions"},     {"states", "states"},   {"messages", "messages"},
        {"messages", "unmatched"},  {"states/2", "stack"},
    };
    TraceShape shape = {.locations = 2, .regions = 5, .steps = 3000, .depth = 50, .gap_bits = 8};
    g_autoptr(RandomTrace) trace = random_trace_new(1, shape, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++) {
        json_auto_t *reply = ask(trace->path, "%s", TABLES[i][0]);
        const json_t *rows = array_of(reply, TABLES[i][1]);
        g_autofree char *request = g_strdup_printf("%s?table=%s", TABLES[i][0], TABLES[i][1]);
        g_autoptr(GPtrArray) lines = ask_csv(trace, request);
        char **names = lines->pdata[0];
        g_assert_cmpuint(lines->len, >, 1);
        g_assert_cmpuint(lines->len - 1, ==, json_array_size(rows));
        for (guint line = 1; line < lines->len; line++) {
            char **cells = lines->pdata[line];
            for (size_t column = 0; names[column]; column++) {
                check_cell(cells[column],
                           json_object_get(json_array_get(rows, line - 1), names[column]));
            }
        }
    }
}

/* In CSV a bucket is a line, whose cells from `first_column` on come from JSON's arrays. */
static void check_buckets(const RandomTrace *trace, const char *request, const char *list,
                          size_t first_column) {
    json_auto_t *reply = ask(trace->path, "%s", request);
    const json_t *row = json_array_get(array_of(reply, list), 0);
    g_autoptr(GPtrArray) lines = ask_csv(trace, request);
    char **names = lines->pdata[0];
    g_assert_cmpuint(lines->len - 1, ==, json_array_size(array_of(row, names[first_column])));
    for (guint bucket = 0; bucket < lines->len - 1; bucket++) {
        char **cells = lines->pdata[bucket + 1];
        g_assert_cmpint(g_ascii_strtoll(cells[first_column - 1], NULL, 10), ==,
                        integer_of(reply, "from_ns") + bucket * integer_of(reply, "bucket_ns"));
        for (size_t column = first_column; names[column]; column++) {
            check_cell(cells[column], json_array_get(array_of(row, names[column]), bucket));
        }
    }
}

static void test_csv_buckets_equal_json(void) {
    g_autoptr(RandomTrace) trace = random_trace_new(0, random_trace_shape(0), 1);
    check_buckets(trace, "timeline?locations=1&from=1000", "rows", 3);
    check_buckets(trace, "series?counter=absolute_point&locations=0&from=1000", "series", 2);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/numbers/reals-read-back", test_reals_read_back);
    g_test_add_func("/numbers/round-reals-are-short", test_round_reals_are_short);
    g_test_add_func("/json/holds-any-text", test_json_holds_any_text);
    g_test_add_func("/csv/cells-stay-text", test_csv_cells_stay_text);
    g_test_add_func("/csv/tables-equal-json", test_csv_tables_equal_json);
    g_test_add_func("/csv/buckets-equal-json", test_csv_buckets_equal_json);
    g_test_add_func("/reply/reals-round-to-digits", test_reals_round_to_digits);
    return g_test_run();
}
