#include "ingest/depend/gpu/launches.h"

#include "ingest/depend/gpu/launch_order.h"
#include "ingest/record/call_stack.h"
#include "ingest/record/holders.h"

enum {
    MOST_HELD_ARROWS = 1 << 16 /* for one call, as one that launches a graph of kernels */
};

/* A stream's work, or the end of an arrow on a stream. Of equal times, the work sorts first. */
typedef struct {
    int64_t location;
    int64_t time;
    int64_t sender; /* -1 for work */
    int64_t number;

    Call call; /* the work, or the sender's call */
} StreamRecord;

typedef struct {
    Launches *launches;
    const Shuffle *pairs;
    Shuffle *records; /* in partitions that follow the locations */
} Search;

/* A walk through one location. */
typedef struct {
    const Search *search;
    const Recording *recording;
    int worker;
    RecordCursor *links;
    const Link *link;    /* the next of this partition */
    VECTOR(Link) arrows; /* that lie in calls of the runtime which are still open */
    uint32_t location;
    CallStack stack;
    SpoolWriter calls;
    int64_t last_call; /* the state of the latest call of the runtime */
} Walk;

static void add_record(const Walk *walk, StreamRecord record) {
    SHUFFLE_ADD(walk->search->records, walk->worker,
                recording_partition_of(walk->recording, (uint32_t)record.location), &record);
}

static void add_arrow(const Walk *walk, const Link *arrow, Call call) {
    add_record(walk,
               (StreamRecord){arrow->peer, arrow->peer_time, arrow->location, arrow->number, call});
}

static Role role_of(const Walk *walk, const OpenCall *call) {
    return call ? recording_role_of(walk->recording, call->path) : ROLE_WORK;
}

/* Takes the location's arrows to streams that start up to a time. */
static void take_arrows(Walk *walk, int64_t time) {
    for (; walk->link && walk->link->location == walk->location && walk->link->time <= time;
         walk->link = record_cursor_next(walk->links)) {
        const Link *link = walk->link;
        if (location_is_stream(walk->recording, walk->location) ||
            !location_is_stream(walk->recording, link->peer)) {
            continue;
        }
        const OpenCall *top = call_stack_top(&walk->stack);
        if (role_is_gpu_call(role_of(walk, top)) && walk->arrows.count < MOST_HELD_ARROWS) {
            *VECTOR_PUSH(walk->arrows) = *link;
        } else {
            add_arrow(walk, link, call_within(top, link->time, link->time));
        }
    }
}

/* A call that holds others of the runtime does its waiting and launching in those, unless that is
 * what it is for. */
static void leave_gpu_call(Walk *walk, const OpenCall *open, int64_t left) {
    Call call = call_within(open, open->entered, left);
    while (walk->arrows.count > 0 && VECTOR_LAST(walk->arrows)->time >= open->entered) {
        add_arrow(walk, &walk->arrows.items[--walk->arrows.count], call);
    }
    if (call.path != NO_CALL_PATH &&
        (walk->last_call == open->state || role_of(walk, open) != ROLE_GPU_API)) {
        spool_append(&walk->calls, &call, sizeof call);
    }
}

static void leave(Walk *walk, const OpenCall *open, int64_t left) {
    Role role = role_of(walk, open);
    if (!location_is_stream(walk->recording, walk->location)) {
        if (role_is_gpu_call(role)) {
            leave_gpu_call(walk, open, left);
        }
    } else if (role_is_gpu_work(role) && open->path < NO_CALL_PATH) {
        add_record(walk, (StreamRecord){walk->location, open->entered, -1, open->state,
                                        call_within(open, open->entered, left)});
    }
}

/* An arrow at the instant where one call ends and the next begins belongs to the next. */
static void take_steps(Walk *walk) {
    while (walk->stack.has_next) {
        Step step = walk->stack.next;
        const OpenCall *top = call_stack_top(&walk->stack);
        bool ends_instant = step.is_leave && top && top->entered == step.time;
        if (ends_instant || step.time > INT64_MIN) {
            take_arrows(walk, ends_instant ? step.time : step.time - 1);
        }
        const OpenCall *call = call_stack_step(&walk->stack);
        if (step.is_leave) {
            leave(walk, call, step.time);
        } else if (role_is_gpu_call(role_of(walk, call))) {
            walk->last_call = call->state;
        }
    }
    take_arrows(walk, INT64_MAX);
    for (const OpenCall *call = walk->stack.open.top; call > walk->stack.open.ground; call--) {
        if (!call->has_ended) {
            leave(walk, call, walk->stack.location->last_time);
        }
    }
    walk->arrows.count = 0;
}

