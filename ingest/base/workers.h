/* Runs the jobs of one stage on several threads, and tells a listener how far the ingest is. */
#pragma once

#include "ingest/base/failure.h"

#include <stdint.h>

/* Told the stage's name and the finished part of the whole ingest, by one thread at a time. */
typedef void (*ProgressListener)(void *context, const char *stage, double fraction);

typedef enum {
    STAGE_OPENING,
    STAGE_READING,
    STAGE_MATCHING,
    STAGE_CLOCKS,
    STAGE_WAITS,
    STAGE_PATH,
    STAGE_WRITING,
    STAGE_CAUSES,
    STAGE_REST,
    STAGE_SAVING,
    STAGE_COUNT,
} Stage;

/* Start with `count` and the listener set, and the rest zero. */
typedef struct {
    int count;
    struct Ranks *ranks; /* that share the ingest, or NULL; see exchange/ranks.h */
    /* On the other ranks, outside shared jobs: what is counted now, the first rank counts too. */
    bool repeats_first_rank;
    bool keeps_output_cached;
    Failure failure;
    ProgressListener on_progress;
    void *progress_context;

    GMutex progress_lock;
    Stage stage;
    int64_t stage_work;
    int64_t stage_done;
    double told; /* the last fraction that the listener heard */
} Workers;

/* `worker` is below Workers.count, and no two jobs with the same one run at once. */
typedef void (*JobFunction)(void *context, int worker, size_t job);

/* Starts jobs in order, until all are done or one has noted a failure. Each rank runs them all;
 * exchange/jobs.h shares them out. */
void workers_run(Workers *workers, size_t jobs, JobFunction function, void *context);

/* `work` is in any unit, of which workers_advance reports the finished amounts. */
void workers_begin_stage(Workers *workers, Stage stage, int64_t work);
void workers_advance(Workers *workers, int64_t work);

/* Neighbouring items that make one job. */
typedef struct {
    size_t first;
    size_t end;
} Batch;

/* Groups items so that each Batch is worth its set-up and fills whole pages. The grouping does
 * not depend on the number of workers, so neither do the ids that are derived from it. */
GArray *batches_new(size_t items, int64_t (*rows_of)(const void *context, size_t item),
                    const void *context);
