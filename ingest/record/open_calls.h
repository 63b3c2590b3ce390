/* The calls that are open on a location, as its steps are taken. It ends them as states/nester.c
 * does, so it sees the same exclusive times. Times are ticks. */
#pragma once

#include "ingest/record/recording.h"
#include "ingest/record/steps.h"

typedef struct {
    int64_t state;  /* counted from 0 on its location */
    int64_t parent; /* the state that was innermost at its entry, or -1 */
    int64_t entered;
    uint32_t path;  /* before paths are settled */
    bool has_ended; /* below a call that outlives it; the top one is always open */
} OpenCall;

/* The calls lie above `ground`, in order of entry. Functions that are not inlined take and return
 * it by value, so that a walk can keep it in registers. */
typedef struct {
    OpenCall *ground;
    OpenCall *top;
    OpenCall *highest; /* that there is room for, with one more above it */
    int64_t next_state;
    size_t ended_count;
    const Bitset *unfinished;
} OpenCalls;

OpenCalls open_calls_new(const RecordedLocation *location);

static inline void open_calls_clear(OpenCalls *calls) {
    g_free(calls->ground);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpenCalls, open_calls_clear)

/* With those that have ended below another. */
static inline size_t open_calls_count(const OpenCalls *calls) {
    return (size_t)(calls->top - calls->ground);
}

/* The innermost call, or NULL. It lasts until the next step. */
static inline OpenCall *open_calls_top(const OpenCalls *calls) {
    return G_LIKELY(calls->top > calls->ground) ? calls->top : NULL;
}

/* These two are for the next two. */
OpenCalls open_calls_grow(OpenCalls calls);
OpenCalls open_calls_leave_slowly(OpenCalls calls, int64_t state);

/* Both return the step's call, which lasts until the next step. */
ALWAYS_INLINE const OpenCall *open_calls_enter(OpenCalls *calls, Step step) {
    if (G_UNLIKELY(calls->top == calls->highest)) {
        *calls = open_calls_grow(*calls);
    }
    /* A stored state has its depth in the high half, and its own leave. */
    int64_t parent = G_LIKELY(key_high(step.subject) == 0) ? calls->top->state : -1;
    *++calls->top =
        (OpenCall){calls->next_state++, parent, step.time, key_low(step.subject), false};
    return calls->top;
}

/* A call that is never left ends with its caller, or else stays open after the last step. */
ALWAYS_INLINE const OpenCall *open_calls_leave(OpenCalls *calls, Step step) {
    int64_t state = calls->next_state - 1 - (int64_t)step.subject;
    if (G_LIKELY(calls->top->state == state && calls->ended_count == 0)) {
        calls->top--;
    } else {
        *calls = open_calls_leave_slowly(*calls, state);
    }
    return calls->top + 1;
}

ALWAYS_INLINE const OpenCall *open_calls_take(OpenCalls *calls, Step step) {
    return step.is_leave ? open_calls_leave(calls, step) : open_calls_enter(calls, step);
}

/* The call of a dependency that waits in this one from `entered` to `left`. `call` may be NULL. */
static inline Call call_within(const OpenCall *call, int64_t entered, int64_t left) {
    bool has_state = call && call->path < NO_CALL_PATH;
    return (Call){entered, left, .is_known = true, .state = has_state ? (uint64_t)call->state : 0,
                  .path = has_state ? call->path : NO_CALL_PATH};
}
