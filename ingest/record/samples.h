/* Spools a location's counter samples, in a run for each series, and reads them back. */
#pragma once

#include "ingest/record/track_context.h"

typedef struct {
    int64_t time;
    bool is_integer;
    int64_t integer; /* that of the latest integer sample */
    double real;     /* set for integers too */
} Sample;

enum {
    RECENT_SERIES = 64
};

typedef struct {
    TrackContext *context;
    GHashTable *series; /* by counter and location */
    struct OpenSeries *recent[RECENT_SERIES];
} SampleRecorder;

/* `recorder` must be zeros. */
void sample_recorder_init(SampleRecorder *recorder, TrackContext *context);
void sample_recorder_clear(SampleRecorder *recorder);

void sample_recorder_add(SampleRecorder *recorder, const SampleEvent *event);

/* Hands a location's series to the recording, and is then ready for the next. */
void sample_recorder_finish(SampleRecorder *recorder);

/* Replaces `*sample`, which starts as {0}, with the next of a SeriesPart. */
bool sample_read(SpoolReader *reader, Sample *sample);
