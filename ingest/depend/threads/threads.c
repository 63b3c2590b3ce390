#include "ingest/depend/threads/threads.h"

#include "ingest/depend/threads/thread_walk.h"
#include "ingest/record/steps.h"

typedef struct {
    const Recording *recording;
    ThreadFacts *threads;
    Shuffle *records[PASS_COUNT];
} Search;

static bool has_thread_roles(const Recording *recording) {
    for (uint32_t region = 0; region < recording_region_count(recording); region++) {
        if (role_is_of_threads(recording_region_info(recording, region)->role)) {
            return true;
        }
    }
    return false;
}

static uint32_t end_of_process(const Recording *recording, uint32_t first) {
    uint32_t end = first + 1;
    while (end < recording_location_count(recording) &&
           definitions_first_of_process(&recording->definitions, end) == first) {
        end++;
    }
    return end;
}

static bool is_thread(const Recording *recording, uint32_t id) {
    return recording_location_info(recording, id)->kind == LOCATION_THREAD &&
           recording->locations[id].states > 0;
}

/* Returns whether there are any. */
static bool choose_threads(const Recording *recording, ThreadFacts *threads) {
    bool has_any = false;
    for (uint32_t first = 0, end; first < recording_location_count(recording); first = end) {
        end = end_of_process(recording, first);
        uint32_t count = 0;
        for (uint32_t id = first; id < end; id++) {
            count += is_thread(recording, id);
        }
        for (uint32_t id = first; id < end; id++) {
            threads[id].is_walked = count > 1 && is_thread(recording, id);
        }
        has_any |= count > 1;
    }
    return has_any;
}

/* An initial task looks like a parallel region, but is never left and holds all the others. */
static void survey_thread(void *context, int worker G_GNUC_UNUSED, size_t id) {
    const Search *search = context;
    const Recording *recording = search->recording;
    ThreadFacts facts = search->threads[id];
    if (!facts.is_walked) {
        return;
    }
    g_auto(SpoolReader) reader = steps_open(recording, (uint32_t)id);
    facts.first = INT64_MAX;
    int64_t states = 0;
    int64_t first_region = NO_STATE;
    facts.initial_task = NO_STATE;
    for (Step step = {0}; step_read(&reader, &step); states += !step.is_leave) {
        facts.first = MIN(facts.first, step.time);
        facts.last = step.time;
        Role role = step.is_leave ? ROLE_WORK : recording_role_of(recording, key_low(step.subject));
        facts.synchronises |= role_use(role) == USE_THREAD_SYNC;
        if (role == ROLE_OMP_PARALLEL && first_region == NO_STATE) {
            first_region = states;
        } else if (role == ROLE_OMP_PARALLEL &&
                   bitset_has(&recording->locations[id].unfinished, (uint64_t)first_region)) {
            facts.initial_task = first_region;
        }
    }
    facts.is_in_team = first_region != NO_STATE;
    search->threads[id] = facts;
}

static void choose_masters(const Recording *recording, ThreadFacts *threads) {
    for (uint32_t first = 0, end; first < recording_location_count(recording); first = end) {
        end = end_of_process(recording, first);
        uint32_t master = first;
        while (master < end && !threads[master].is_in_team) {
            master++;
        }
        for (uint32_t id = first; id < end; id++) {
            threads[id].master = master < end ? master : NO_ID;
        }
    }
}

/* The attributes of states are sorted a partition at a time, so that is one job. */
static void walk_partition(void *context, size_t partition, DependencyWriter *writer) {
    const Search *search = context;
    const Recording *recording = search->recording;
    g_auto(SyncObjects) objects = {recording, .partition = partition};
    size_t count = recording_location_count(recording);
    for (uint32_t id = (uint32_t)(partition * count / SHUFFLE_PARTITIONS);
         id < count && recording_partition_of(recording, id) <= partition; id++) {
        if (search->threads[id].is_walked && recording_partition_of(recording, id) == partition) {
            thread_walk(id, search->threads, &objects, search->records, writer);
        }
    }
}

static void relate_partition(void *context, size_t partition, DependencyWriter *writer) {
    static void (*const RELATE[PASS_COUNT])(SyncReader *) = {
        [PASS_TEAMS] = relate_teams,
        [PASS_BARRIERS] = relate_barriers,
        [PASS_LOCKS] = relate_locks,
        [PASS_SIGNALS] = relate_signals,
    };
    const Search *search = context;
    for (ThreadPass pass = 0; pass < PASS_COUNT; pass++) {
        g_autoptr(SortedRecords) sorted = shuffle_sort(search->records[pass], partition);
        g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
        RELATE[pass](&(SyncReader){sorted, cursor, record_cursor_next(cursor),
                                   .threads = search->threads, .writer = writer});
    }
}

void dependencies_add_threads(Dependencies *dependencies) {
    const Recording *recording = dependencies->recording;
    if (!has_thread_roles(recording)) {
        return;
    }
    g_autofree ThreadFacts *threads = g_new0(ThreadFacts, recording_location_count(recording));
    if (!choose_threads(recording, threads)) {
        return;
    }
    Search search = {recording, threads, {NULL}};
    Ranks *ranks = recording->workers->ranks;
    uint32_t count = recording_location_count(recording);
    jobs_share(recording->workers, count, location_places(recording), survey_thread, &search);
    gather_by_place(ranks, location_places(recording), ITEMS_OF(threads, count));
    choose_masters(recording, threads);
    Spool *spool = spool_new_beside(recording->spool);
    for (ThreadPass pass = 0; pass < PASS_COUNT; pass++) {
        search.records[pass] =
            shuffle_new(spool, RECORD_SHAPE(SyncRecord, type), recording->workers->count);
    }
    dependencies_add(dependencies, SHUFFLE_PARTITIONS, location_partition_places(recording),
                     walk_partition, &search);
    for (ThreadPass pass = 0; pass < PASS_COUNT; pass++) {
        shuffle_seal_across(search.records[pass], ranks);
    }
    dependencies_add(dependencies, SHUFFLE_PARTITIONS, JOBS_IN_TURN, relate_partition, &search);
    for (ThreadPass pass = 0; pass < PASS_COUNT; pass++) {
        shuffle_free(search.records[pass]);
    }
    spool_free(spool);
}
