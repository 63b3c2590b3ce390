/* An expression works on its terms' means in each bin. Across locations the results are combined,
 * except that a ratio's sum is the ratio of its terms' sums. */
#include "server/query/metrics/metric.h"

#include <math.h>

static Expression parameter_expression(Query *query) {
    static const char *const VIEWS[] = {"value", "rate", NULL};
    const char *text = parameter_text(query, "expr");
    if (!text) {
        const char *view = VIEWS[parameter_choice(query, "view", VIEWS)];
        G_GNUC_UNUSED g_auto(Counter) must_exist = parameter_counter(query);
        return expression_of_term(view, parameter_text(query, "counter"));
    }
    if (parameter_text(query, "counter") || parameter_text(query, "view")) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "expr takes the place of counter and view: write expr=rate(NAME) for a rate");
    }
    return expression_parse(query, text);
}

static void resolve_terms(Query *query, Metric *metric) {
    TermUnit units[EXPRESSION_MAX_TERMS];
    for (int i = 0; i < metric->expression.term_count; i++) {
        metric->terms[i] = term_resolve(query, &metric->expression.terms[i]);
        units[i] = metric->terms[i].unit;
    }
    metric->unit = query->error ? NULL : expression_unit(&metric->expression, units);
}

/* Takes the locations that have at least so many of the terms. */
static void choose_locations(Query *query, Metric *metric, const LocationSet *from, int needed) {
    for (uint32_t i = 0; i < from->count && !query->error; i++) {
        int64_t id = from->ids[i];
        int found = 0;
        for (int term = 0; term < metric->expression.term_count; term++) {
            found += term_is_on(query, &metric->terms[term], (uint32_t)id);
        }
        if (found >= needed) {
            g_array_append_val(metric->locations, id);
        }
    }
}

Metric metric_from_parameters(Query *query) {
    static const char *const WAYS[] = {"none", "sum", "mean", "min", "max", NULL};
    Metric metric = {
        .expression = parameter_expression(query),
        .locations = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };
    resolve_terms(query, &metric);
    metric.across = (Across)parameter_choice(query, "across", WAYS);
    int64_t rows = parameter_integer(query, "rows", (IntegerRule){1, INT32_MAX, 0});
    metric.is_grouped = rows > 0;
    if (metric.is_grouped && metric.across == ACROSS_NONE) {
        metric.across = ACROSS_MEAN;
    }
    g_auto(LocationSet) asked = parameter_locations(query);
    choose_locations(query, &metric, &asked, metric.expression.term_count);
    if (metric.locations->len == 0 && metric.across == ACROSS_SUM) {
        metric.are_terms_apart = true;
        choose_locations(query, &metric, &asked, 1);
    }
    int64_t most = metric.across == ACROSS_NONE ? INT32_MAX : MAX(rows, 1);
    metric.row_count = query->error ? 0 : (uint32_t)MIN(most, metric.locations->len);
    return metric;
}

void metric_clear(Metric *metric) {
    for (int i = 0; i < metric->expression.term_count; i++) {
        term_clear(&metric->terms[i]);
    }
    expression_clear(&metric->expression);
    g_free(metric->unit);
    g_array_unref(metric->locations);
}

/* Indexes into `locations`. */
static RowRange members_of(const Metric *metric, uint32_t row) {
    int64_t count = metric->locations->len;
    return (RowRange){row * count / metric->row_count, (row + 1) * count / metric->row_count};
}

/* A table has a Reading for each term and bin, term by term. */
static void read_table(Query *query, Metric *metric, int64_t member, const Bins *bins,
                       Reading *table) {
    uint32_t location = (uint32_t)g_array_index(metric->locations, int64_t, member);
    for (int term = 0; term < metric->expression.term_count; term++) {
        term_read(query, &metric->terms[term], location, metric->locations->len, bins,
                  table + term * bins->grid.count);
    }
}

/* `column` is a bin's reading of the first term, and the next term's is `stride` further. */
static Reading evaluate(const Expression *expression, const Reading *column, int64_t stride) {
    if (expression->steps->len == 1) {
        return *column;
    }
    double means[EXPRESSION_MAX_TERMS];
    double known_ns = INFINITY;
    for (int term = 0; term < expression->term_count; term++) {
        means[term] = column[term * stride].mean;
        known_ns = MIN(known_ns, column[term * stride].known_ns);
    }
    double mean = expression_evaluate(expression, means);
    Reading result = {mean, mean, mean, isnan(mean) ? 0 : known_ns};
    /* The extremes of several terms need not fall at one time, so they say nothing together. */
    if (expression->term_uses == 1 && !isnan(mean)) {
        double at_min = expression_evaluate(expression, &column->min);
        double at_max = expression_evaluate(expression, &column->max);
        result.min = fmin(mean, fmin(at_min, at_max));
        result.max = fmax(mean, fmax(at_min, at_max));
    }
    return result;
}

