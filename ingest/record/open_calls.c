#include "ingest/record/open_calls.h"

enum {
    SPARE_CALLS = 2 /* the ground, and the place above the highest */
};

OpenCalls open_calls_new(const RecordedLocation *location) {
    OpenCall *ground = g_new(OpenCall, SPARE_CALLS);
    *ground = (OpenCall){.state = -1};
    return (OpenCalls){ground, ground, ground, .unfinished = &location->unfinished};
}

OpenCalls open_calls_grow(OpenCalls calls) {
    size_t count = open_calls_count(&calls);
    size_t room = 2 * count + 1;
    calls.ground = g_renew(OpenCall, calls.ground, room + SPARE_CALLS);
    calls.top = calls.ground + count;
    calls.highest = calls.ground + room;
    return calls;
}

static int compare_states(const void *state, const void *call) {
    return order_of(*(const int64_t *)state, ((const OpenCall *)call)->state);
}

/* Ends a call, and with it the unfinished ones that it called. */
static void end_from(OpenCalls *calls, OpenCall *call) {
    int64_t caller = call->state;
    call->has_ended = true;
    calls->ended_count++;
    for (OpenCall *above = call + 1; above <= calls->top; above++) {
        if (above->has_ended) {
            continue;
        }
        if (above->parent != caller || !bitset_has(calls->unfinished, (uint64_t)above->state)) {
            return;
        }
        caller = above->state;
        above->has_ended = true;
        calls->ended_count++;
    }
}

static void drop_ended(OpenCalls *calls) {
    for (; calls->top->has_ended; calls->top--) {
        calls->ended_count--;
    }
    if (calls->ended_count <= open_calls_count(calls) / 2) {
        return;
    }
    OpenCall *kept = calls->ground;
    for (const OpenCall *call = calls->ground + 1; call <= calls->top; call++) {
        if (!call->has_ended) {
            *++kept = *call;
        }
    }
    calls->top = kept;
    calls->ended_count = 0;
}

OpenCalls open_calls_leave_slowly(OpenCalls calls, int64_t state) {
    OpenCall *found =
        bsearch(&state, calls.ground + 1, open_calls_count(&calls), sizeof *found, compare_states);
    OpenCall left = *found;
    end_from(&calls, found);
    drop_ended(&calls);
    calls.top[1] = left;
    return calls;
}
