/* Pairs sends with receives. Within a channel (sender, receiver, communicator and tag) MPI keeps
 * messages in order, so the n-th send meets the n-th receive unless some are missing. */
#pragma once

#include "ingest/record/message_ends.h"

/* A pair as its sender sees it, or an end with no partner. Sorts by location and time. */
typedef struct {
    int64_t location;
    int64_t time;
    int64_t number; /* of the end on its location */

    int64_t peer_time; /* of a pair */
    int64_t bytes;
    uint32_t peer; /* NO_ID if an unmatched end names none */
    uint32_t communicator;
    int32_t tag;
    int32_t is_send;
} Link;

/* Both shuffles hold Links, in partitions that follow the order of locations. */
typedef struct {
    Shuffle *pairs;
    Shuffle *unmatched;
    bool has_backward; /* a message arrives before it is sent */
} Matches;

/* Is called on several threads at a time. */
typedef void (*PairVisitor)(void *context, int worker, const MessageEnd *send,
                            const MessageEnd *receive);

/* Also visits each pair, and reports unmatched messages. */
Matches matches_find(Recording *recording, PairVisitor visit, void *context);

/* Visits the same pairs again, at the cost of finding them again. */
void matches_revisit(Recording *recording, PairVisitor visit, void *context);

void matches_clear(Matches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matches, matches_clear)
