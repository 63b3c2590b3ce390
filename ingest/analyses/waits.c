#include "ingest/analyses/waits.h"

/* A call that was entered before one of its partners arrived. One call may have many. Sorts by
 * call, in the order in which a location leaves them. */
typedef struct {
    int64_t location;
    int64_t left_ns;
    int64_t state;

    int64_t entered_ns;
    int64_t until_ns;
    uint32_t partner;
    uint32_t meeting;
    uint32_t path; /* before paths are settled */
    uint32_t kind;
} Delay;

typedef struct {
    const Dependencies *dependencies;
    Shuffle *delays; /* in partitions that follow the locations */
    Waits *waits;
    const Handovers *handovers;
} Search;

/* Joins the delays of one location after another into waits. */
typedef struct {
    const Recording *recording;
    SpoolWriter writer;
    LocationWaits *all;
    int64_t waits;
    int64_t handoffs;
    int64_t end_ns; /* of the last wait */
} Joiner;

static void add_delays(const Search *search, int worker, const Dependency *dependency,
                       const Releases *releases) {
    for (size_t i = 0; i < dependency->count; i++) {
        const Part *part = &dependency->parts[i];
        const Release *release = &releases->of_part.items[i];
        if (release->partner == NO_ID || release->released_ns == release->entered_ns) {
            continue;
        }
        Delay delay = {
            .location = part->location,
            .left_ns = release->left_ns,
            .state = part->completion.state,
            .entered_ns = release->entered_ns,
            .until_ns = release->released_ns,
            .partner = release->partner,
            .meeting = dependency->meeting,
            .path = part->completion.path,
            .kind = dependency->kind,
        };
        SHUFFLE_ADD(search->delays, worker,
                    recording_partition_of(releases->recording, part->location), &delay);
    }
}

/* The last runs come first: those of collectives are few and long, and would else end alone. */
static size_t run_of_job(const Dependencies *dependencies, size_t job) {
    return dependencies->runs->len - 1 - job;
}

static int place_of_job(const void *dependencies, size_t job) {
    JobPlaces places = dependency_places(dependencies);
    return places.rank_of(places.context, run_of_job(dependencies, job));
}

static void search_run(void *context, int worker, size_t job) {
    const Search *search = context;
    size_t run = run_of_job(search->dependencies, job);
    g_auto(DependencyReader) reader = dependencies_open(search->dependencies, run);
    g_auto(Releases) releases = {.recording = search->dependencies->recording};
    g_auto(HandoverWriter) handovers = handover_writer_open(search->handovers, worker, run);
    for (Dependency dependency; dependency_read(&reader, &dependency);) {
        if (releases_find(&releases, &dependency)) {
            add_delays(search, worker, &dependency, &releases);
            handovers_write(&handovers, &dependency, &releases);
        }
    }
}

/* Adds as much of a delay as the location's earlier waits don't cover. */
static void add_wait(Joiner *joiner, const Delay *delay) {
    const SettledPath *paths = joiner->recording->paths.settled;
    Wait wait = {
        .start_ns = MAX(delay->entered_ns, joiner->end_ns),
        .end_ns = delay->until_ns,
        .state = delay->state,
        .path = delay->path == NO_CALL_PATH ? NO_ID : paths[delay->path].path,
        .partner = delay->partner,
        .meeting = delay->meeting,
        .kind = delay->kind,
    };
    if (wait.end_ns > wait.start_ns) {
        spool_append(&joiner->writer, &wait, sizeof wait);
        ++*(wait.kind == WAIT_HANDOFF ? &joiner->handoffs : &joiner->waits);
        atomic_bool *is_awaited = &joiner->all[wait.partner].is_awaited;
        if (!atomic_load_explicit(is_awaited, memory_order_relaxed)) {
            *is_awaited = true;
        }
        joiner->end_ns = wait.end_ns;
    }
}

/* Ties are decided in full, since the order of equal keys depends on the workers. */
static bool outlasts(const Delay *delay, const Delay *other) {
    const int64_t own[] = {other->until_ns, delay->partner, delay->meeting, delay->entered_ns};
    const int64_t others[] = {delay->until_ns, other->partner, other->meeting, other->entered_ns};
    return records_compare(own, others, 0, G_N_ELEMENTS(own)) < 0;
}

