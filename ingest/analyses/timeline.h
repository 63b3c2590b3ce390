/* Walks through a location's time from 0 on, and knows its turn and its wait. Each walk holds one
 * piece of both, so all locations can be walked side by side. */
#pragma once

#include "ingest/analyses/turns.h"
#include "ingest/analyses/waits.h"

typedef struct {
    const Recording *recording;
    const Waits *waits;
    PathFacts *paths;
    Turns turns;
} Timelines;

/* Collective. */
Timelines timelines_new(const Waits *waits);
void timelines_clear(Timelines *timelines);

typedef struct {
    int64_t now_ns;
    Turn turn;      /* the one that holds `now_ns` */
    Wait wait;      /* the first that is not over; its times are INT64_MAX if there is none */
    Wait last_wait; /* the one before it, or zeros */
    TurnReader turns;
    SpoolReader waits;
} Timeline;

Timeline timeline_open(const Timelines *timelines, uint32_t location);

void timeline_clear(Timeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

void timeline_pass_wait(Timeline *timeline);

/* Goes on to a time, with no regard to what lies between. */
static inline void timeline_skip(Timeline *timeline, int64_t until_ns) {
    timeline->now_ns = MAX(timeline->now_ns, until_ns);
    if (timeline->turn.end_ns <= until_ns) {
        turn_reach(&timeline->turn, &timeline->turns, until_ns);
    }
    while (timeline->wait.end_ns <= until_ns) {
        timeline_pass_wait(timeline);
    }
}

static inline bool timeline_is_waiting(const Timeline *timeline) {
    return timeline->now_ns >= timeline->wait.start_ns;
}

/* Is told of a part of a turn, `ns` long, after which the turn has `rest_ns` left. */
typedef void (*TurnVisitor)(void *context, uint32_t path, int64_t ns, int64_t rest_ns);

/* Goes on to a later time, which must not be past the start of the next wait. The visitor is
 * inlined. */
ALWAYS_INLINE void timeline_visit(Timeline *timeline, int64_t until_ns, TurnVisitor visit,
                                  void *context) {
    Turn turn = timeline->turn;
    int64_t now_ns = timeline->now_ns;
    while (turn.end_ns <= until_ns) {
        visit(context, turn.path, turn.end_ns - now_ns, 0);
        now_ns = turn.end_ns;
        turn_pass(&turn, &timeline->turns);
    }
    if (now_ns < until_ns) {
        visit(context, turn.path, until_ns - now_ns, turn.end_ns - until_ns);
    }
    timeline->turn = turn;
    timeline->now_ns = until_ns;
}
