#include "ingest/analyses/timeline.h"

enum {
    PREFETCH_BYTES = 128
};

typedef struct {
    Timelines *timelines;
    LongestCalls *longest;
} Search;

/* Makes one location's turns from its steps. */
typedef struct {
    const SettledPath *paths;
    TurnCoding coding;
    SpoolWriter *writer;
    LongestSearch *longest;
    int64_t now_ns;
} TurnWriter;

ALWAYS_INLINE void end_turn(TurnWriter *turns, const OpenCalls *open, int64_t end_ns) {
    if (end_ns <= turns->now_ns) {
        return;
    }
    OpenCall *call = open_calls_top(open);
    SettledPath path = G_LIKELY(call) ? turns->paths[call->path] : (SettledPath){NO_ID, NO_ID};
    int64_t from_ns = turns->now_ns;
    turns->now_ns = end_ns;
    turn_write(turns->writer, turns->coding, end_ns - from_ns, index_of_path(path.path));
    longest_search_add(turns->longest, open, path.region, from_ns, end_ns);
}

static void take_steps(TurnWriter turns, const Recording *recording, uint32_t id) {
    const RecordedLocation *location = &recording->locations[id];
    Clock clock = location->clock;
    g_auto(SpoolReader) steps = steps_open(recording, id);
    g_auto(OpenCalls) open = open_calls_new(location);
    for (Step step = {0}; step_read(&steps, &step); open_calls_take(&open, step)) {
        end_turn(&turns, &open, clock_ns(&clock, step.time));
    }
    /* The calls that are never left end at the location's last event. */
    end_turn(&turns, &open, clock_ns(&clock, location->last_time));
}

static int64_t first_call_ns(const Recording *recording, uint32_t id) {
    g_auto(SpoolReader) steps = steps_open(recording, id);
    Step first = {0};
    return step_read(&steps, &first) ? recording_ns(recording, id, first.time) : INT64_MAX;
}

static void find_turns(void *context, int worker, size_t id) {
    const Search *search = context;
    const Recording *recording = search->timelines->recording;
    LocationTurns *found = &search->timelines->locations[id];
    found->first_call_ns = first_call_ns(recording, (uint32_t)id);
    if (found->first_call_ns == INT64_MAX) {
        return;
    }
    SpoolWriter writer = {recording->walk_spool, .piece_size = recording_piece_size(recording)};
    TurnWriter turns = {
        .paths = recording->paths.settled,
        .coding = turn_coding_of(recording, (uint32_t)id),
        .writer = &writer,
        .longest = longest_search_begin(search->longest, worker, (uint32_t)id),
    };
    take_steps(turns, recording, (uint32_t)id);
    longest_search_end(turns.longest);
    found->run = spool_finish(&writer);
}

Timelines timelines_find(const Waits *waits, LongestCalls *longest) {
    const Recording *recording = waits->recording;
    uint32_t count = recording_location_count(recording);
    Timelines timelines = {recording, waits, path_facts_new(recording),
                           g_new0(LocationTurns, count)};
    Ranks *ranks = recording->workers->ranks;
    JobPlaces places = location_places(recording);
    jobs_share(recording->workers, count, places, find_turns, &(Search){&timelines, longest});
    spool_gather_runs(recording->walk_spool, ranks, RUN_FIELDS_OF(timelines.locations, count, run));
    gather_by_place(ranks, places, FIELDS_OF(timelines.locations, count, first_call_ns));
    return timelines;
}

void timelines_clear(Timelines *timelines) {
    for (uint32_t id = 0; id < recording_location_count(timelines->recording); id++) {
        spool_run_free(timelines->locations[id].run);
    }
    g_free(timelines->locations);
    g_free(timelines->paths);
}

Timeline timeline_open_turns(const Timelines *timelines, uint32_t location) {
    Timeline timeline = {
        .turn.coding = turn_coding_of(timelines->recording, location),
        .wait = {.start_ns = INT64_MAX, .end_ns = INT64_MAX},
        .turns = {.spool = timelines->recording->walk_spool,
                  .run = timelines->locations[location].run},
    };
    turn_pass(&timeline.turn, &timeline.turns);
    return timeline;
}

Timeline timeline_open(const Timelines *timelines, uint32_t location) {
    Timeline timeline = timeline_open_turns(timelines, location);
    timeline.waits = waits_open(timelines->waits, location);
    timeline.wait = (Wait){0};
    timeline_pass_wait(&timeline);
    return timeline;
}

void timeline_clear(Timeline *timeline) {
    spool_reader_clear(&timeline->turns);
    spool_reader_clear(&timeline->waits);
}

void timeline_pass_wait(Timeline *timeline) {
    timeline->last_wait = timeline->wait;
    timeline->wait = waits_next(&timeline->waits);
    /* A walk through many locations side by side has too many streams for the CPU to foresee. */
    if (timeline->wait.end_ns < INT64_MAX && timeline->turn.next) {
        __builtin_prefetch(timeline->waits.bytes.next + PREFETCH_BYTES);
        __builtin_prefetch(timeline->turn.next + PREFETCH_BYTES);
    }
}