static uint32_t first_of_partition(const Recording *recording, size_t partition) {
    uint64_t count = recording_location_count(recording);
    return (uint32_t)((partition * count + SHUFFLE_PARTITIONS - 1) / SHUFFLE_PARTITIONS);
}

static void walk_partition(void *context, int worker, size_t partition) {
    const Search *search = context;
    const Recording *recording = search->launches->recording;
    g_autoptr(SortedRecords) sorted = shuffle_sort(search->pairs, partition);
    g_autoptr(RecordCursor) links = record_cursor_new(sorted);
    Walk walk = {search,
                 recording,
                 worker,
                 links,
                 .link = record_cursor_next(links),
                 .calls = launches_writer(search->launches, sizeof(HostCall))};
    for (walk.location = first_of_partition(recording, partition);
         walk.location < first_of_partition(recording, partition + 1); walk.location++) {
        walk.stack = call_stack_open(recording, walk.location);
        take_steps(&walk);
        call_stack_clear(&walk.stack);
        search->launches->runs[walk.location] = spool_finish(&walk.calls);
    }
    g_free(walk.arrows.items);
}

/* Takes one stream's records, from `record` on, and returns the one after them. An arrow leads to
 * the work that began last before its end. */
static const StreamRecord *join_stream(Launches *launches, RecordCursor *cursor,
                                       const StreamRecord *record) {
    uint32_t stream = (uint32_t)record->location;
    SpoolWriter writer = launches_writer(launches, sizeof(GpuWork));
    GpuWork gpu = {0};
    int64_t joined = NO_ID;
    for (; record && record->location == stream; record = record_cursor_next(cursor)) {
        if (record->sender < 0) {
            if (gpu.work.is_known) {
                spool_append(&writer, &gpu, sizeof gpu);
            }
            gpu = (GpuWork){record->call, .host = NO_ID};
        } else if (gpu.work.is_known && gpu.host == NO_ID && record->time <= gpu.work.left) {
            gpu.launch = record->call;
            gpu.host = record->sender;
            if (gpu.host != joined) {
                gpu_groups_join(&launches->groups, stream, (uint32_t)gpu.host);
                joined = gpu.host;
            }
        }
    }
    if (gpu.work.is_known) {
        spool_append(&writer, &gpu, sizeof gpu);
    }
    launches->runs[stream] = spool_finish(&writer);
    return record;
}

static void join_partition(void *context, int worker G_GNUC_UNUSED, size_t partition) {
    const Search *search = context;
    g_autoptr(SortedRecords) sorted = shuffle_sort(search->records, partition);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    for (const StreamRecord *record = record_cursor_next(cursor); record;) {
        record = join_stream(search->launches, cursor, record);
    }
}

static void infer_for_group(void *context, int worker G_GNUC_UNUSED, size_t group) {
    Launches *launches = context;
    infer_launches(launches, &launches->groups.all.items[group]);
}

static bool has_streams(const Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (location_is_stream(recording, id) && recording->locations[id].states > 0) {
            return true;
        }
    }
    return false;
}

Launches launches_find(const Recording *recording, const Matches *matches) {
    Launches launches = {.recording = recording};
    if (!has_streams(recording)) {
        return launches;
    }
    Workers *workers = recording->workers;
    launches.runs = g_new0(SpoolRun *, recording_location_count(recording));
    launches.groups = gpu_groups_new(recording);
    Spool *spool = spool_new_beside(recording->spool);
    Search search = {&launches, matches->pairs,
                     shuffle_new(spool, RECORD_SHAPE(StreamRecord, call), workers->count)};
    JobPlaces places = location_partition_places(recording);
    jobs_share(workers, SHUFFLE_PARTITIONS, places, walk_partition, &search);
    shuffle_seal_across(search.records, workers->ranks);
    jobs_share(workers, SHUFFLE_PARTITIONS, places, join_partition, &search);
    shuffle_free(search.records);
    spool_free(spool);
    Fields runs = RUNS_OF(launches.runs, recording_location_count(recording));
    spool_gather_runs(recording->spool, workers->ranks, runs);
    gpu_groups_settle(&launches.groups, launches.runs);
    jobs_share(workers, launches.groups.all.count, JOBS_IN_TURN, infer_for_group, &launches);
    spool_gather_runs(recording->spool, workers->ranks, runs);
    return launches;
}

void launches_clear(Launches *launches) {
    for (uint32_t id = 0; launches->runs && id < recording_location_count(launches->recording);
         id++) {
        spool_run_free(launches->runs[id]);
    }
    g_free(launches->runs);
    gpu_groups_clear(&launches->groups);
}
