/* Reads a location's counters in step with its enters and leaves. */
#pragma once

#include "ingest/record/series_reader.h"
#include "schema/meter.h"

/* Each costs time at every step. Queries read the rows for a location's further counters. */
enum {
    MAX_METERS = 32
};

typedef struct {
    uint32_t counter;
    SeriesReader samples;
    Meter meter;
    Count reading;
    int64_t known_until;     /* later readings need another sample */
    int64_t interpolated_at; /* a step in the latest span in which one split an increment, or -1 */
} SeriesMeter;

typedef struct {
    const Recording *recording;
    GPtrArray *series; /* those of the job, by location, and the most samples first */
    guint next_series;
    size_t count;
    SeriesMeter items[MAX_METERS];
} Meters;

/* Gauges are left out: they have no increments. */
Meters *meters_new(const Recording *recording, const GArray *all_series, Batch locations);
void meters_free(Meters *meters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meters, meters_free)

/* Turns to the job's next location. */
void meters_begin(Meters *meters, uint32_t location);

void series_meter_catch_up(SeriesMeter *item, int64_t time);

/* Sets `reading`, and returns what was gained since the last. Times never step back. One step that
 * splits an increment is noted from `span_from` on, which is INT64_MIN if the time is no step's. */
static inline Count series_meter_advance(SeriesMeter *item, int64_t time, int64_t span_from) {
    if (time > item->known_until) {
        series_meter_catch_up(item, time);
    }
    if (item->interpolated_at < span_from && meter_interpolates(&item->meter, time)) {
        item->interpolated_at = time;
    }
    Count reading = meter_read(&item->meter, time);
    Count gained = {reading.gain - item->reading.gain, reading.known_ns - item->reading.known_ns};
    item->reading = reading;
    return gained;
}
