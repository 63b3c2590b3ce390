#include "server/base/metrics.h"

#include <stdatomic.h>

#define REQUESTS "tracedeck_http_requests_total"
#define DURATIONS "tracedeck_http_request_duration_seconds"
#define INGESTS "tracedeck_ingests_total"
#define COUNT "%" G_GUINT64_FORMAT

static const double BUCKET_SECONDS[] = {0.005, 0.025, 0.1, 0.25, 1, 5, 30, 300};

typedef struct {
    guint64 count;
    double seconds;
    guint64 buckets[G_N_ELEMENTS(BUCKET_SECONDS)]; /* cumulative */
} Series;

/* Each table has a Series for the text of its labels. */
static GMutex mutex;
static GHashTable *by_status;
static GHashTable *by_route;

static atomic_uint ready_ingests;
static atomic_uint failed_ingests;

/* Takes `labels`. */
static void observe(GHashTable **table, char *labels, double seconds) {
    if (!*table) {
        *table = g_hash_table_new(g_str_hash, g_str_equal);
    }
    Series *series = g_hash_table_lookup(*table, labels);
    if (series) {
        g_free(labels);
    } else {
        series = g_new0(Series, 1);
        g_hash_table_insert(*table, labels, series);
    }
    series->count++;
    series->seconds += seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(BUCKET_SECONDS); i++) {
        series->buckets[i] += seconds <= BUCKET_SECONDS[i];
    }
}

void metrics_count_request(const char *method, const char *route, unsigned status, double seconds) {
    g_autofree char *labels = g_strdup_printf("method=\"%s\",route=\"%s\"", method, route);
    g_mutex_lock(&mutex);
    observe(&by_status, g_strdup_printf("%s,status=\"%u\"", labels, status), seconds);
    observe(&by_route, g_steal_pointer(&labels), seconds);
    g_mutex_unlock(&mutex);
}

void metrics_count_ingest(bool has_succeeded) {
    atomic_fetch_add(has_succeeded ? &ready_ingests : &failed_ingests, 1);
}

void metrics_write_heading(GString *text, const char *name, const char *type, const char *help) {
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_count(void *key, void *value, void *text) {
    const Series *series = value;
    g_string_append_printf(text, REQUESTS "{%s} " COUNT "\n", (const char *)key, series->count);
}

static void write_histogram(void *key, void *value, void *text) {
    const char *labels = key;
    const Series *series = value;
    for (size_t i = 0; i < G_N_ELEMENTS(BUCKET_SECONDS); i++) {
        g_string_append_printf(text, DURATIONS "_bucket{%s,le=\"%g\"} " COUNT "\n", labels,
                               BUCKET_SECONDS[i], series->buckets[i]);
    }
    g_string_append_printf(text, DURATIONS "_bucket{%s,le=\"+Inf\"} " COUNT "\n", labels,
                           series->count);
    g_string_append_printf(text, DURATIONS "_sum{%s} %.6f\n", labels, series->seconds);
    g_string_append_printf(text, DURATIONS "_count{%s} " COUNT "\n", labels, series->count);
}

void metrics_write_counts(GString *text) {
    g_mutex_lock(&mutex);
    if (by_route) {
        metrics_write_heading(text, REQUESTS, "counter", "Requests that have ended.");
        g_hash_table_foreach(by_status, write_count, text);
        metrics_write_heading(text, DURATIONS, "histogram", "From headers to the reply's end.");
        g_hash_table_foreach(by_route, write_histogram, text);
    }
    g_mutex_unlock(&mutex);
    metrics_write_heading(text, INGESTS, "counter", "Ingests that this server has ended.");
    g_string_append_printf(text, INGESTS "{outcome=\"ready\"} %u\n", atomic_load(&ready_ingests));
    g_string_append_printf(text, INGESTS "{outcome=\"failed\"} %u\n", atomic_load(&failed_ingests));
}
