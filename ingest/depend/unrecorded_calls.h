/* The blocking MPI calls that no dependency explains, as where a tracer records a call but not its
 * messages. Times are ticks.
 *
 * A location's calls are dealt out to stripes. The n-th collective call of a region is in the same
 * stripe on all locations, so each stripe can be matched by a job of its own. */
#pragma once

#include "ingest/base/sums.h"
#include "ingest/depend/dependencies.h"

typedef struct {
    Sums collectives; /* by region: the count and the time of those calls */
    CallTimes times[ROLE_COUNT];
    double span;   /* from the end of its first MPI call to the start of its last */
    double in_mpi; /* within that */
} LocationCalls;

typedef struct {
    const Dependencies *dependencies;
    Spool *spool;
    LocationCalls *locations;
    size_t stripes;
    SpoolRun **runs; /* by location and then stripe: Call; collectives are in order */
} UnrecordedCalls;

UnrecordedCalls unrecorded_calls_find(const Dependencies *dependencies);
/* Takes the calls out of the runs that dependencies have come to explain since they were found. */
void unrecorded_calls_drop_known(const UnrecordedCalls *calls);
void unrecorded_calls_clear(UnrecordedCalls *calls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UnrecordedCalls, unrecorded_calls_clear)

/* How many of a region's first `count` collective calls are in a stripe. */
int64_t unrecorded_calls_in_stripe(const UnrecordedCalls *calls, int64_t count, size_t stripe);

static inline SpoolReader unrecorded_calls_open(const UnrecordedCalls *calls, uint32_t location,
                                                size_t stripe) {
    return (SpoolReader){.spool = calls->spool,
                         .run = calls->runs[location * calls->stripes + stripe]};
}
