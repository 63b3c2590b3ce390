/* Numbers a location's collectives within their communicators, and spools them.
 *
 * MPI pairs them in the order of their starts, but each is known only at its end. So those that
 * end while a non-blocking one is open are held back, and numbered together. */
#pragma once

#include "ingest/record/track_context.h"

typedef struct {
    TrackContext *context;
    SpoolWriter writer;
    GHashTable *counts; /* by communicator */
    GArray *held;       /* of RecordedCollective, in the order of their ends */
    GPtrArray *by_start;
} CollectiveRecorder;

void collective_recorder_init(CollectiveRecorder *recorder, TrackContext *context);
void collective_recorder_clear(CollectiveRecorder *recorder);

/* Adds one that ends now. `start` is on the track's clock. */
void collective_recorder_add(CollectiveRecorder *recorder, const CollectiveEvent *event,
                             int64_t start);

/* Ends the location. */
void collective_recorder_finish(CollectiveRecorder *recorder);
