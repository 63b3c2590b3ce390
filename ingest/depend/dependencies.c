#include "ingest/depend/dependencies.h"

enum {
    COUNT_BITS = 24,
    KIND_BITS = 7,
};
G_STATIC_ASSERT(2 * MAX_LOCATIONS < 1 << COUNT_BITS);

/* Records of one size pack best, so each part has room for the head. Only the first's is set. */
typedef struct {
    Part part;
    uint32_t meeting;
    uint32_t count : COUNT_BITS;
    uint32_t kind : KIND_BITS;
    uint32_t is_loose : 1;
} StoredPart;

typedef struct {
    Dependencies *dependencies;
    DependencySource source;
    void *context;
    guint first_run;
    Coverage coverage;
} Adding;

Dependencies *dependencies_new(Recording *recording) {
    Dependencies *dependencies = g_new(Dependencies, 1);
    *dependencies = (Dependencies){
        .recording = recording,
        .spool = spool_new(recording->scratch, &recording->workers->failure),
        .runs = g_ptr_array_new_with_free_func((GDestroyNotify)spool_run_free),
    };
    dependencies->known_calls = known_calls_new(recording, dependencies->spool);
    return dependencies;
}

void dependencies_drop_runs(Dependencies *dependencies) {
    if (dependencies->spool) {
        g_ptr_array_set_size(dependencies->runs, 0);
        known_calls_clear(&dependencies->known_calls);
        g_clear_pointer(&dependencies->spool, spool_free);
    }
}

void dependencies_free(Dependencies *dependencies) {
    dependencies_drop_runs(dependencies);
    g_ptr_array_unref(dependencies->runs);
    g_free(dependencies);
}

static void add_coverage(Coverage *sum, const Coverage *part) {
    sum->arrows += part->arrows;
    sum->lone_ends += part->lone_ends;
    sum->initial_tasks += part->initial_tasks;
    sum->backwards += part->backwards;
    for (CausalityKind kind = 0; kind < CAUSALITY_KINDS; kind++) {
        sum->bound[kind] += part->bound[kind];
    }
    for (WaitKind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        sum->checked[kind] += part->checked[kind];
        sum->unchecked[kind] += part->unchecked[kind];
        sum->inferred[kind] += part->inferred[kind];
    }
}

bool coverage_hides_waits(const Coverage *coverage) {
    static const double NOTABLE_PART = 0.05;
    CallTimes sum = {0};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        call_times_add(&sum, &coverage->calls[role]);
    }
    double messages = (double)coverage->checked[WAIT_LATE_SENDER];
    return (sum.unrecorded_count > 0 && sum.unrecorded > NOTABLE_PART * sum.all) ||
           (double)coverage->lone_ends > NOTABLE_PART * messages;
}

static void add_run(void *context, int worker, size_t job) {
    Adding *adding = context;
    Dependencies *dependencies = adding->dependencies;
    DependencyWriter writer = {
        .dependencies = dependencies,
        .worker = worker,
        /* A message's two parts each resemble their like in the next message. */
        .spool = {dependencies->spool, SPOOL_LARGE_PIECE,
                  .record_words = 2 * sizeof(StoredPart) / sizeof(int64_t)},
    };
    adding->source(adding->context, job, &writer);
    dependencies->runs->pdata[adding->first_run + job] = spool_finish(&writer.spool);
    g_mutex_lock(&dependencies->lock);
    add_coverage(&adding->coverage, &writer.coverage);
    g_mutex_unlock(&dependencies->lock);
}

void dependencies_add(Dependencies *dependencies, size_t jobs, JobPlaces places,
                      DependencySource source, void *context) {
    Workers *workers = dependencies->recording->workers;
    GPtrArray *runs = dependencies->runs;
    Adding adding = {dependencies, source, context, .first_run = runs->len};
    g_ptr_array_set_size(runs, (gint)(adding.first_run + jobs));
    jobs_share(workers, jobs, places, add_run, &adding);
    spool_gather_runs(dependencies->spool, workers->ranks, RUNS_OF(runs->pdata, runs->len));
    size_t counts = offsetof(Coverage, calls);
    gather_sums(workers->ranks, (Fields){&adding.coverage, counts, counts, 1});
    add_coverage(&dependencies->coverage, &adding.coverage);
}

