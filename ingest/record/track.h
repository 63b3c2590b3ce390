/* Spools the events of one location after another, for one worker. */
#pragma once

#include "ingest/record/recording.h"

Track *track_new(Recording *recording, int worker);
void track_free(Track *track);

/* Between these two, a job calls track_add. `location` is the file's id. */
void track_begin(Track *track, uint32_t location);
void track_end(Track *track);
