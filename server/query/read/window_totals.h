/* The exact calls, times and counts of each region or call path in a window: the totals of whole
 * tiles, and the states at the window's edges. */
#pragma once

#include "server/query/read/counter_charges.h"
#include "server/query/read/state_cursor.h"

typedef struct {
    Query *query;
    TotalsKey by;
    uint32_t key_count;
    Window window;
    RegionTotals *times; /* by key; `longest_ns` means nothing here */
    GArray *keys;        /* uint32_t: those with calls or time */
    GArray *counters;    /* CounterTotals, which the caller may add before any location */
    struct Counted *counted;
} WindowTotals;

WindowTotals window_totals_new(Query *query, TotalsKey by, uint32_t key_count, Window window);
void window_totals_clear(WindowTotals *totals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WindowTotals, window_totals_clear)

void window_totals_add_all(WindowTotals *totals, const LocationSet *locations);

/* Replaces the times by those of one location. Returns false if it has no states at all. */
bool window_totals_of_one(WindowTotals *totals, uint32_t location);

static inline bool totals_are_present(const RegionTotals *times) {
    return times->calls > 0 || times->inclusive_ns > 0;
}

/* Sorts uint32_t keys: the most exclusive time first, and then by id. */
void totals_sort_keys(GArray *keys, const RegionTotals *times);

/* Adds totals, and fails the query if they overflow. */
void totals_merge_checked(Query *query, RegionTotals *into, const RegionTotals *other);
