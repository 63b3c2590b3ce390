/* Finds each delay: a call that is entered before a partner which it depends on. One call may have
 * many delays, of which waits.h makes its waits.
 *
 * Order of calls: delays_new; delays_add_pair for each message, while they are matched;
 * delays_settle once the clocks are final. */
#pragma once

#include "ingest/match/match.h"
#include "schema/waits.h"

/* Sorts by call, in the order in which the calls are left. */
typedef struct {
    int64_t left_ns;
    int64_t location;
    int64_t state; /* counted from 0 on its location */

    int64_t entered_ns;
    int64_t until_ns;
    uint32_t partner;
    uint32_t path : CALL_PATH_BITS; /* before paths are settled */
    uint32_t kind : CHAR_BIT;       /* a WaitKind */
} Delay;

/* How many messages, or parts in collectives, a kind of wait could be looked for in. */
typedef struct {
    int64_t checked[WAIT_KIND_COUNT];
    int64_t unchecked[WAIT_KIND_COUNT];
    int64_t arrows;    /* pairs that are no MPI messages */
    int64_t lone_ends; /* of messages, with no partner */
} Coverage;

typedef struct {
    Recording *recording;
    Spool *spool;
    Shuffle *found;       /* Delays, in partitions that follow each other in time */
    Coverage **by_worker; /* apart, so that no two share a cache line */
    Coverage coverage;    /* their sum, once settled */
    int64_t partition_ns;
} Delays;

Delays delays_new(Recording *recording);
void delays_clear(Delays *delays);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Delays, delays_clear)

/* A PairVisitor, whose context is the Delays. */
void delays_add_pair(void *context, int worker, const MessageEnd *send, const MessageEnd *receive);

/* Adds the collectives. If any clock has changed, it first goes through the messages again: that
 * spares a sound trace from keeping every pair until its clocks are known to be sound. */
void delays_settle(Delays *delays, const Matches *matches);
