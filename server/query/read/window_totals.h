/* The exact calls and times of each region in a window: the totals of whole tiles, and the states
 * at the window's edges. */
#pragma once

#include "schema/tiles.h"
#include "server/query/read/state_cursor.h"

/* Returns a new array, indexed by region, summed over the locations. */
RegionTotals *window_totals_read(Query *query, const LocationSet *locations, Window window);
