/* Spools the events of one location after another, for one worker. */
#pragma once

#include "ingest/record/recording.h"

Track *track_new(Recording *recording, int worker);
void track_free(Track *track);

/* Between these two, a reader calls track_add. */
void track_begin(Track *track, uint32_t location);
void track_end(Track *track);
