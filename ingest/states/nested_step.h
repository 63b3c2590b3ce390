/* An enter or a leave once it is nested. The layers take these in batches, in order of time, so
 * that each runs a short loop of its own. */
#pragma once

#include "ingest/model/call_paths.h"
#include "ingest/states/tiler.h"

enum {
    STEP_IS_ENTER = -1 /* as a duration */
};

typedef struct {
    int64_t time;
    int64_t duration_ns; /* of the state that is left */
    SettledPath state;
    SettledPath running; /* the innermost state after the step, or NO_ID twice */
    uint32_t depth;
    uint32_t running_depth;
} NestedStep;

typedef struct {
    const NestedStep *first;
    const NestedStep *end;
} StepBatch;

/* Is shown each location's steps while its states are written, on any thread. `begin` returns what
 * the other two are given. */
typedef struct {
    void *context;
    void *(*begin)(void *context, uint32_t location);
    void (*add)(void *watch, StepBatch batch);
    void (*end)(void *watch);
} StepWatcher;

typedef struct {
    const StepWatcher *items;
    size_t count;
} StepWatchers;

/* Takes the first steps of `rest` that lie in one span, and moves the tiler on to that. */
static inline bool steps_take_span(StepBatch *rest, Tiler *tiler, StepBatch *span) {
    if (rest->first == rest->end) {
        return false;
    }
    tiler_advance(tiler, rest->first->time);
    *span = *rest;
    if (rest->end[-1].time >= tiler->until) {
        for (span->end = span->first; span->end->time < tiler->until; span->end++) {
        }
    }
    rest->first = span->end;
    return true;
}
