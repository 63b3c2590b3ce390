/* A metric's extremes, mean and integral over exactly one window, for each of its rows. */
#include "server/query/answers/answers.h"
#include "server/query/metrics/metric.h"

#include <math.h>

void answer_statistics(Query *query) {
    static const char *const COLUMNS[] = {"location", "min",      "max", "mean",
                                          "integral", "known_ns", NULL};
    Bins bins = bins_of_window(parameter_window(query));
    g_auto(Metric) metric = metric_from_parameters(query);
    Reply *reply = &query->reply;
    reply_begin_table(reply, "statistics", COLUMNS);
    for (uint32_t row = 0; row < metric.row_count && !query->error; row++) {
        Reading reading;
        metric_read_row(query, &metric, row, &bins, &reading);
        metric_write_location(&metric, row, reply);
        reply_real(reply, reading.min);
        reply_real(reply, reading.max);
        reply_real(reply, reading.mean);
        reply_real(reply, reading_integral(&reading));
        reply_integer(reply, llround(reading.known_ns));
    }
    reply_end_table(reply);
    metric_write_notes(&metric, reply);
}
