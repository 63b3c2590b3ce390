/* Spools the events of one location after another, for one worker. */
#pragma once

#include "ingest/record/recording.h"

typedef void (*TrackJob)(void *context, Track *track, size_t job);

/* Settles the locations' ids, and runs the jobs that add their events. Call it once. */
bool tracks_run(Recording *recording, size_t jobs, TrackJob job, void *context, GError **error);

/* Between these two, a job calls track_add. `location` is the file's id. */
void track_begin(Track *track, uint32_t location);
void track_end(Track *track);
