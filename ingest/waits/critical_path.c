#include "ingest/waits/critical_path.h"

typedef struct {
    const Recording *recording;
    SpoolWriter segments;
    int64_t count;
    Jump *passed; /* by location: the last that went by while the walk was elsewhere, or zeros */
    int64_t fewest_states; /* of a location that the walk may start on, or fall back to */

    /* Where the walk is. */
    uint32_t location;
    int64_t time_ns;
    int64_t floor_ns; /* it can't stay on this location before then */
} Walk;

static int64_t first_ns(const Recording *recording, uint32_t location) {
    return recording_ns(recording, location, recording->locations[location].first_time);
}

static int64_t last_ns(const Recording *recording, uint32_t location) {
    return recording_ns(recording, location, recording->locations[location].last_time);
}

static bool counts(const Walk *walk, uint32_t location) {
    return walk->recording->locations[location].states >= walk->fewest_states;
}

/* With no waits to lead it, the walk would stay on a helper thread that merely woke up last. */
static int64_t fewest_states_without_waits(const Recording *recording) {
    enum {
        BUSIEST_TO_IDLE = 100
    };
    int64_t most = 0;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        most = MAX(most, recording->locations[id].states);
    }
    return MAX(1, most / BUSIEST_TO_IDLE);
}

/* Stays on the location back to `time_ns`. */
static void go_back(Walk *walk, int64_t time_ns) {
    if (time_ns < walk->time_ns) {
        Segment segment = {walk->location, .start_ns = time_ns, .end_ns = walk->time_ns};
        spool_append(&walk->segments, &segment, sizeof segment);
        walk->count++;
        walk->time_ns = time_ns;
    }
}

/* Calls that are left at the same time come in any order, so the wait that the walk needs next may
 * have gone by already. */
static void move_to(Walk *walk, uint32_t location) {
    Jump *passed = &walk->passed[location];
    while (passed->time_ns > 0 && passed->time_ns <= walk->time_ns) {
        walk->location = passed->location;
        go_back(walk, passed->time_ns);
        passed->time_ns = 0;
        location = passed->partner;
        passed = &walk->passed[location];
    }
    walk->location = location;
    walk->floor_ns = first_ns(walk->recording, location);
}

/* A further thread or stream was started by its process, so the walk goes on there. */
static void leave_thread(Walk *walk) {
    uint32_t first = definitions_first_of_process(&walk->recording->definitions, walk->location);
    if (first != walk->location && counts(walk, first)) {
        go_back(walk, walk->floor_ns);
        move_to(walk, first);
    }
}

static void take_jump(Walk *walk, const Jump *jump) {
    if (jump->time_ns <= walk->floor_ns) {
        leave_thread(walk);
    }
    if (jump->location != walk->location) {
        walk->passed[jump->location] = *jump;
    } else if (jump->time_ns <= walk->time_ns) {
        go_back(walk, jump->time_ns);
        walk->passed[jump->location].time_ns = 0;
        move_to(walk, jump->partner);
    }
}

/* Returns false if no location has a state. */
static bool start_walk(Walk *walk) {
    const Recording *recording = walk->recording;
    walk->location = NO_ID;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (counts(walk, id) &&
            (walk->location == NO_ID || last_ns(recording, id) > walk->time_ns)) {
            walk->location = id;
            walk->time_ns = last_ns(recording, id);
        }
    }
    if (walk->location == NO_ID) {
        return false;
    }
    /* A thread that outlasts its process's first one holds up the run only from there on. */
    walk->floor_ns = first_ns(recording, walk->location);
    uint32_t first = definitions_first_of_process(&recording->definitions, walk->location);
    if (first != walk->location && counts(walk, first)) {
        walk->floor_ns = MAX(walk->floor_ns, last_ns(recording, first));
    }
    return true;
}

void critical_path_visit(const CriticalPath *path, Spool *spool, SegmentVisitor visit,
                         void *context) {
    g_auto(SpoolReader) reader = {.spool = spool, .run = path->backwards};
    int64_t id = 0;
    for (const Segment *kept; (kept = spool_take_last(&reader, sizeof *kept));) {
        Segment segment = *kept;
        segment.id = id++;
        visit(context, &segment);
    }
}

typedef struct {
    const Recording *recording;
    Shuffle *segments;
} Regrouping;

static void add_to_shuffle(void *context, const Segment *segment) {
    const Regrouping *regrouping = context;
    size_t partition = recording_partition_of(regrouping->recording, (uint32_t)segment->location);
    shuffle_add(regrouping->segments, 0, partition, segment);
}

static void group_by_location(const Recording *recording, CriticalPath *path) {
    Shuffle *segments = shuffle_new(recording->spool, RECORD_SHAPE(Segment, start_ns), 1);
    critical_path_visit(path, recording->spool, add_to_shuffle, &(Regrouping){recording, segments});
    shuffle_seal(segments);
    SpoolWriter writer = {.spool = recording->spool, .piece_size = SPOOL_SMALL_PIECE};
    for (size_t partition = 0; partition < SHUFFLE_PARTITIONS; partition++) {
        g_autoptr(SortedRecords) sorted = shuffle_sort(segments, partition, SHUFFLE_SORT_BYTES);
        g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
        for (const Segment *segment = record_cursor_next(cursor); segment;) {
            int64_t location = segment->location;
            for (; segment && segment->location == location; segment = record_cursor_next(cursor)) {
                spool_append(&writer, segment, sizeof *segment);
            }
            path->by_location->pdata[location] = spool_finish(&writer);
        }
    }
    shuffle_free(segments);
}

CriticalPath critical_path_walk(const Recording *recording, const SpoolRun *jumps) {
    g_autofree Jump *passed = g_new0(Jump, recording_location_count(recording));
    Walk walk = {
        .recording = recording,
        .segments = {.spool = recording->spool, .piece_size = SPOOL_SMALL_PIECE},
        .passed = passed,
        .fewest_states = jumps ? 1 : fewest_states_without_waits(recording),
    };
    if (start_walk(&walk)) {
        g_auto(SpoolReader) reader = {.spool = recording->spool, .run = jumps};
        for (const Jump *jump; (jump = spool_take_last(&reader, sizeof *jump));) {
            take_jump(&walk, jump);
        }
        leave_thread(&walk);
        go_back(&walk, walk.floor_ns);
    }
    CriticalPath path = {walk.count, spool_finish(&walk.segments),
                         g_ptr_array_new_with_free_func((GDestroyNotify)spool_run_free)};
    g_ptr_array_set_size(path.by_location, (gint)recording_location_count(recording));
    group_by_location(recording, &path);
    return path;
}

void critical_path_clear(CriticalPath *path) {
    spool_run_free(path->backwards);
    g_ptr_array_unref(path->by_location);
}
