/* Reads a location's counters in step with its enters and leaves. */
#pragma once

#include "ingest/tables/series_reader.h"
#include "schema/meter.h"

/* Each costs time at every step. Queries read the rows for a location's further counters. */
enum {
    MAX_METERS = 32
};

typedef struct {
    uint32_t counter;
    SeriesReader samples;
    Meter meter;
    bool has_ended;
    int64_t interpolated_at; /* the latest step that split an increment, or -1 */
} SeriesMeter;

typedef struct {
    const Recording *recording;
    GPtrArray *series; /* those of the job, by location, and the most samples first */
    guint next_series;
    size_t count;
    SeriesMeter items[MAX_METERS];
    Count readings[MAX_METERS];
} Meters;

/* For a job whose items are locations. Gauges are left out: they have no increments. */
Meters *meters_new(const OutputJob *job);
void meters_free(Meters *meters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meters, meters_free)

/* Turns to the job's next location. */
void meters_begin(Meters *meters, uint32_t location);

/* Sets `readings`. Times never step back. */
void meters_read(Meters *meters, int64_t time, bool is_step);
