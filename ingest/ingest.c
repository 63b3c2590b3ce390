#include "ingest/ingest.h"

#include "ingest/analyses/analyses.h"
#include "ingest/base/scratch.h"
#include "ingest/clocks/clocks.h"
#include "ingest/depend/collectives.h"
#include "ingest/depend/gpu/handoffs.h"
#include "ingest/depend/inferred.h"
#include "ingest/depend/threads/threads.h"
#include "ingest/exchange/spool_file.h"
#include "ingest/tables/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_save(const IngestJob *job, GError **error) {
    g_set_error(error, INGEST_ERROR, INGEST_ERROR_SYSTEM, "cannot write %s: %s", job->output,
                g_strerror(errno));
    return false;
}

static bool sync_file(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    bool is_synced = fsync(fd) == 0;
    return close(fd) == 0 && is_synced;
}

/* The critical path comes first, since its time is added up as the states are written. The other
 * walks through time run on one thread each, beside the jobs that write the tables, and the replay
 * needs a round of its own. Freeing the walks' spool can then keep the disk busy for a while. Some
 * states are written meanwhile, since they need the disk least. */
static void write_pages(Recording *recording, Tables *tables, Analyses *analyses, Output *output) {
    analyses_plan_path(analyses, output);
    output_run(output, STAGE_PATH);

    tables_plan_states(tables, analyses_watch_steps(analyses), output);
    output_hold_back(output);
    analyses_plan_walks(analyses, output);
    output_run(output, STAGE_WRITING);

    analyses_plan_rows(analyses, output);
    tables_plan_rest(tables, output);
    output_run(output, STAGE_CAUSES);
    analyses_end_walks(analyses);
    g_clear_pointer(&recording->walk_spool, spool_free);

    output_run_held_back(output, STAGE_REST);
    g_clear_pointer(&recording->step_spool, spool_free);
    analyses_gather(analyses);
    tables_gather(tables);
    output_end_pages(output);
}

static bool write_file(const Matches *matches, const Launches *launches, Dependencies *dependencies,
                       const char *path, GError **error) {
    Recording *recording = dependencies->recording;
    g_autoptr(Output) output = output_open(path, recording->workers, recording->spool, error);
    if (!output) {
        return false;
    }
    g_autoptr(Tables) tables = tables_new(recording, matches, output);
    g_autoptr(Analyses) analyses = analyses_new(dependencies, launches, output);
    write_pages(recording, tables, analyses, output);
    if (!ranks_is_first(recording->workers->ranks)) {
        return true;
    }
    Inserter *out = output_begin_inserts(output, error);
    if (!out) {
        return false;
    }
    tables_insert(tables, out);
    analyses_insert(analyses, out);
    return output_finish(output, error);
}

static bool build(const IngestJob *job, Workers *workers, const char *scratch, const char *path,
                  bool shares_files, GError **error) {
    g_autofree char *unpacked = g_build_filename(scratch, "input", NULL);
    scratch_remove(unpacked); /* which a first try has left */
    if (mkdir(unpacked, S_IRWXU) != 0) {
        return fail_to_save(job, error);
    }
    g_autoptr(Recording) recording = recording_new(workers, scratch);
    recording->max_locations = job->max_locations;
    g_auto(Import) import = {recording, .has_given_up_shares = !shares_files};
    workers_begin_stage(workers, STAGE_OPENING, 1);
    if (!job->source(job->source_context, unpacked, &import, error) ||
        !recording_settle(recording, error)) {
        return false;
    }
    scratch_remove(unpacked); /* makes room for the trace file */
    g_autoptr(Dependencies) dependencies = dependencies_new(recording);
    g_auto(Matches) matches = matches_find(dependencies);
    recording_drop_ends(recording);
    dependencies_add_collectives(dependencies);
    if (!recording->is_stored && !clocks_settle(dependencies, job->keep_recorded_clocks, error)) {
        return false;
    }
    dependencies_add_scans(dependencies);
    dependencies_add_inferred(dependencies);
    dependencies_add_threads(dependencies);
    g_auto(Launches) launches = launches_find(recording, &matches);
    dependencies_add_streams(dependencies, &launches);
    dependencies_add_delegates(dependencies);
    return write_file(&matches, &launches, dependencies, path, error);
}

/* Files that turn out to depend on each other are read again; see model/import_shares.h. */
static bool build_shared_or_whole(const IngestJob *job, Workers *workers, const char *scratch,
                                  const char *path, GError **error) {
    g_autoptr(GError) cause = NULL;
    if (build(job, workers, scratch, path, true, &cause)) {
        return true;
    }
    if (g_error_matches(cause, INGEST_ERROR, INGEST_ERROR_UNSHARED)) {
        return build(job, workers, scratch, path, false, error);
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static void take_draft_path(void *path, int rank, ByteReader *message) {
    if (rank == 0) {
        *(char **)path = g_strdup(message_get_text(message));
    }
}

/* Every rank can remove the draft, since any of them may be killed. */
static char *share_draft(const IngestJob *job, GError **error) {
    g_autofree char *path = NULL;
    if (ranks_is_first(job->ranks)) {
        path = g_strconcat(job->output, ".XXXXXX.part", NULL);
        int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, DEFFILEMODE);
        if (fd < 0) {
            fail_to_save(job, error);
            return NULL;
        }
        scratch_adopt_draft(path);
        close(fd);
    }
    g_autoptr(GByteArray) own = g_byte_array_new();
    message_put_text(own, path);
    ranks_exchange(job->ranks, own, take_draft_path, &path);
    scratch_adopt_draft(path);
    return g_steal_pointer(&path);
}

static bool build_and_save(const IngestJob *job, const char *scratch, GError **error) {
    g_autofree char *path = job->ranks ? share_draft(job, error) : scratch_draft_path(scratch);
    if (!path) {
        return false;
    }
    Workers workers = {
        .count = MAX(job->threads, 1),
        .ranks = job->ranks,
        .repeats_first_rank = !ranks_is_first(job->ranks),
        .keeps_output_cached = job->keeps_output_cached,
        .on_progress = job->on_progress,
        .progress_context = job->progress_context,
    };
    ranks_watch(job->ranks, &workers.failure);
    bool is_written = build_shared_or_whole(job, &workers, scratch, path, error);
    if (is_written && ranks_is_first(job->ranks) &&
        (!sync_file(path) || rename(path, job->output) != 0)) {
        is_written = fail_to_save(job, error);
    }
    ranks_watch(job->ranks, NULL);
    g_clear_error(&workers.failure.first);
    return is_written;
}

/* Each sort's buffers would else go back to the system, and be faulted in again. */
static void keep_freed_memory(int threads) {
    enum {
        LARGEST_IN_HEAP = 32 << 20, /* the most that glibc allows */
        KEPT_BY_ALL_THREADS = 128 << 20,
        LEAST_KEPT_BY_A_THREAD = 16 << 20,
    };
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, MAX(KEPT_BY_ALL_THREADS / threads, LEAST_KEPT_BY_A_THREAD));
}

bool ingest_run(const IngestJob *job, GError **error) {
    keep_freed_memory(MAX(job->threads, 1));
    /* Ranks keep their scratch files off the file system that they share. */
    g_autofree char *scratch =
        job->ranks ? scratch_create_local(error) : scratch_create(job->output, error);
    if (!scratch) {
        return false;
    }
    bool is_written = build_and_save(job, scratch, error);
    spool_files_await_closing();
    scratch_remove(scratch);
    return is_written;
}
