/* Reads all locations, with a track for each worker. */
#pragma once

#include "ingest/record/track.h"

typedef void (*TrackJob)(void *context, Track *track, size_t job);

/* Settles the locations' ids, and runs the jobs that add their events. Call it once. */
bool tracks_run(Recording *recording, size_t jobs, TrackJob job, void *context, GError **error);
