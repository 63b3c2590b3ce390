/* The changes that the replay tries out, all in one walk. Each leaves out some of the locations'
 * time, and has a bit in the masks below. */
#pragma once

#include "ingest/analyses/causes.h"

enum {
    SCENARIO_UNCHANGED,
    SCENARIO_IDEAL, /* without the parallel overhead, so that only work and dependencies remain */
    MAX_SCENARIOS = 32,
};

/* As `replays` has it. */
typedef struct {
    const char *without;
    uint32_t location; /* or NO_ID */
    GArray *members;   /* uint32_t, in place of that location; or NULL */
} Scenario;

/* The scenarios that leave out a path's time. */
typedef struct {
    uint32_t everywhere;
    uint32_t at_causes; /* each only on the locations that have its bit */
} PathMasks;

typedef struct {
    int count;
    Scenario items[MAX_SCENARIOS];
    PathMasks *of_path;     /* by index_of_path */
    uint32_t *of_location;  /* to choose from `at_causes` */
    uint32_t of_slow_group; /* the bit of those that work far more than the rest, or 0 */
} Scenarios;

/* The causes must be traced. Their largest get a scenario each. */
Scenarios scenarios_choose(const Causes *causes);
void scenarios_clear(Scenarios *scenarios);
