#include "ingest/base/workers.h"

#include <malloc.h>
#include <stdatomic.h>

enum {
    BATCH_ROWS = 1 << 16
};

static const double PROGRESS_STEP = 0.005;

/* Where each stage starts within a typical ingest's time. */
static const struct {
    const char *name;
    double start;
} STAGES[STAGE_COUNT + 1] = {
    [STAGE_OPENING] = {"opening", 0.0},
    [STAGE_READING] = {"reading", 0.05},
    [STAGE_MATCHING] = {"matching", 0.2},
    [STAGE_CLOCKS] = {"checking clocks", 0.25},
    [STAGE_WAITS] = {"finding waits", 0.3},
    [STAGE_PATH] = {"finding the critical path", 0.37},
    [STAGE_WRITING] = {"writing", 0.38},
    [STAGE_CAUSES] = {"summing up the waits", 0.76},
    [STAGE_REST] = {"writing the rest", 0.9},
    [STAGE_SAVING] = {"saving", 0.98},
    [STAGE_COUNT] = {NULL, 1.0},
};

typedef struct {
    Workers *workers;
    size_t jobs;
    JobFunction function;
    void *context;
    atomic_size_t next_job;
    atomic_int next_worker;
} JobQueue;

static gpointer work(gpointer data) {
    JobQueue *queue = data;
    int worker = atomic_fetch_add(&queue->next_worker, 1);
    while (!failure_happened(&queue->workers->failure)) {
        size_t job = atomic_fetch_add(&queue->next_job, 1);
        if (job >= queue->jobs) {
            break;
        }
        queue->function(queue->context, worker, job);
    }
    return NULL;
}

void workers_run(Workers *workers, size_t jobs, JobFunction function, void *context) {
    JobQueue queue = {.workers = workers, .jobs = jobs, .function = function, .context = context};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 1; i < MIN(jobs, (size_t)workers->count); i++) {
        /* Login nodes limit threads; those that did start take over the work. */
        GThread *thread = g_thread_try_new("ingest", work, &queue, NULL);
        if (thread) {
            g_ptr_array_add(threads, thread);
        }
    }
    work(&queue);
    for (guint i = 0; i < threads->len; i++) {
        g_thread_join(threads->pdata[i]);
    }
}

static void tell(Workers *workers, double fraction) {
    workers->told = fraction;
    if (workers->on_progress) {
        workers->on_progress(workers->progress_context, STAGES[workers->stage].name, fraction);
    }
}

void workers_begin_stage(Workers *workers, Stage stage, int64_t work) {
    malloc_trim(0); /* or each thread would keep what it needed most in any stage */
    workers->stage = stage;
    workers->stage_work = MAX(work, 1);
    workers->stage_done = 0;
    tell(workers, STAGES[stage].start);
}

void workers_advance(Workers *workers, int64_t work) {
    g_mutex_lock(&workers->progress_lock);
    workers->stage_done += work;
    double start = STAGES[workers->stage].start;
    double part = MIN((double)workers->stage_done / (double)workers->stage_work, 1);
    double fraction = start + part * (STAGES[workers->stage + 1].start - start);
    if (fraction >= workers->told + PROGRESS_STEP) {
        tell(workers, fraction);
    }
    g_mutex_unlock(&workers->progress_lock);
}

GArray *batches_new(size_t items, int64_t (*rows_of)(const void *context, size_t item),
                    const void *context) {
    GArray *batches = g_array_new(FALSE, FALSE, sizeof(Batch));
    for (size_t next = 0; next < items;) {
        Batch batch = {.first = next};
        for (int64_t rows = 0; next < items && rows < BATCH_ROWS; next++) {
            rows += rows_of(context, next);
        }
        batch.end = next;
        g_array_append_val(batches, batch);
    }
    return batches;
}
