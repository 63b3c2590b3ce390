/* A location's time from 0 on, as turns: stretches in which one call is the innermost, or none is
 * open.
 *
 * They are read from steps, with no stack: an enter names the path that runs next, and a leave goes
 * back to the running path's parent. That doesn't hold for a tangled location, so its steps are
 * first written anew, as an enter for each turn. */
#pragma once

#include "ingest/analyses/path_facts.h"
#include "ingest/record/steps.h"

/* By a path before paths are settled. The one after the last stands for no call. */
typedef struct {
    uint32_t parent;
    uint32_t index; /* the index_of_path of its settled path */
} PathLink;

typedef struct {
    SpoolRun *untangled;   /* NULL if its own steps serve */
    int64_t first_call_ns; /* INT64_MAX if it has none */
} LocationTurns;

typedef struct {
    const Recording *recording;
    PathLink *links;
    LocationTurns *locations;
} Turns;

/* Collective. */
Turns turns_new(const Recording *recording);
void turns_clear(Turns *turns);

typedef struct {
    SpoolReader steps;
    const PathLink *links;
    Clock clock;
    int64_t last_ns; /* of its last event, at which the calls end that are never left */
} TurnReader;

/* Where a walk is. A loop works on a copy, which then stays in registers. */
typedef struct {
    int64_t end_ns; /* INT64_MAX for the time after the location's last event */
    int64_t end_ticks;
    uint32_t path;      /* an index_of_path */
    uint32_t following; /* the place in the links of the path that runs from its end on */
    const uint8_t *next;
} Turn;

TurnReader turns_open(const Turns *turns, uint32_t location);

/* The empty one before the first. */
Turn turn_at_start(const Turns *turns);

ALWAYS_INLINE void turn_pass(Turn *turn, TurnReader *reader) {
    int64_t start_ns = turn->end_ns;
    do {
        if (G_UNLIKELY(turn->next == reader->steps.bytes.end)) {
            if (!spool_read_piece(&reader->steps)) {
                turn->end_ns = start_ns < reader->last_ns ? reader->last_ns : INT64_MAX;
                turn->path = turn->end_ns < INT64_MAX ? reader->links[turn->following].index
                                                      : index_of_path(NO_ID);
                turn->next = reader->steps.bytes.end;
                return;
            }
            turn->next = reader->steps.bytes.next;
        }
        Step step = {.time = turn->end_ticks};
        turn->next = step_decode(turn->next, &step);
        PathLink link = reader->links[turn->following];
        turn->path = link.index;
        turn->following = step.is_leave ? link.parent : (uint32_t)step.subject;
        turn->end_ticks = step.time;
        turn->end_ns = clock_ns(&reader->clock, step.time);
    } while (G_UNLIKELY(turn->end_ns <= start_ns));
}

/* Goes on to the turn that holds a time, which must be below INT64_MAX. */
ALWAYS_INLINE void turn_reach(Turn *turn, TurnReader *reader, int64_t time_ns) {
    Turn reached = *turn;
    while (reached.end_ns <= time_ns) {
        turn_pass(&reached, reader);
    }
    *turn = reached;
}