/* A location that lacks one term in a bin adds none there, or it would skew a ratio. */
static void tally_terms(const Metric *metric, const Reading *column, int64_t stride,
                        Tally *tallies) {
    int64_t end = metric->expression.term_count * stride;
    for (int64_t cell = 0; cell < end && !metric->are_terms_apart; cell += stride) {
        if (isnan(column[cell].mean)) {
            return;
        }
    }
    for (int64_t cell = 0; cell < end; cell += stride) {
        if (!isnan(column[cell].mean)) {
            tally_add(&tallies[cell], ACROSS_SUM, &column[cell]);
        }
    }
}

/* Whether the terms are summed, and not the results: a sum of ratios means nothing. */
static bool pools_terms(const Metric *metric) {
    return metric->across == ACROSS_SUM &&
           (metric->are_terms_apart || expression_is_ratio(&metric->expression));
}

static void tally_table(const Metric *metric, const Reading *table, int64_t count, Tally *tallies) {
    bool pools = pools_terms(metric);
    for (int64_t bin = 0; bin < count; bin++) {
        if (pools) {
            tally_terms(metric, &table[bin], count, &tallies[bin]);
            continue;
        }
        Reading result = evaluate(&metric->expression, &table[bin], count);
        if (!isnan(result.mean)) {
            tally_add(&tallies[bin], metric->across, &result);
        }
    }
}

/* Leaves the terms' sums in the table, or for the other ways the results, as its first term. */
static void read_together(Query *query, Metric *metric, RowRange members, const Bins *bins,
                          Reading *table) {
    int64_t count = bins->grid.count;
    int64_t cells = pools_terms(metric) ? metric->expression.term_count * count : count;
    g_autofree Tally *tallies = g_new0(Tally, cells);
    for (int64_t member = members.first; member < members.end && !query->error; member++) {
        read_table(query, metric, member, bins, table);
        tally_table(metric, table, count, tallies);
    }
    for (int64_t cell = 0; cell < cells; cell++) {
        bool has_last_ns = metric->terms[cell / count].source == SOURCE_TRANSFERS;
        Window trace = {0, query->duration_ns + has_last_ns};
        double bin_ns = (double)bin_overlap(bins, cell % count, trace);
        table[cell] = tally_result(&tallies[cell], metric->across, bin_ns);
    }
}

void metric_read_row(Query *query, Metric *metric, uint32_t row, const Bins *bins,
                     Reading *readings) {
    int64_t count = bins->grid.count;
    g_autofree Reading *table = g_new(Reading, metric->expression.term_count * count);
    if (metric->across == ACROSS_NONE) {
        read_table(query, metric, row, bins, table);
    } else {
        read_together(query, metric, members_of(metric, row), bins, table);
    }
    bool holds_terms = metric->across == ACROSS_NONE || pools_terms(metric);
    for (int64_t bin = 0; bin < count; bin++) {
        readings[bin] =
            holds_terms ? evaluate(&metric->expression, &table[bin], count) : table[bin];
    }
}

void metric_write_location(const Metric *metric, uint32_t row, Reply *reply) {
    if (metric->across == ACROSS_NONE || metric->is_grouped) {
        reply_integer(reply,
                      g_array_index(metric->locations, int64_t, members_of(metric, row).first));
    } else {
        reply_null(reply);
    }
}

char *metric_row_locations(const Metric *metric, uint32_t row) {
    RowRange members = members_of(metric, row);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_vals(ids, &g_array_index(metric->locations, int64_t, members.first),
                        (guint)(members.end - members.first));
    return location_list_format(ids);
}

void metric_write_notes(const Metric *metric, Reply *reply) {
    bool is_estimated = false;
    for (int i = 0; i < metric->expression.term_count; i++) {
        is_estimated |= metric->terms[i].is_estimated;
    }
    bool has_samples =
        metric->expression.term_uses == 1 && metric->terms[0].source == SOURCE_COUNTER;
    reply_text(reply_key(reply, "unit"), metric->unit);
    reply_text(reply_key(reply, "extremes"), has_samples ? "samples" : "means");
    reply_bool(reply_key(reply, "estimated"), is_estimated);
}
