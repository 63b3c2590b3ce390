#include "ingest/depend/unrecorded_calls.h"

#include "ingest/record/open_calls.h"
#include "ingest/record/poll_loop.h"
#include "schema/saturating.h"

enum {
    MOST_STRIPES = 64,
    RUNS_OF_ALL_STRIPES = 1 << 18,
    CALLS_IN_A_ROW = 128, /* that go to one stripe */
};

/* A walk through one location. */
typedef struct {
    const Dependencies *dependencies;
    size_t stripes;
    uint32_t id;
    LocationCalls found;  /* in their array, threads would share cache lines */
    SpoolWriter *writers; /* by stripe */
    int64_t first_left;   /* this and the next are NO_CALL_TIME at first */
    int64_t last_left;
    double in_last_call;
    PollLoop polls;
} Walk;

static int64_t ticks_between(int64_t from, int64_t to) {
    return (int64_t)MIN((uint64_t)to - (uint64_t)from, INT64_MAX);
}

static void note_time_in_mpi(Walk *walk, int64_t entered, int64_t left) {
    if (walk->first_left == NO_CALL_TIME) {
        walk->first_left = left;
    } else {
        entered = MAX(entered, walk->last_left); /* it may hold calls that are counted */
        walk->found.span = (double)ticks_between(walk->first_left, entered);
        walk->found.in_mpi += walk->in_last_call;
        walk->in_last_call = (double)ticks_between(entered, left);
    }
    walk->last_left = left;
}

/* A loop is one call. A lone poll is too short to hold a wait of its own. */
static void end_polls(Walk *walk, bool is_known) {
    PollLoop loop = walk->polls;
    walk->polls = (PollLoop){0};
    bool waits = poll_loop_waits(&loop);
    double ticks = waits ? (double)call_ticks(loop.call) : loop.in_polls;
    walk->found.in_mpi += ticks - loop.in_polls;
    CallTimes *times = &walk->found.times[ROLE_MPI_TEST];
    times->all += ticks;
    if (is_known) {
        return;
    }
    times->unrecorded += ticks;
    times->unrecorded_count += loop.polls;
    if (waits) {
        spool_append(&walk->writers[0], &loop.call, sizeof loop.call);
    }
}

static bool is_test(const Walk *walk, Call poll) {
    const Recording *recording = walk->dependencies->recording;
    uint32_t region = recording->paths.settled[poll.path].region;
    return call_kind_from(recording_region_info(recording, region)) == CALL_TESTING;
}

/* Judges as the recording did. The kind of call is slow to find, and seldom matters. */
static bool extends_polls(const Walk *walk, Call poll, bool is_known) {
    return poll_loop_goes_on(&walk->polls, poll) &&
           (!is_known || poll_loop_goes_on(&walk->polls, poll_at_entry(poll)) ||
            !is_test(walk, poll));
}

static void note_poll(Walk *walk, const OpenCall *open, int64_t left) {
    Call poll = call_within(open, open->entered, left);
    bool is_known = dependencies_know_call(walk->dependencies, walk->id, open->state);
    if (!extends_polls(walk, poll, is_known)) {
        end_polls(walk, false);
    }
    poll_loop_add(&walk->polls, poll);
    if (is_known) {
        end_polls(walk, true);
    }
}

static void note_blocking_call(Walk *walk, const OpenCall *open, Role role, int64_t left) {
    if (role == ROLE_MPI_TEST) {
        note_poll(walk, open, left);
        return;
    }
    int64_t ticks = ticks_between(open->entered, left);
    CallTimes *times = &walk->found.times[role];
    times->all += (double)ticks;
    if (dependencies_know_call(walk->dependencies, walk->id, open->state)) {
        return;
    }
    times->unrecorded += (double)ticks;
    times->unrecorded_count++;
    Call call = call_within(open, open->entered, left);
    size_t stripe = 0;
    if (role_is_mpi_collective(role)) {
        uint32_t region = walk->dependencies->recording->paths.settled[open->path].region;
        int64_t *sums = sums_of(&walk->found.collectives, region);
        stripe = (size_t)(sums[0]++ / CALLS_IN_A_ROW) % walk->stripes;
        add_saturating(&sums[1], ticks);
    }
    spool_append(&walk->writers[stripe], &call, sizeof call);
}

int64_t unrecorded_calls_in_stripe(const UnrecordedCalls *calls, int64_t count, size_t stripe) {
    int64_t round = (int64_t)calls->stripes * CALLS_IN_A_ROW;
    int64_t rest = count % round - (int64_t)stripe * CALLS_IN_A_ROW;
    return count / round * CALLS_IN_A_ROW + CLAMP(rest, 0, CALLS_IN_A_ROW);
}

static size_t count_runs(const UnrecordedCalls *calls) {
    return recording_location_count(calls->dependencies->recording) * calls->stripes;
}

static SpoolWriter call_writer(const UnrecordedCalls *calls) {
    return (SpoolWriter){calls->spool, recording_piece_size(calls->dependencies->recording),
                         .record_words = sizeof(Call) / sizeof(int64_t)};
}

/* Where MPI calls hold others, the innermost are the ones that wait. */
static void take_steps(Walk *walk, const Recording *recording) {
    g_auto(SpoolReader) steps = steps_open(recording, walk->id);
    g_auto(OpenCalls) open = open_calls_new(&recording->locations[walk->id]);
    int64_t last_entered = 0; /* the state of the latest MPI call */
    for (Step step = {0}; step_read(&steps, &step);) {
        if (!step.is_leave) {
            const OpenCall *call = open_calls_enter(&open, step);
            if (role_is_mpi(recording_role_of(recording, call->path))) {
                last_entered = call->state;
            }
            continue;
        }
        const OpenCall *call = open_calls_leave(&open, step);
        Role role = recording_role_of(recording, call->path);
        if (role_is_mpi(role)) {
            note_time_in_mpi(walk, call->entered, step.time);
            if (role_blocks_for_ranks(role) && last_entered == call->state) {
                note_blocking_call(walk, call, role, step.time);
            }
        }
    }
}

