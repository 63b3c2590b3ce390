/* A counter's value or rate over time: its extremes and mean in each bucket, for each location. */
#include "server/query/answers/answers.h"
#include "server/query/parameters.h"
#include "server/query/read/counter_reader.h"

enum {
    DEFAULT_BUCKETS = 1000,
    MAX_BUCKETS = 8192,
    MAX_POINTS = 1024 * 1024,
};

typedef enum {
    VIEW_VALUE,
    VIEW_RATE
} View;
static const char *const VIEWS[] = {"value", "rate", NULL};

typedef enum {
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_MEAN,
    STATISTIC_COUNT
} Statistic;

static double statistic_of(const CurveBucket *bucket, View view, Statistic statistic) {
    const CurveStats *stats = view == VIEW_RATE ? &bucket->rate : &bucket->value;
    if (statistic == STATISTIC_MEAN) {
        return curve_stats_mean(stats);
    }
    /* The extremes of an empty bucket are infinite, and so are written as null. */
    return statistic == STATISTIC_MIN ? stats->min : stats->max;
}

typedef struct {
    Grid grid;
    View view;
    uint32_t location;
    CurveBucket *buckets;
} Plot;

static void write_json_plot(Reply *reply, const Plot *plot) {
    static const char *const KEYS[STATISTIC_COUNT] = {"min", "max", "mean"};
    reply_begin_object(reply);
    reply_integer(reply_key(reply, "location"), plot->location);
    for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        reply_begin_array(reply, KEYS[statistic]);
        for (int64_t i = 0; i < plot->grid.count; i++) {
            reply_real(reply, statistic_of(&plot->buckets[i], plot->view, statistic));
        }
        reply_end_array(reply);
    }
    reply_end_object(reply);
}

static const char *const CSV_COLUMNS[] = {"location", "start_ns", "min", "max", "mean", NULL};

static void write_csv_plot(Reply *reply, const Plot *plot) {
    for (int64_t i = 0; i < plot->grid.count; i++) {
        reply_integer(reply, plot->location);
        reply_integer(reply, grid_time(&plot->grid, i));
        for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
            reply_real(reply, statistic_of(&plot->buckets[i], plot->view, statistic));
        }
    }
}

static GArray *find_series(Query *query, const Counter *counter, int64_t width) {
    g_auto(LocationSet) locations = parameter_locations(query);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Series));
    for (uint32_t i = 0; i < locations.count; i++) {
        Series series;
        if (series_find(query, counter, locations.ids[i], &series)) {
            g_array_append_val(found, series);
        }
    }
    if (found->len * width > MAX_POINTS) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "%u series of %d buckets are more than the limit of %d buckets in all: ask for "
                   "fewer locations, as in locations=0-63, or fewer buckets",
                   found->len, (int)width, MAX_POINTS);
    }
    return found;
}

static void write_unit(Reply *reply, const Counter *counter, View view) {
    g_autofree char *rate_unit = g_strconcat(*counter->unit ? counter->unit : "1", "/s", NULL);
    reply_text(reply_key(reply, "unit"), view == VIEW_RATE ? rate_unit : counter->unit);
}

void answer_series(Query *query) {
    Window window = parameter_window(query);
    int64_t width =
        parameter_integer(query, "buckets", (IntegerRule){1, MAX_BUCKETS, DEFAULT_BUCKETS});
    View view = (View)parameter_choice(query, "view", VIEWS);
    if (!parameter_require(query, "counter", "the name of one of /counters")) {
        return;
    }
    g_auto(Counter) counter = counter_find(query, parameter_text(query, "counter"));
    g_autoptr(GArray) found = find_series(query, &counter, width);
    if (query->error) {
        return;
    }

    Reply *reply = &query->reply;
    reply->digits = (int)parameter_integer(query, "digits", (IntegerRule){1, NUMBER_MAX_DIGITS, 0});
    Grid grid = grid_cover(window, width);
    g_autofree CurveBucket *buckets = g_new(CurveBucket, grid.count);
    grid_write(&grid, reply);
    write_unit(reply, &counter, view);
    reply_begin_list(reply, "series", CSV_COLUMNS);
    for (guint i = 0; i < found->len && !query->error; i++) {
        const Series *series = &g_array_index(found, Series, i);
        series_read(query, series, &grid, buckets);
        Plot plot = {grid, view, series->location, buckets};
        if (reply->is_csv) {
            write_csv_plot(reply, &plot);
        } else {
            write_json_plot(reply, &plot);
        }
    }
    reply_end_table(reply);
}
