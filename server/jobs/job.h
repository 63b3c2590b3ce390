/* The work on one trace from the queue: claim it, clear what a crash left, check its original,
 * ingest it, and store the outcome in its record. */
#pragma once

#include "server/jobs/ingest_child.h"
#include "server/library/library.h"

#include <stdatomic.h>

/* What all jobs share. */
typedef struct {
    const Library *library;
    char *program;
    IngestLimits limits;
    atomic_bool is_stopping; /* ends the running jobs, whose traces stay queued */
} JobRunner;

bool job_runner_is_stopping(const JobRunner *runner);

/* False if there was nothing to do, or the trace stays queued. */
bool job_run_next(const JobRunner *runner, GError **error);