static void walk_location(void *context, int worker G_GNUC_UNUSED, size_t id) {
    const UnrecordedCalls *calls = context;
    const Recording *recording = calls->dependencies->recording;
    g_autofree SpoolWriter *writers = g_new(SpoolWriter, calls->stripes);
    for (size_t stripe = 0; stripe < calls->stripes; stripe++) {
        writers[stripe] = call_writer(calls);
    }
    Walk walk = {
        .dependencies = calls->dependencies,
        .stripes = calls->stripes,
        .id = (uint32_t)id,
        .writers = writers,
        .first_left = NO_CALL_TIME,
        .last_left = NO_CALL_TIME,
    };
    take_steps(&walk, recording);
    end_polls(&walk, false);
    calls->locations[id] = walk.found;
    for (size_t stripe = 0; stripe < calls->stripes; stripe++) {
        calls->runs[id * calls->stripes + stripe] = spool_finish(&writers[stripe]);
    }
}

static void take_locations(void *all, int rank G_GNUC_UNUSED, ByteReader *message) {
    while (message_left(message) > 0) {
        LocationCalls *own = (LocationCalls *)all + message_get_number(message);
        MESSAGE_GET(message, own->times);
        MESSAGE_GET(message, own->span);
        MESSAGE_GET(message, own->in_mpi);
        for (uint64_t left = message_get_number(message); left > 0; left--) {
            KeySums item;
            MESSAGE_GET(message, item);
            memcpy(sums_of(&own->collectives, item.key), item.sums, sizeof item.sums);
        }
    }
}

static void gather_runs(const UnrecordedCalls *calls) {
    const Recording *recording = calls->dependencies->recording;
    spool_gather_runs(calls->spool, recording->workers->ranks,
                      RUNS_OF(calls->runs, count_runs(calls)));
}

static void gather_locations(const UnrecordedCalls *calls, Ranks *ranks) {
    const Recording *recording = calls->dependencies->recording;
    g_autoptr(GByteArray) message = g_byte_array_new();
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const LocationCalls *own = &calls->locations[id];
        if (recording_holds(recording, id)) {
            message_put_number(message, id);
            MESSAGE_PUT(message, own->times);
            MESSAGE_PUT(message, own->span);
            MESSAGE_PUT(message, own->in_mpi);
            message_put_number(message, own->collectives.count);
            message_put(message, own->collectives.items, own->collectives.count * sizeof(KeySums));
        }
    }
    ranks_exchange(ranks, message, take_locations, calls->locations);
    gather_runs(calls);
}

UnrecordedCalls unrecorded_calls_find(const Dependencies *dependencies) {
    const Recording *recording = dependencies->recording;
    uint32_t count = recording_location_count(recording);
    UnrecordedCalls calls = {dependencies, spool_new_beside(recording->spool),
                             g_new0(LocationCalls, count),
                             .stripes = CLAMP(RUNS_OF_ALL_STRIPES / count, 1, MOST_STRIPES)};
    calls.runs = g_new0(SpoolRun *, count_runs(&calls));
    jobs_share(recording->workers, count, location_places(recording), walk_location, &calls);
    if (recording->workers->ranks) {
        gather_locations(&calls, recording->workers->ranks);
    }
    return calls;
}

static SpoolRun *keep_unknown(const UnrecordedCalls *calls, uint32_t location, size_t stripe) {
    g_auto(SpoolReader) reader = unrecorded_calls_open(calls, location, stripe);
    SpoolWriter writer = call_writer(calls);
    for (const Call *call; (call = spool_take(&reader, sizeof *call));) {
        if (!dependencies_know_call(calls->dependencies, location, call->state)) {
            spool_append(&writer, call, sizeof *call);
        }
    }
    return spool_finish(&writer);
}

static void drop_known(void *context, int worker G_GNUC_UNUSED, size_t id) {
    const UnrecordedCalls *calls = context;
    SpoolRun **runs = &calls->runs[id * calls->stripes];
    for (size_t stripe = 0; stripe < calls->stripes; stripe++) {
        SpoolRun *kept = keep_unknown(calls, (uint32_t)id, stripe);
        spool_run_free(runs[stripe]);
        runs[stripe] = kept;
    }
}

void unrecorded_calls_drop_known(const UnrecordedCalls *calls) {
    const Recording *recording = calls->dependencies->recording;
    uint32_t count = recording_location_count(recording);
    for (size_t run = 0; run < count_runs(calls); run++) {
        if (!recording_holds(recording, (uint32_t)(run / calls->stripes))) {
            g_clear_pointer(&calls->runs[run], spool_run_free); /* it may have none left */
        }
    }
    jobs_share(recording->workers, count, location_places(recording), drop_known, (void *)calls);
    gather_runs(calls);
}

void unrecorded_calls_clear(UnrecordedCalls *calls) {
    for (uint32_t id = 0; id < recording_location_count(calls->dependencies->recording); id++) {
        sums_clear(&calls->locations[id].collectives);
    }
    for (size_t run = 0; run < count_runs(calls); run++) {
        spool_run_free(calls->runs[run]);
    }
    g_free(calls->runs);
    g_free(calls->locations);
    spool_free(calls->spool);
}
