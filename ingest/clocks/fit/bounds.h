/* Boils the dependencies down to what limits the clocks: for each ordered pair of clocks, the
 * tightest dependency in each of a few stretches of the run. */
#pragma once

#include "ingest/clocks/dependencies.h"
#include "ingest/clocks/groups.h"

enum {
    PAIR_STRETCHES = 8
};

typedef struct {
    bool exists;
    double slack;   /* nanoseconds from cause to effect; negative for a violation */
    double from_at; /* where in its clock's span the cause lies, from 0 to 1 */
    double to_at;
    double most_slack; /* in a mutual pair */
} Bound;

/* In a mutual collective nobody waits once the last has arrived, so the others end about when that
 * one does. Such a pair runs from the last to arrive, and limits the clocks from both sides. */
typedef struct {
    uint32_t from;
    uint32_t to;
    bool is_mutual;
    int64_t dependencies;
    int64_t violations;
    double badness; /* grows with the number of violations, and slowly with their size */
    Bound bounds[PAIR_STRETCHES];
} ClockPair;

/* Returns a new array of ClockPairs, by the clocks as they stand. Which pairs it holds does not
 * depend on the clocks. Where many clocks all talk to each other, it holds only some. */
GArray *bounds_collect(const Dependencies *dependencies, const ClockGroups *groups);
