/* Writes `longest_calls`, by which a line of the costs finds its worst instance. That is the call
 * with the most time of its own, which the longest call need not be: it may be all wait.
 *
 * It is shown each location's turns while they are found, which saves a walk through the steps. */
#pragma once

#include "ingest/analyses/waits.h"
#include "ingest/output/output.h"
#include "ingest/record/open_calls.h"

typedef struct LongestCalls LongestCalls;

LongestCalls *longest_calls_new(const Waits *waits, Output *output);
void longest_calls_free(LongestCalls *calls);

/* A region within one block of states. */
typedef struct {
    int64_t total_ns;
    int64_t own_ns;
    int64_t state;
} Leader;

/* One worker's search through one location. */
typedef struct {
    LongestCalls *calls;
    uint32_t location;
    SpoolReader waits;
    Wait wait;          /* the first that is not over */
    int64_t from_ns;    /* of the block */
    int64_t next_block; /* the state with which the next one begins */
    Leader *leaders;    /* by region */
    GArray *regions;    /* uint32_t: those with time */
} LongestSearch;

LongestSearch *longest_search_begin(LongestCalls *calls, int worker, uint32_t location);
void longest_search_end(LongestSearch *search);

void longest_search_end_block(LongestSearch *search, int64_t states, int64_t to_ns);
int64_t longest_search_pass_waits(LongestSearch *search, int64_t from_ns, int64_t to_ns);

/* Takes a turn of the innermost call, whose region is `region`; NO_ID if there is none. */
ALWAYS_INLINE void longest_search_add(LongestSearch *search, const OpenCalls *open, uint32_t region,
                                      int64_t from_ns, int64_t to_ns) {
    if (G_UNLIKELY(open->next_state >= search->next_block)) {
        longest_search_end_block(search, open->next_state, from_ns);
    }
    int64_t own_ns = to_ns - from_ns;
    if (to_ns > search->wait.start_ns) {
        own_ns -= longest_search_pass_waits(search, from_ns, to_ns);
        if (own_ns == 0) {
            return;
        }
    }
    if (G_UNLIKELY(region == NO_ID)) {
        return;
    }
    OpenCall *call = open->top;
    Leader *leader = &search->leaders[region];
    if (G_UNLIKELY(leader->total_ns == 0)) {
        g_array_append_vals(search->regions, &(uint32_t){region}, 1);
    }
    leader->total_ns += own_ns;
    call->tally += own_ns;
    if (call->tally > leader->own_ns) {
        leader->own_ns = call->tally;
        leader->state = call->state;
    }
}
