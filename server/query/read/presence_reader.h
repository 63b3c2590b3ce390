/* Measures the time that a location spends in a region or a category, in bins. */
#pragma once

#include "server/query/read/bins.h"
#include "server/query/read/state_cursor.h"

typedef struct {
    /* A region counts while any state of it is open. With ANY_REGION, the members count while one
     * of them is the open state entered last. */
    int64_t region;
    bool *is_member; /* by region */
} RegionChoice;

/* Adds nanoseconds to one sum for each bin. `location_count` locations share the request's effort.
 * Returns false if some sums are estimates, which those of a whole window never are. */
bool presence_add(Query *query, const RegionChoice *choice, const Location *location,
                  uint32_t location_count, const Bins *bins, double *sums);
