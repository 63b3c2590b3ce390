#include "server/jobs/job.h"

#include "server/base/log.h"
#include "server/base/metrics.h"
#include "server/base/stop.h"
#include "server/jobs/prebuilt.h"
#include "server/library/queue.h"
#include "server/query/query.h"
#include "server/upkeep/sweep.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_ATTEMPTS = 5
};

typedef struct {
    const JobRunner *runner;
    const Claim *claim;
    char *folder;
    Seal original_seal;
    Seal file_seal;
} Job;

/* The signal comes first, and already cuts the reading of a file short. */
bool job_runner_is_stopping(const JobRunner *runner) {
    return runner->is_stopping || !stop_check(NULL);
}

static bool watch_ingest(void *context, const Progress *progress) {
    const Job *job = context;
    claim_write_progress(job->claim, progress);
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_autoptr(Record) record = record_load(job->folder, &error);
    return !job_runner_is_stopping(job->runner) && !record_is_missing(error);
}

/* A child that a trace has taken over could leave a link to a file that it may not read itself. */
static bool check_plain_file(const char *path, GError **error) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        return true;
    }
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "the ingest left no trace file");
    return false;
}

/* Moves the file into the record's next generation, and returns its description. */
static json_t *keep_file(Job *job, const Record *record, const char *made, GError **error) {
    g_autofree char *generation =
        library_generation_folder(job->runner->library, record->key, record->generation + 1);
    g_autofree char *kept = g_build_filename(generation, TRACE_FILE_NAME, NULL);
    if (mkdir(generation, PRIVATE_FOLDER_MODE) != 0 || rename(made, kept) != 0) {
        files_fail(error, "store the trace file");
        return NULL;
    }
    bool is_kept = check_plain_file(kept, error) && files_sync(generation, error) &&
                   files_sync(job->folder, error) && seal_make(kept, &job->file_seal, error);
    return is_kept ? query_describe(kept, error) : NULL;
}

/* Makes the record's next generation, and returns its description. */
static json_t *ingest(Job *job, const Record *record, GError **error) {
    /* The name is new each time, in case a dead server's child has not quite ended. */
    g_autofree char *work_name = g_strdup_printf("work-%08x", g_random_int());
    g_autofree char *work = g_build_filename(job->folder, work_name, NULL);
    if (mkdir(work, PRIVATE_FOLDER_MODE) != 0) {
        files_fail(error, "create a work folder");
        return NULL;
    }
    g_autofree char *output = g_build_filename(work_name, TRACE_FILE_NAME, NULL);
    const IngestCall call = {.program = job->runner->program,
                             .limits = job->runner->limits,
                             .folder = job->folder,
                             .input = ORIGINAL_NAME,
                             .output = output,
                             .options = record_pending_options(record),
                             .watch = watch_ingest,
                             .context = job};
    bool is_prebuilt = prebuilt_is_original(job->runner->library, record);
    if (!(is_prebuilt ? prebuilt_copy(&call, error) : ingest_child_run(&call, error))) {
        return NULL;
    }
    g_autofree char *made = g_build_filename(job->folder, output, NULL);
    return keep_file(job, record, made, error);
}

/* Readers salvage what they can, so a damaged original might else give other figures unnoticed. */
static bool check_original(Job *job, const Record *record, GError **error) {
    g_autofree char *path = library_original_path(job->runner->library, record->key);
    g_autoptr(GError) failure = NULL;
    if (!seal_make(path, &job->original_seal, &failure)) {
        if (!stop_check(error)) {
            return false;
        }
        log_line("%s", failure->message); /* it has a path, which is not for users */
        g_set_error(error, G_FILE_ERROR, failure->code, "the original is missing or unreadable");
        return false;
    }
    const Seal *known = &record->original_seal;
    if (job->original_seal.bytes != record->size_bytes ||
        (known->bytes > 0 && !seal_has_same_content(known, &job->original_seal))) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO,
                    "the original has changed on the server's disk since it was uploaded");
        return false;
    }
    return true;
}

/* Gives up on a trace that may be what ends each server that takes it. */
static json_t *attempt_ingest(Job *job, const Record *record, GError **error) {
    int attempts = claim_read_attempts(job->claim);
    if (attempts >= MAX_ATTEMPTS) {
        claim_write_attempts(job->claim, 0);
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                    "the server went down during each of %d attempts at this ingest", attempts);
        return NULL;
    }
    claim_write_attempts(job->claim, attempts + 1);
    json_t *description = check_original(job, record, error) ? ingest(job, record, error) : NULL;
    claim_write_attempts(job->claim, 0);
    return description;
}

/* Writes the outcome, a description or a cause, into the record as it is by now. */
static bool store_outcome(const Job *job, json_t *description, const GError *cause,
                          GError **error) {
    const Library *library = job->runner->library;
    g_auto(Lock) lock = library_lock(library, job->claim->key, error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, job->claim->key, error) : NULL;
    if (!record) {
        return false;
    }
    if (description) {
        record_add_generation(record, description);
        record->original_seal = job->original_seal;
        record->file_seal = job->file_seal;
    } else {
        record_fail_ingest(record, cause->message);
    }
    if (!library_write(library, record, error)) {
        return false;
    }
    metrics_count_ingest(description != NULL);
    log_line("trace %s (%s): %s", record->key, record->name,
             description ? "ready" : cause->message);
    return true;
}

/* False with no error if the server is stopping. */
static bool ingest_and_store(Job *job, const Record *record, GError **error) {
    g_autoptr(GError) cause = NULL;
    json_auto_t *description = attempt_ingest(job, record, &cause);
    if (!description) {
        sweep_trace(job->runner->library, record->key); /* on a full disk, makes room to say so */
        if (job_runner_is_stopping(job->runner)) {
            return false;
        }
    }
    g_autoptr(GError) failure = NULL;
    if (store_outcome(job, description, cause, &failure) || record_is_missing(failure)) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* Whether the trace may leave the queue. It stays if its record is only out of reach for now. */
static bool ingest_if_queued(Job *job, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(Record) record = record_load(job->folder, &failure);
    if (record) {
        return !record_pending_options(record) || ingest_and_store(job, record, error);
    }
    bool may_pass = g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_MFILE) ||
                    g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NFILE) ||
                    g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOMEM);
    if (may_pass) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return !may_pass;
}

/* A re-ingest that was asked for since the outcome was stored relies on this place in the queue. */
static void finish_unless_wanted_again(const Job *job) {
    g_auto(Lock) lock = library_lock(job->runner->library, job->claim->key, NULL);
    g_autoptr(Record) record = lock >= 0 ? record_load(job->folder, NULL) : NULL;
    if (!record || !record_pending_options(record)) {
        claim_finish(job->claim);
    }
}

bool job_run_next(const JobRunner *runner, GError **error) {
    g_autoptr(Claim) claim = queue_claim_next(runner->library, error);
    if (!claim) {
        return false;
    }
    g_autofree char *folder = library_trace_folder(runner->library, claim->key);
    Job job = {.runner = runner, .claim = claim, .folder = folder};
    sweep_trace(runner->library, claim->key);
    bool is_done = ingest_if_queued(&job, error);
    sweep_trace(runner->library, claim->key);
    if (is_done) {
        finish_unless_wanted_again(&job);
    }
    return is_done;
}
