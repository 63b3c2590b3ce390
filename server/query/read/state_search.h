/* Finds a location's states by region and length. It reads only the tiles whose totals allow a
 * match, so a rare region or a long state costs little in any trace. */
#pragma once

#include "server/query/read/state_filter.h"

typedef struct StateSearch StateSearch;

struct StateSearch {
    Window window; /* which a match overlaps */
    Window starts; /* in which it starts; `found` may narrow it */
    const StateFilter *filter;
    bool is_backward;
    void (*found)(StateSearch *search, const State *state); /* must not open a StateCursor */
    void *context;
};

#define ANY_START ((Window){INT64_MIN, INT64_MAX})

/* Calls `found` for each match, in the order of their ids. Backward, it takes the later tiles
 * first. */
void state_search(Query *query, const Location *location, StateSearch *search);