static bool is_same_call(const Delay *a, const Delay *b) {
    return a->left_ns == b->left_ns && a->location == b->location && a->state == b->state;
}

/* Takes the delays of one call, from `delay` on, and returns the one after them. The longest of
 * each kind is a wait. */
static const Delay *add_call(Joiner *joiner, RecordCursor *cursor, const Delay *delay) {
    Delay longest[WAIT_HANDOFF + 1];
    unsigned kinds = 0;
    for (Delay first = *delay; delay && is_same_call(delay, &first);
         delay = record_cursor_next(cursor)) {
        if (!(kinds & 1U << delay->kind) || outlasts(delay, &longest[delay->kind])) {
            longest[delay->kind] = *delay;
            kinds |= 1U << delay->kind;
        }
    }
    for (; kinds != 0; kinds &= kinds - 1) {
        add_wait(joiner, &longest[__builtin_ctz(kinds)]);
    }
    return delay;
}

static void join_partition(void *context, int worker G_GNUC_UNUSED, size_t partition) {
    const Search *search = context;
    Waits *waits = search->waits;
    g_autoptr(SortedRecords) sorted = shuffle_sort(search->delays, partition);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    for (const Delay *delay = record_cursor_next(cursor); delay;) {
        int64_t location = delay->location;
        Joiner joiner = {waits->recording, .all = waits->locations,
                         .writer = {waits->spool, recording_piece_size(waits->recording),
                                    .record_words = sizeof(Wait) / sizeof(int64_t)}};
        while (delay && delay->location == location) {
            delay = add_call(&joiner, cursor, delay);
        }
        waits->locations[location].run = spool_finish(&joiner.writer);
        waits->locations[location].waits.count = joiner.waits;
        waits->locations[location].handoffs.count = joiner.handoffs;
    }
}

/* A stream's handoffs are merely its gaps, and get no rows. */
static void lay_out_rows(Waits *waits) {
    int64_t wait_rows = 0;
    int64_t handoff_rows = 0;
    for (uint32_t id = 0; id < recording_location_count(waits->recording); id++) {
        LocationWaits *own = &waits->locations[id];
        waits->count += own->waits.count + own->handoffs.count;
        if (location_is_stream(waits->recording, id)) {
            own->handoffs.count = 0;
        }
        own->waits.first = wait_rows;
        own->handoffs.first = handoff_rows;
        wait_rows += own->waits.count;
        handoff_rows += own->handoffs.count;
    }
}

static void gather_locations(const Waits *waits) {
    Ranks *ranks = waits->recording->workers->ranks;
    uint32_t count = recording_location_count(waits->recording);
    spool_gather_runs(waits->spool, ranks, RUN_FIELDS_OF(waits->locations, count, run));
    gather_set_fields(ranks, FIELDS_OF(waits->locations, count, waits));
    gather_set_fields(ranks, FIELDS_OF(waits->locations, count, handoffs));
    gather_set_fields(ranks, FIELDS_OF(waits->locations, count, is_awaited));
}

Waits waits_find(Dependencies *dependencies, Handovers *handovers) {
    const Recording *recording = dependencies->recording;
    Workers *workers = recording->workers;
    uint32_t locations = recording_location_count(recording);
    Waits waits = {recording, recording->step_spool, g_new0(LocationWaits, locations), 0};
    Spool *spool = spool_new_beside(recording->spool);
    Search search = {dependencies,
                     shuffle_new(spool, RECORD_SHAPE(Delay, entered_ns), workers->count), &waits,
                     handovers};
    jobs_share(workers, dependencies->runs->len, (JobPlaces){place_of_job, dependencies},
               search_run, &search);
    shuffle_seal_across(search.delays, workers->ranks);
    handovers_seal(handovers);
    dependencies_drop_runs(dependencies);
    jobs_share(workers, SHUFFLE_PARTITIONS, location_partition_places(recording), join_partition,
               &search);
    shuffle_free(search.delays);
    spool_free(spool);
    gather_locations(&waits);
    lay_out_rows(&waits);
    return waits;
}

void waits_clear(Waits *waits) {
    for (uint32_t id = 0; id < recording_location_count(waits->recording); id++) {
        spool_run_free(waits->locations[id].run);
    }
    g_free(waits->locations);
}
