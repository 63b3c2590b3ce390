/* How much more time a thread spends in some regions than its peers. A peer is a thread that runs
 * the region too, so workers are not compared with their master. The peers count with their
 * median, which a second slow one does not move. Those of the slow group count only where no others
 * do. */
#pragma once

#include "server/query/costs/peers.h"
#include "server/query/costs/slow_group.h"

typedef struct {
    int64_t ns;     /* over all the regions */
    TimeOf most;    /* the region with the largest part, or the first; NO_ID if it can't be told */
    int64_t net_ns; /* in all regions together, where it may also spend less; 0 if it is none */
    int64_t scatter_ns; /* the median of how far the peers are from their median there */
    bool runs_alone;    /* no peer runs that region */
} Excess;

typedef struct {
    Excess over_siblings; /* the threads of its process; for a region that none runs, as the next */
    Excess over_others;   /* the same thread of other processes */
} Comparison;

/* The region count stands for the time outside any state. */
Comparison compare_with_peers(Ledger *ledger, const SlowGroup *group, uint32_t location,
                              const uint32_t *regions, size_t count);
