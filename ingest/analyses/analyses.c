#include "ingest/analyses/analyses.h"

#include "ingest/analyses/gpu_rows.h"
#include "ingest/analyses/longest_calls.h"
#include "ingest/analyses/path_rows.h"
#include "ingest/analyses/pattern_rows.h"
#include "ingest/analyses/replay.h"
#include "ingest/analyses/wait_rows.h"

struct Analyses {
    const Dependencies *dependencies;
    const Launches *launches;
    RunSpan span;
    Handovers handovers;
    Waits waits;
    Timelines timelines;
    Legs legs;
    Causes causes;
    RunReplay *replay;
    PathRows *path;
    GpuRows *gpu;
    LongestCalls *longest_calls;
    StepWatcher watchers[2];
};

Analyses *analyses_new(Dependencies *dependencies, const Launches *launches, Output *output) {
    const Recording *recording = dependencies->recording;
    workers_begin_stage(recording->workers, STAGE_WAITS, 1);
    Analyses *analyses = g_new0(Analyses, 1);
    analyses->dependencies = dependencies;
    analyses->launches = launches;
    analyses->span = run_span_find(recording);
    analyses->handovers = handovers_new(dependencies);
    analyses->waits = waits_find(dependencies, &analyses->handovers);
    analyses->longest_calls = longest_calls_new(&analyses->waits, output);
    analyses->timelines = timelines_new(&analyses->waits);
    analyses->legs = legs_new(&analyses->timelines, &analyses->handovers.epochs);
    analyses->causes = causes_new(&analyses->timelines, &analyses->span);
    analyses->replay = run_replay_new(&analyses->handovers, &analyses->causes, &analyses->legs);
    analyses->path = path_rows_new(&analyses->waits, output);
    analyses->gpu = gpu_rows_new(launches, &analyses->timelines);
    return analyses;
}

void analyses_free(Analyses *analyses) {
    longest_calls_free(analyses->longest_calls);
    gpu_rows_free(analyses->gpu);
    path_rows_free(analyses->path);
    run_replay_free(analyses->replay);
    causes_clear(&analyses->causes);
    legs_clear(&analyses->legs);
    timelines_clear(&analyses->timelines);
    waits_clear(&analyses->waits);
    handovers_clear(&analyses->handovers);
    run_span_clear(&analyses->span);
    g_free(analyses);
}

void analyses_plan_path(Analyses *analyses, Output *output) {
    path_rows_plan_walk(analyses->path, output);
}

StepWatchers analyses_watch_steps(Analyses *analyses) {
    analyses->watchers[0] = longest_calls_watcher(analyses->longest_calls);
    analyses->watchers[1] = path_rows_watcher(analyses->path);
    return (StepWatchers){analyses->watchers, G_N_ELEMENTS(analyses->watchers)};
}

static void trace_causes(const OutputJob *job) {
    Analyses *analyses = job->context;
    causes_trace(&analyses->causes, &analyses->legs);
}

static void replay_run(const OutputJob *job) {
    run_replay_walk(((Analyses *)job->context)->replay);
}

static int64_t rows_of_walk(const void *analyses, size_t item G_GNUC_UNUSED) {
    const Waits *waits = &((const Analyses *)analyses)->waits;
    return waits->count > 0 ? waits->recording->states : 0;
}

/* It has work even where nothing waits. */
static int64_t rows_of_replay(const void *context, size_t item G_GNUC_UNUSED) {
    const Analyses *analyses = context;
    bool has_work = shuffle_count_before(analyses->handovers.by_time, SHUFFLE_PARTITIONS) > 0;
    return has_work ? analyses->waits.recording->states : 0;
}

void analyses_plan_walks(Analyses *analyses, Output *output) {
    output_plan(output, trace_causes, analyses, 1, rows_of_walk, JOBS_ON_EVERY_RANK);
    gpu_rows_plan(analyses->gpu, output);
}

/* The replay tries out the largest causes, so it follows them. */
void analyses_plan_rows(Analyses *analyses, Output *output) {
    causes_gather(&analyses->causes);
    output_plan(output, replay_run, analyses, 1, rows_of_replay, JOBS_ON_EVERY_RANK);
    wait_rows_plan(&analyses->causes, output);
}

void analyses_end_walks(Analyses *analyses) {
    g_clear_pointer(&analyses->causes.spool, spool_free);
    run_replay_gather(analyses->replay);
}

void analyses_gather(Analyses *analyses) {
    path_rows_gather(analyses->path);
    gpu_rows_gather(analyses->gpu);
}

void analyses_insert(Analyses *analyses, Inserter *out) {
    run_span_insert(&analyses->span, out);
    wait_rows_insert(&analyses->waits, out);
    insert_wait_patterns(out, analyses->dependencies);
    run_replay_insert(analyses->replay, out);
    gpu_rows_insert(analyses->gpu, out);
}
