/* A thread that calls MPI_Test or MPI_Iprobe again and again, and does next to nothing between,
 * waits as in a blocking call. Such a loop therefore counts as one call. Longer gaps may be work
 * that overlaps the transfer, which no trace tells from a pause, so they make no loop. */
#pragma once

#include "ingest/record/calls.h"

enum {
    FEWEST_POLLS = 8,
    /* The polls take at least one in so many parts of a loop. The tracer's own work is between. */
    PARTS_OF_POLLS = 4,
    /* A gap of up to one in so many parts of the loop so far may be an interruption. */
    PARTS_OF_A_GAP = 4,
};

/* The latest polls that came in a row. Start as {0}. */
typedef struct {
    Call call; /* from the first's entry to the last's end, with the last's state and path */
    int64_t polls;
    double in_polls; /* ticks */
    bool is_over;
} PollLoop;

static inline double call_ticks(Call call) {
    return (double)((uint64_t)call.left - (uint64_t)call.entered);
}

static inline bool poll_loop_waits(const PollLoop *loop) {
    return loop->polls >= FEWEST_POLLS;
}

static inline bool poll_loop_goes_on(const PollLoop *loop, Call poll) {
    double length = call_ticks(loop->call);
    double gap = call_ticks((Call){.entered = loop->call.left, .left = poll.entered});
    double own = call_ticks(poll);
    return loop->polls > 0 && !loop->is_over && poll.state == loop->call.state + UINT64_C(1) &&
           length + gap + own <= PARTS_OF_POLLS * (loop->in_polls + own) &&
           (!poll_loop_waits(loop) || gap <= length / PARTS_OF_A_GAP);
}

/* The poll extends the loop, or else begins the next. */
static inline void poll_loop_add(PollLoop *loop, Call poll) {
    if (!poll_loop_goes_on(loop, poll)) {
        *loop = (PollLoop){.call = poll};
    }
    loop->polls++;
    loop->in_polls += call_ticks(poll);
    poll.entered = loop->call.entered;
    loop->call = poll;
}

/* Takes a test that completes a request, and need not be over. Returns since when it has waited. */
static inline int64_t poll_loop_end(PollLoop *loop, Call test) {
    if (loop->polls == 0 || loop->call.state < test.state) {
        test.left = test.entered;
        poll_loop_add(loop, test);
    }
    loop->is_over = true;
    return poll_loop_waits(loop) ? MIN(loop->call.entered, test.entered) : test.entered;
}
