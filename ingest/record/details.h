/* Spools what has text of its own: activities, and the attributes of states. */
#pragma once

#include "ingest/record/track_context.h"

/* The JSON text follows it, and ends with a zero. */
typedef struct {
    int64_t location;
    int64_t state; /* counted from 0 on its location */
    int64_t event; /* orders the parts of one state's attributes */
    int64_t tail_words;
} StateAttributes;

#define STATE_ATTRIBUTES_SHAPE RECORD_SHAPE_OF(StateAttributes, tail_words, true)

/* `state` may be NO_STATE. */
void details_add_attributes(const TrackContext *context, int64_t state, const char *attributes);

/* `start` replaces the event's own. */
void details_add_activity(TrackContext *context, SpoolWriter *writer, const Event *event,
                          int64_t start);

/* Reads the next of a location's activities. The peer is an id in the file, and the text lasts
 * until the next call. */
bool details_read_activity(SpoolReader *reader, Event *event);
