/* Finds the longest matching states of many locations. It visits tiles by the longest state that
 * ends in them, so it reads few, however the durations are spread. */
#pragma once

#include "server/query/read/state_search.h"

/* Calls `search->found` for matches in no set order. That may move `bar`, which starts as
 * {.id = INT64_MAX}: a state is needed only if it is longer, or as long and of a lower id. */
void longest_search(Query *query, const LocationSet *locations, StateSearch *search,
                    const State *bar);

#define ANY_PATH UINT32_MAX

typedef struct {
    uint32_t location;
    Window window; /* which it overlaps */
    int64_t region;
    uint32_t path; /* one that ends in `region`, or ANY_PATH */
} CallSearch;

/* Finds one location's longest call, and of equals the first. Returns false if it has none. */
bool longest_call_find(Query *query, CallSearch wanted, State *call);
