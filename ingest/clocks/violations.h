/* Counts the effects that come before their causes, by the clocks as they stand. */
#pragma once

#include "ingest/clocks/constraints/orderings.h"

#include <stdatomic.h>

typedef struct {
    FindingTally found[CAUSALITY_KINDS];
} Violations;

/* `is_torn`, if not NULL, is set for each process that has a violation among its own locations,
 * at the index of its first location. */
Violations violations_count(const Dependencies *dependencies, atomic_bool *is_torn);

static inline bool violations_exist(const Violations *violations) {
    return violations->found[CAUSALITY_MESSAGES].count > 0 ||
           violations->found[CAUSALITY_COLLECTIVES].count > 0;
}
