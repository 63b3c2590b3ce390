#include "server/jobs/workers.h"

#include "server/base/log.h"
#include "server/jobs/job.h"

enum {
    /* One ingest uses every core. The second keeps a small trace from waiting for a huge one. */
    WORKER_COUNT = 2,
    QUEUE_POLL_SECONDS = 1,
    RETRY_SECONDS = 10,
};

struct Workers {
    JobRunner runner;
    GThread *threads[WORKER_COUNT];
    GAsyncQueue *wake_ups;
};

static void *work(void *context) {
    Workers *workers = context;
    while (!job_runner_is_stopping(&workers->runner)) {
        g_autoptr(GError) error = NULL;
        if (job_run_next(&workers->runner, &error)) {
            continue;
        }
        if (error) {
            log_line("%s; trying again in %d seconds", error->message, RETRY_SECONDS);
        }
        guint64 seconds = error ? RETRY_SECONDS : QUEUE_POLL_SECONDS;
        g_async_queue_timeout_pop(workers->wake_ups, seconds * G_USEC_PER_SEC);
    }
    return NULL;
}

Workers *workers_start(const Library *library, IngestLimits limits, GError **error) {
    char *program = ingest_child_find_program(error);
    if (!program) {
        return NULL;
    }
    if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE)) {
        log_line("%s is missing, so every upload will fail", program);
    }
    ingest_child_warn_if_unconfined();
    Workers *workers = g_new0(Workers, 1);
    workers->runner.limits = limits;
    workers->runner.library = library;
    workers->runner.program = program;
    workers->wake_ups = g_async_queue_new();
    for (int i = 0; i < WORKER_COUNT; i++) {
        workers->threads[i] = g_thread_new("ingest", work, workers);
    }
    return workers;
}

void workers_wake(Workers *workers) {
    g_async_queue_push(workers->wake_ups, workers);
}

void workers_stop(Workers *workers) {
    workers->runner.is_stopping = true;
    for (int i = 0; i < WORKER_COUNT; i++) {
        workers_wake(workers);
    }
    for (int i = 0; i < WORKER_COUNT; i++) {
        g_thread_join(workers->threads[i]);
    }
    g_async_queue_unref(workers->wake_ups);
    g_free(workers->runner.program);
    g_free(workers);
}
