/* A thread that calls MPI_Test or MPI_Iprobe again and again, and does next to nothing between,
 * waits as in a blocking call. Such a loop therefore counts as one call. Longer gaps may be work
 * that overlaps the transfer, which no trace tells from a pause, so they make no loop. */
#pragma once

#include "ingest/record/calls.h"

enum {
    FEWEST_POLLS = 8,
    /* The polls take at least one in so many parts of a loop. The tracer's own work is between. */
    PARTS_OF_POLLS = 4,
    /* Gaps of up to one in so many parts of the loop so far may be interruptions. */
    PARTS_OF_A_GAP = 4,
    /* A gap of more than so many mean polls is a pause. Pauses share one such allowance, or else
     * each piece of work would lengthen the loop and so make room for the next. */
    POLLS_IN_A_PAUSE = 16,
};

/* The latest polls that came in a row. Start as {0}. */
typedef struct {
    Call call; /* from the first's entry to the last's end, with the last's state and path */
    int64_t polls;
    double in_polls; /* this and the next are ticks */
    double in_pauses;
    bool is_over;
} PollLoop;

static inline bool poll_loop_waits(const PollLoop *loop) {
    return loop->polls >= FEWEST_POLLS;
}

static inline double poll_loop_gap(const PollLoop *loop, Call poll) {
    return (double)call_ticks((Call){.entered = loop->call.left, .left = poll.entered});
}

static inline bool poll_loop_is_pause(const PollLoop *loop, double gap) {
    return gap * (double)loop->polls > POLLS_IN_A_PAUSE * loop->in_polls;
}

static inline bool poll_loop_outlasts(const PollLoop *loop, double gap) {
    double paused = poll_loop_is_pause(loop, gap) ? loop->in_pauses : 0;
    return paused + gap <= ((double)call_ticks(loop->call) - paused) / PARTS_OF_A_GAP;
}

static inline bool poll_loop_goes_on(const PollLoop *loop, Call poll) {
    double length = (double)call_ticks(loop->call);
    double gap = poll_loop_gap(loop, poll);
    double own = (double)call_ticks(poll);
    return loop->polls > 0 && !loop->is_over && poll.state == loop->call.state + UINT64_C(1) &&
           length + gap + own <= PARTS_OF_POLLS * (loop->in_polls + own) &&
           (!poll_loop_waits(loop) || poll_loop_outlasts(loop, gap));
}

/* The poll extends the loop, or else begins the next. The test that ended a loop does neither. */
static inline void poll_loop_add(PollLoop *loop, Call poll) {
    if (loop->is_over && poll.state == loop->call.state) {
        return;
    }
    if (poll_loop_goes_on(loop, poll)) {
        double gap = poll_loop_gap(loop, poll);
        loop->in_pauses += poll_loop_is_pause(loop, gap) ? gap : 0;
    } else {
        *loop = (PollLoop){.call = poll};
    }
    loop->polls++;
    loop->in_polls += (double)call_ticks(poll);
    poll.entered = loop->call.entered;
    loop->call = poll;
}

/* A test that completes a request is judged by its entry, since its record precedes its end. */
static inline Call poll_at_entry(Call test) {
    test.left = test.entered;
    return test;
}

/* Takes a test that completes a request, and need not be over. Returns since when it has waited. */
static inline int64_t poll_loop_end(PollLoop *loop, Call test) {
    if (loop->polls == 0 || loop->call.state < test.state) {
        poll_loop_add(loop, poll_at_entry(test));
    }
    loop->is_over = true;
    return poll_loop_waits(loop) ? MIN(loop->call.entered, test.entered) : test.entered;
}