bool dependencies_know_call(const Dependencies *dependencies, uint32_t location, int64_t state) {
    return known_calls_have(&dependencies->known_calls, location, (uint64_t)state);
}

void dependency_note_call(const DependencyWriter *writer, const Part *part) {
    if (part->completion.is_known && part->completion.path != NO_CALL_PATH) {
        known_calls_note(&writer->dependencies->known_calls, writer->worker, part->location,
                         part->completion.state);
    }
}

/* Spares a trace with sound clocks a pass through its dependencies. */
static void note_order(Coverage *coverage, const Dependency *dependency) {
    int64_t last_start = INT64_MIN;
    int64_t first_end = INT64_MAX;
    int64_t ends = 0;
    bool has_start = false;
    for (size_t i = 0; i < dependency->count; i++) {
        const Part *part = &dependency->parts[i];
        if (part->start_binds) {
            last_start = MAX(last_start, part->start);
            has_start = true;
        }
        if (part->end_binds) {
            first_end = MIN(first_end, part->end);
            ends++;
        }
    }
    bool is_message = dependency->kind == WAIT_LATE_SENDER;
    coverage->bound[is_message ? CAUSALITY_MESSAGES : CAUSALITY_COLLECTIVES] += has_start * ends;
    coverage->backwards += first_end < last_start;
}

void dependency_write(DependencyWriter *writer, const Dependency *dependency) {
    note_order(&writer->coverage, dependency);
    size_t count = dependency->count;
    StoredPart *stored = (StoredPart *)spool_reserve(&writer->spool, count * sizeof *stored);
    for (size_t i = 0; i < count; i++) {
        stored[i] = (StoredPart){.part = dependency->parts[i]};
        dependency_note_call(writer, &dependency->parts[i]);
    }
    stored->meeting = dependency->meeting;
    stored->count = (uint32_t)count;
    stored->kind = dependency->kind;
    stored->is_loose = dependency->is_loose;
    spool_commit(&writer->spool, (const uint8_t *)(stored + count));
}

static int place_of_run(const void *context, size_t index) {
    const Dependencies *dependencies = context;
    const SpoolRun *run = dependencies->runs->pdata[index];
    return run ? spool_run_place(dependencies->recording->workers->ranks, run) : 0;
}

JobPlaces dependency_places(const Dependencies *dependencies) {
    return (JobPlaces){place_of_run, dependencies};
}

DependencyReader dependencies_open(const Dependencies *dependencies, size_t run) {
    return (DependencyReader){
        .spool = {.spool = dependencies->spool, .run = dependencies->runs->pdata[run]}};
}

void dependency_reader_clear(DependencyReader *reader) {
    spool_reader_clear(&reader->spool);
    g_free(reader->parts.items);
}

/* A send that is over before its receive is posted was buffered, and waited for nothing. */
static Dependency way_back(Part *parts) {
    for (Part *part = parts; part < parts + 2; part++) {
        part->is_cause = !part->is_cause;
        part->is_effect = !part->is_effect;
        part->start_binds = part->end_binds = false;
    }
    return (Dependency){WAIT_LATE_RECEIVER, .is_loose = true, NO_ID, 2, parts};
}

bool dependency_read(DependencyReader *reader, Dependency *dependency) {
    if (reader->has_way_back) {
        reader->has_way_back = false;
        *dependency = way_back(reader->parts.items);
        return true;
    }
    const StoredPart *stored = spool_take(&reader->spool, sizeof *stored);
    if (!stored) {
        return false;
    }
    reader->parts.count = 0;
    for (size_t i = 0; i < stored->count; i++) {
        *VECTOR_PUSH(reader->parts) = stored[i].part;
    }
    reader->spool.bytes.next += (stored->count - 1) * sizeof *stored;
    *dependency = (Dependency){stored->kind, stored->is_loose, stored->meeting, stored->count,
                               reader->parts.items};
    reader->has_way_back = stored->kind == WAIT_LATE_SENDER && stored->count == 2;
    return true;
}
