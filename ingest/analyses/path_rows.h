/* Writes `critical_path`, and its time by location and by region in `critical_path_blocks`.
 *
 * Order of calls: as declared here, with a round of jobs after the plan. */
#pragma once

#include "ingest/analyses/waits.h"
#include "ingest/output/output.h"
#include "ingest/states/nested_step.h"

typedef struct PathRows PathRows;

PathRows *path_rows_new(const Waits *waits, Output *output);

void path_rows_plan_walk(PathRows *rows, Output *output);

/* Collective. The watcher adds up the path's time by region. */
StepWatcher path_rows_watcher(PathRows *rows);

/* Collective, once the watcher has seen all steps. */
void path_rows_gather(PathRows *rows);

void path_rows_free(PathRows *rows);
