/* A metric over time: its extremes and mean in each bucket, for each of its rows. */
#include "server/query/answers/answers.h"
#include "server/query/metrics/metric.h"

#include <inttypes.h>

enum {
    DEFAULT_BUCKETS = 1000,
    MAX_BUCKETS = 8192,
    MAX_POINTS = 1024 * 1024,
    MAX_POINTS_READ = 2 * 16384 * 1024, /* a ratio on 16,384 locations */
};

typedef enum {
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_MEAN,
    STATISTIC_COUNT
} Statistic;

static double statistic_of(const Reading *reading, Statistic statistic) {
    if (statistic == STATISTIC_MEAN) {
        return reading->mean;
    }
    return statistic == STATISTIC_MIN ? reading->min : reading->max;
}

typedef struct {
    const Metric *metric;
    uint32_t row;
    Grid grid;
    const Reading *readings;
} Plot;

static void write_json_plot(Reply *reply, const Plot *plot) {
    static const char *const KEYS[STATISTIC_COUNT] = {"min", "max", "mean"};
    reply_begin_object(reply);
    metric_write_location(plot->metric, plot->row, reply_key(reply, "location"));
    if (plot->metric->across != ACROSS_NONE) {
        g_autofree char *locations = metric_row_locations(plot->metric, plot->row);
        reply_text(reply_key(reply, "locations"), locations);
    }
    for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        reply_begin_array(reply, KEYS[statistic]);
        for (int64_t i = 0; i < plot->grid.count; i++) {
            reply_real(reply, statistic_of(&plot->readings[i], statistic));
        }
        reply_end_array(reply);
    }
    reply_end_object(reply);
}

static const char *const CSV_COLUMNS[] = {"location", "start_ns", "min", "max", "mean", NULL};

static void write_csv_plot(Reply *reply, const Plot *plot) {
    for (int64_t i = 0; i < plot->grid.count; i++) {
        metric_write_location(plot->metric, plot->row, reply);
        reply_integer(reply, grid_time(&plot->grid, i));
        for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
            reply_real(reply, statistic_of(&plot->readings[i], statistic));
        }
    }
}

static void check_size(Query *query, const Metric *metric, int64_t width) {
    if (metric->row_count * width > MAX_POINTS) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "%u series of %d buckets are more than the limit of %d buckets in all: ask for "
                   "fewer locations, as in locations=0-63, or fewer buckets, or join locations "
                   "with rows or across",
                   metric->row_count, (int)width, MAX_POINTS);
    }
    int64_t points = metric->locations->len * width * metric->expression.term_count;
    if (points > MAX_POINTS_READ) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "locations times buckets times terms is %" PRId64 ", and the limit is %d: ask "
                   "for fewer locations or fewer buckets",
                   points, MAX_POINTS_READ);
    }
}

void answer_series(Query *query) {
    Window window = parameter_window(query);
    int64_t width =
        parameter_integer(query, "buckets", (IntegerRule){1, MAX_BUCKETS, DEFAULT_BUCKETS});
    g_auto(Metric) metric = metric_from_parameters(query);
    check_size(query, &metric, width);

    Reply *reply = &query->reply;
    reply->digits = (int)parameter_integer(query, "digits", (IntegerRule){1, NUMBER_MAX_DIGITS, 0});
    Bins bins = bins_of_grid(grid_cover(window, width));
    g_autofree Reading *readings = g_new(Reading, bins.grid.count);
    grid_write(&bins.grid, reply);
    reply_begin_list(reply, "series", CSV_COLUMNS);
    for (uint32_t row = 0; row < metric.row_count && !query->error; row++) {
        metric_read_row(query, &metric, row, &bins, readings);
        Plot plot = {&metric, row, bins.grid, readings};
        if (reply->is_csv) {
            write_csv_plot(reply, &plot);
        } else {
            write_json_plot(reply, &plot);
        }
    }
    reply_end_table(reply);
    metric_write_notes(&metric, reply);
}
