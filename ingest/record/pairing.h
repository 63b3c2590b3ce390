/* Pairs each leave with the newest open enter of its region, and spools both as steps.
 *
 * States that are still open above the one that is left become orphans. Whether an orphan overlaps
 * its caller or is never left shows only later, so both are noted beside the steps. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/record/track_context.h"

enum {
    MAX_STACK_DEPTH = 100000
};

typedef struct {
    int64_t state; /* counted from 0 on its location */
    int64_t time;
    uint32_t region;
    uint32_t path;
    uint32_t outer_height; /* Pairing.heights[region] before this frame */
} Frame;

typedef struct {
    TrackContext *context;
    SpoolWriter steps;
    int64_t last_step_time;
    VECTOR(Frame) stack;
    uint32_t *heights; /* by region: its newest frame, counted from 1; 0 for none */
    size_t height_count;
    GHashTable *orphans; /* by region: a GArray of Orphans, the newest last */
    PathCache paths;
} Pairing;

/* `pairing` must be zeros. */
void pairing_init(Pairing *pairing, TrackContext *context);
void pairing_clear(Pairing *pairing);

void pairing_enter(Pairing *pairing, uint32_t region);
void pairing_leave(Pairing *pairing, uint32_t region);

/* Ends a location, and is then ready for the next. */
void pairing_finish(Pairing *pairing);
