/* Traces each wait back to its root causes, as delay costs (Böhme and others, ACM TOPC 3(2), 2016).
 *
 * The paper goes through the waits from last to first, and hands costs back. This goes from first
 * to last, and hands causes on. The sums are the same, and each wait then knows its own causes, so
 * any window and any choice of locations can be asked for. */
#pragma once

#include "ingest/analyses/legs.h"
#include "ingest/analyses/path_facts.h"
#include "ingest/analyses/run_span.h"
#include "ingest/base/sums.h"

typedef struct {
    const Timelines *timelines;
    const Waits *waits;
    const RunSpan *span;
    const PathFacts *paths;
    Spool *
        spool; /* apart, since a file is slow to append to while the system writes much of it out */
    SpoolRun **runs;    /* by location: the causes of each of its waits but the handoffs */
    Sums costs;         /* within the span and but for overhead, by key_of_pair(location, region) */
    int64_t *worked_ns; /* by location, of those with dependencies */
} Causes;

Causes causes_new(const Timelines *timelines, const RunSpan *span);
void causes_clear(Causes *causes);

/* Walks this rank's leg, on the calling thread. */
void causes_trace(Causes *causes, const Legs *legs);

/* Collective: gives all ranks what each has traced. */
void causes_gather(Causes *causes);

/* Reads the next from one of the runs. False after the last. */
bool causes_read(SpoolReader *reader, WaitCauses *causes);
