/* Finds messages through message_blocks.
 *
 * Matched and unmatched messages share one range of numbers: a matched one's number is its id,
 * and the unmatched follow. Results are in order of number, which is by sender and then time. */
#pragma once

#include "server/query/context.h"
#include "server/query/location_set.h"

typedef struct {
    Window window;
    const LocationSet *locations;
    /* Normally a message matches if its flight touches the window and either end is on one of the
     * locations. With this, one and the same end must be in both. */
    bool by_ends;
} MessageFilter;

/* The number of the first unmatched message. */
int64_t messages_first_unmatched(Query *query);

/* The int64_t numbers of the first `limit` matches after a number. */
GArray *messages_list(Query *query, const MessageFilter *filter, int64_t after, int64_t limit);

typedef struct {
    GArray *numbers; /* the caller frees it */
    int64_t estimated_total;
    bool is_complete; /* these are all the matches */
} MessageSample;

/* At most `limit` matches, spread evenly. The rows that it reads are bounded by the limit. */
MessageSample messages_sample(Query *query, const MessageFilter *filter, int64_t limit);
