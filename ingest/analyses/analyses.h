/* The passes that say why a run is slow. Each owns its rows, and reads only the recording, the
 * dependencies and the results of earlier passes. analyses.c is the one list of them.
 *
 * Order of calls, once the clocks are final: as declared here, with a round of jobs after each
 * plan. Only the first rank inserts. */
#pragma once

#include "ingest/depend/gpu/launches.h"
#include "ingest/output/output.h"
#include "ingest/states/nested_step.h"

typedef struct Analyses Analyses;

/* Finds the waits, which all other passes read in place of the dependencies' runs. */
Analyses *analyses_new(Dependencies *dependencies, const Launches *launches, Output *output);
void analyses_free(Analyses *analyses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analyses, analyses_free)

void analyses_plan_path(Analyses *analyses, Output *output);

/* They must be shown all steps before analyses_gather. */
StepWatchers analyses_watch_steps(Analyses *analyses);

void analyses_plan_walks(Analyses *analyses, Output *output);
void analyses_plan_rows(Analyses *analyses, Output *output);
void analyses_end_walks(Analyses *analyses);
void analyses_gather(Analyses *analyses);
void analyses_insert(Analyses *analyses, Inserter *out);
