/* Pairs each leave with the newest open enter of its region, and spools both as steps.
 *
 * States that are still open above the one that is left become orphans. Whether an orphan overlaps
 * its caller or is never left shows only later, so both are noted beside the steps. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/record/whole_states.h"

enum {
    MAX_STACK_DEPTH = 100000
};

typedef struct {
    int64_t state; /* counted from 0 on its location */
    int64_t time;
    uint32_t region;
    uint32_t path;
    uint32_t outer_height; /* Pairing.heights[region] before this frame */
    bool outlives;         /* a whole state that was open at its entry has ended */
} Frame;

typedef struct {
    TrackContext *context;
    SpoolWriter steps;
    int64_t last_step_time;
    VECTOR(Frame) stack;
    /* A lower stack takes another frame with no checks: it has been so high before, and there are
     * no whole states. */
    size_t quick_height;
    uint32_t *heights; /* by region: its newest frame, counted from 1; 0 for none */
    size_t height_count;
    GHashTable *orphans; /* by region: a GArray of Orphans, the newest last */
    bool has_had_orphans;
    WholeStates whole;
    VECTOR(bool) is_depth_taken; /* by a stored state */
    PathCache paths;
} Pairing;

/* `pairing` must be zeros. */
void pairing_init(Pairing *pairing, TrackContext *context);
void pairing_clear(Pairing *pairing);

/* These return the state that was entered or left, or NO_STATE. */
int64_t pairing_enter(Pairing *pairing, uint32_t region);
int64_t pairing_leave(Pairing *pairing, uint32_t region);
int64_t pairing_add_whole(Pairing *pairing, uint32_t region, int64_t end);
int64_t pairing_add_stored(Pairing *pairing, const StoredState *stored);

static inline int64_t pairing_innermost(const Pairing *pairing) {
    return pairing->stack.count > 0 ? VECTOR_LAST(pairing->stack)->state : NO_STATE;
}

/* Whether the stack holds the region; any region for NO_ID. */
static inline bool pairing_is_in(const Pairing *pairing, uint32_t region) {
    return region == NO_ID ? pairing->stack.count > 0
                           : region < pairing->height_count && pairing->heights[region] > 0;
}

/* Ends a location, and is then ready for the next. */
void pairing_finish(Pairing *pairing);
