/* Turns locations' steps into `states`, with their depths, exclusive times and summaries. */
#pragma once

#include "ingest/output/output.h"
#include "ingest/record/series.h"
#include "ingest/states/nested_step.h"

/* What the jobs share. */
typedef struct {
    const Recording *recording;
    const GArray *series;
    bool is_halved;     /* two jobs walk through each location, and make different layers */
    bool *has_one_path; /* by region */
    StepWatchers watchers;
    GMutex lock;
    int64_t *exclusive_ns; /* by region, over all locations */
    int64_t held_bytes;    /* by the running jobs, for their call paths */
    GCond has_memory;
} Nesting;

Nesting nesting_new(const Recording *recording, const GArray *series);
void nesting_clear(Nesting *nesting);

/* `nesting` must last until the jobs have run. They also set each location's `max_depth`. */
void nest_plan(Nesting *nesting, StepWatchers watchers, Output *output);
