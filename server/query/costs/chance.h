/* How far the totals of equal workers differ by chance. Two peers that make the same calls are
 * cut into slices at the same calls, and their difference varies from slice to slice. That leaves
 * out what both share, such as a long first step, and what one of them always has. Cuts at the same
 * times would take the lag of a pipeline for noise. */
#pragma once

#include "server/query/costs/peers.h"

/* Standard deviations of one peer's total. They are 0 where there are no two such peers. */
typedef struct {
    int64_t of_region_ns;
    int64_t of_work_ns; /* in all regions */
} Chance;

/* Over the whole run, among the threads that run a region: the location's siblings or, for a whole
 * process or where fewer than two of them do, the others. */
Chance chance_among_peers(Ledger *ledger, uint32_t location, bool is_process, uint32_t region);
