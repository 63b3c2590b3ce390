#include "ingest/analyses/replay.h"

#include "ingest/analyses/runners.h"
#include "ingest/base/time_heap.h"

enum {
    /* Messages beyond so many under way are sent far ahead of their receives, and are let go. */
    MOST_UNDER_WAY = 1 << 18,
    MOST_MEASUREMENTS = 4096,
    FEWEST_MEASUREMENTS = 64,
    MEASURED_LOCATIONS = 1 << 21, /* in all the measurements together */
};

/* A row of `ideal_times`. */
typedef struct {
    int64_t time_ns;
    int64_t ideal_ns;
} IdealTime;

/* What a leg but the last hands on to the next. */
typedef struct {
    bool is_level;
    size_t held; /* releases that are yet to come */
    int64_t saved_ns[MAX_SCENARIOS];
} LegEnd;

typedef struct {
    size_t most_held;
    LegEnd end;
} LegResult;

struct RunReplay {
    const Legs *legs;
    LegResult *results; /* by leg */
    const Causes *causes;
    const Handovers *handovers;
    Scenarios scenarios;
    int64_t ends_ns[MAX_SCENARIOS];
    GArray *ideal_times; /* IdealTime */
};

/* A dependency that has begun, and has effects left to hold. */
typedef struct {
    int64_t missing; /* handovers that are yet to come */
    int64_t held;    /* its releases that are yet to come */
    /* Most members of a collective are released at one time, and share a place in the queue. */
    VECTOR(uint32_t) together;
    int64_t together_ns;
} UnderWay;

typedef struct {
    RunReplay *replay;
    Runners *runners;
    size_t scenarios;
    VECTOR(UnderWay) under_way;
    VECTOR(int64_t) latest; /* for each of those and each scenario, its causes' latest arrival */
    VECTOR(uint32_t) vacant;
    GHashTable *incomplete; /* by dependency: an index into `under_way`, plus 1 */
    uint64_t recent;        /* the dependency that was last looked up there */
    uint32_t recent_number; /* and its entry, or 0 */
    TimeHeap releases;      /* each is key_of_pair(such an index, the effect's location or NO_ID) */
    size_t most_held;       /* of those at a time */
    size_t measurements;
    int64_t measure_at_ns;
} Walk;

RunReplay *run_replay_new(const Handovers *handovers, const Causes *causes, const Legs *legs) {
    RunReplay *replay = g_new0(RunReplay, 1);
    replay->legs = legs;
    replay->results = g_new0(LegResult, legs->count);
    replay->causes = causes;
    replay->handovers = handovers;
    replay->ideal_times = g_array_new(FALSE, FALSE, sizeof(IdealTime));
    return replay;
}

void run_replay_free(RunReplay *replay) {
    scenarios_clear(&replay->scenarios);
    g_array_unref(replay->ideal_times);
    g_free(replay->results);
    g_free(replay);
}

static int64_t *latest_of(const Walk *walk, uint32_t index) {
    return &walk->latest.items[index * walk->scenarios];
}

static UnderWay *under_way_at(const Walk *walk, uint32_t index) {
    g_assert(index < walk->under_way.count);
    return &walk->under_way.items[index];
}

static uint32_t begin_dependency(Walk *walk, int64_t handovers) {
    if (walk->vacant.count == 0) {
        *VECTOR_PUSH(walk->vacant) = (uint32_t)walk->under_way.count;
        *VECTOR_PUSH(walk->under_way) = (UnderWay){0};
        for (size_t i = 0; i < walk->scenarios; i++) {
            (void)VECTOR_PUSH(walk->latest);
        }
    }
    uint32_t index = walk->vacant.items[--walk->vacant.count];
    under_way_at(walk, index)->missing = handovers;
    memset(latest_of(walk, index), 0, walk->scenarios * sizeof(int64_t));
    return index;
}

static void end_if_done(Walk *walk, uint32_t index) {
    if (under_way_at(walk, index)->missing == 0 && under_way_at(walk, index)->held == 0) {
        *VECTOR_PUSH(walk->vacant) = index;
    }
}

static uint32_t find_dependency(Walk *walk, const Handover *handover) {
    if (handover->count == 1) {
        return begin_dependency(walk, 1);
    }
    gpointer key = GSIZE_TO_POINTER(handover_dependency(handover));
    uint32_t number = walk->recent_number;
    if (number == 0 || walk->recent != handover_dependency(handover)) {
        number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->incomplete, key));
    }
    if (number == 0) {
        number = begin_dependency(walk, handover->count) + 1;
        g_hash_table_insert(walk->incomplete, key, GUINT_TO_POINTER(number));
    } else if (under_way_at(walk, number - 1)->missing == 1) {
        g_hash_table_remove(walk->incomplete, key);
    }
    walk->recent = handover_dependency(handover);
    walk->recent_number = number;
    return number - 1;
}

static void release_before(Walk *walk, int64_t time_ns) {
    while (walk->releases.count > 0 && walk->releases.items[0].time < time_ns) {
        Timed release = time_heap_pop(&walk->releases);
        uint32_t index = key_high(release.what);
        UnderWay *dependency = under_way_at(walk, index);
        const int64_t *latest = latest_of(walk, index);
        if (key_low(release.what) != NO_ID) {
            runners_hold(walk->runners, key_low(release.what), release.time, latest);
        } else {
            for (size_t i = 0; i < dependency->together.count; i++) {
                runners_hold(walk->runners, dependency->together.items[i], release.time, latest);
            }
            dependency->together.count = 0;
        }
        dependency->held--;
        end_if_done(walk, index);
    }
}

/* The measurements are evenly spread, with the first and the last at the ends of the run's span. */
static void plan_next_measurement(Walk *walk) {
    const RunSpan *span = walk->replay->causes->span;
    int64_t at_ns = walk->measure_at_ns;
    int64_t step_ns = (span->to_ns - span->from_ns) / (int64_t)walk->measurements + 1;
    walk->measure_at_ns = at_ns < span->to_ns ? MIN(at_ns + step_ns, span->to_ns) : INT64_MAX;
}

static void measure_before(Walk *walk, int64_t time_ns) {
    RunReplay *replay = walk->replay;
    while (walk->measure_at_ns < time_ns) {
        int64_t at_ns = walk->measure_at_ns;
        release_before(walk, at_ns + 1);
        runners_measure(walk->runners, at_ns, replay->ends_ns);
        IdealTime ideal = {at_ns, replay->ends_ns[SCENARIO_IDEAL]};
        g_array_append_val(replay->ideal_times, ideal);
        plan_next_measurement(walk);
    }
}

static void await_release(Walk *walk, uint32_t index, const Handover *handover) {
    UnderWay *dependency = under_way_at(walk, index);
    uint32_t effect = handover->effect;
    bool is_first = dependency->together.count == 0;
    if (handover->count > 1 && (is_first || dependency->together_ns == handover->released_ns)) {
        *VECTOR_PUSH(dependency->together) = effect;
        if (!is_first) {
            return;
        }
        dependency->together_ns = handover->released_ns;
        effect = NO_ID;
    }
    dependency->held++;
    time_heap_push(&walk->releases, (Timed){handover->released_ns, key_of_pair(index, effect)});
    walk->most_held = MAX(walk->most_held, walk->releases.count);
}

static void hand_over(Walk *walk, const Handover *handover) {
    measure_before(walk, handover->time_ns);
    release_before(walk, handover->time_ns);
    bool is_far_ahead = handover->count == 1 && handover->released_ns > handover->time_ns;
    if (is_far_ahead && walk->releases.count >= MOST_UNDER_WAY) {
        return;
    }
    uint32_t index = find_dependency(walk, handover);
    under_way_at(walk, index)->missing--;
    if (handover->cause != NO_ID) {
        runners_arrive(walk->runners, handover->cause, handover->time_ns, latest_of(walk, index));
    }
    if (handover->effect != NO_ID) {
        await_release(walk, index, handover);
    }
    end_if_done(walk, index);
}

static void hand_over_all(Walk *walk, const Leg *leg) {
    const Handovers *handovers = walk->replay->handovers;
    int64_t from_ns = leg->start->time_ns;
    int64_t to_ns = leg->end->time_ns;
    while (walk->measure_at_ns <= from_ns) {
        plan_next_measurement(walk);
    }
    size_t last = epochs_partition_of(&handovers->epochs, to_ns);
    for (size_t partition = epochs_partition_of(&handovers->epochs, from_ns); partition <= last;
         partition++) {
        g_autoptr(SortedRecords) sorted = shuffle_sort(handovers->by_time, partition);
        g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
        for (const Handover *handover; (handover = record_cursor_next(cursor));) {
            if (from_ns < handover->time_ns && handover->time_ns <= to_ns) {
                hand_over(walk, handover);
            }
        }
    }
}

static LegEnd end_leg(Walk *walk, int64_t end_ns) {
    measure_before(walk, end_ns + 1);
    release_before(walk, end_ns + 1);
    int64_t reached_ns[MAX_SCENARIOS];
    LegEnd end = {.is_level = runners_are_level(walk->runners, end_ns, reached_ns) &&
                              g_hash_table_size(walk->incomplete) == 0,
                  .held = walk->releases.count};
    for (size_t i = 0; i < walk->scenarios; i++) {
        end.saved_ns[i] = end_ns - reached_ns[i];
        for (size_t held = 0; held < end.held; held++) {
            const int64_t *latest = latest_of(walk, key_high(walk->releases.items[held].what));
            end.is_level &= latest[i] <= reached_ns[i];
        }
    }
    return end;
}

static void walk_clear(Walk *walk) {
    for (size_t i = 0; i < walk->under_way.count; i++) {
        g_free(walk->under_way.items[i].together.items);
    }
    g_free(walk->under_way.items);
    g_free(walk->latest.items);
    g_free(walk->vacant.items);
    g_free(walk->releases.items);
}

static void walk_leg(RunReplay *replay, const Leg *leg) {
    uint32_t locations = recording_location_count(replay->causes->waits->recording);
    g_autoptr(Runners) runners =
        runners_new(replay->causes, &replay->scenarios, leg, replay->handovers->takes_part);
    g_autoptr(GHashTable) incomplete = key_table_new(NULL);
    Walk walk = {
        .replay = replay,
        .runners = runners,
        .scenarios = (size_t)replay->scenarios.count,
        .incomplete = incomplete,
        .measurements =
            CLAMP(MEASURED_LOCATIONS / locations, FEWEST_MEASUREMENTS, MOST_MEASUREMENTS),
        .measure_at_ns = replay->causes->span->from_ns,
    };
    hand_over_all(&walk, leg);
    LegResult *result = &replay->results[leg->number];
    result->most_held = walk.most_held;
    if (leg->end->time_ns < INT64_MAX) {
        result->end = end_leg(&walk, leg->end->time_ns);
        memset(replay->ends_ns, 0, sizeof replay->ends_ns); /* which only the last leg knows */
    } else {
        measure_before(&walk, INT64_MAX);
    }
    walk_clear(&walk);
}

void run_replay_walk(RunReplay *replay) {
    if (shuffle_count_before(replay->handovers->by_time, SHUFFLE_PARTITIONS) == 0) {
        return;
    }
    replay->scenarios = scenarios_choose(replay->causes);
    g_autoptr(Leg) leg = leg_open(replay->legs, WALK_OF_REPLAY);
    if (leg) {
        walk_leg(replay, leg);
    }
}

/* One walk would also have held what earlier legs have left, and might then have let messages go.
 */
static bool do_legs_join(const RunReplay *replay) {
    size_t left_held = 0;
    for (size_t leg = 1; leg < replay->legs->count; leg++) {
        const LegEnd *before = &replay->results[leg - 1].end;
        left_held += before->held;
        if (!before->is_level || left_held + replay->results[leg].most_held >= MOST_UNDER_WAY) {
            return false;
        }
    }
    return true;
}

static int compare_times(gconstpointer a, gconstpointer b) {
    return order_of(((const IdealTime *)a)->time_ns, ((const IdealTime *)b)->time_ns);
}

static void take_off_savings(RunReplay *replay) {
    for (size_t leg = 1; leg < replay->legs->count; leg++) {
        const int64_t *saved_ns = replay->results[leg - 1].end.saved_ns;
        for (int i = 0; i < replay->scenarios.count; i++) {
            replay->ends_ns[i] -= saved_ns[i];
        }
        int64_t start_ns = legs_start(replay->legs, leg)->time_ns;
        for (guint i = 0; i < replay->ideal_times->len; i++) {
            IdealTime *ideal = &g_array_index(replay->ideal_times, IdealTime, i);
            ideal->ideal_ns -= ideal->time_ns > start_ns ? saved_ns[SCENARIO_IDEAL] : 0;
        }
    }
}

static void walk_again_as_a_whole(RunReplay *replay) {
    memset(replay->ends_ns, 0, sizeof replay->ends_ns);
    g_array_set_size(replay->ideal_times, 0);
    g_autoptr(Leg) whole = leg_open_whole(replay->legs, WALK_OF_REPLAY);
    if (whole) {
        walk_leg(replay, whole);
    }
}

void run_replay_gather(RunReplay *replay) {
    Ranks *ranks = replay->causes->waits->recording->workers->ranks;
    gather_set_fields(ranks, ITEMS_OF(replay->results, replay->legs->count));
    bool are_joined = do_legs_join(replay);
    if (!are_joined) {
        walk_again_as_a_whole(replay);
    }
    gather_set_fields(ranks, ITEMS_OF(replay->ends_ns, MAX_SCENARIOS));
    gather_items(ranks, replay->ideal_times);
    g_array_sort(replay->ideal_times, compare_times);
    if (are_joined) {
        take_off_savings(replay);
    }
}

void run_replay_insert(const RunReplay *replay, Inserter *out) {
    insert_into(out, "replays");
    for (int i = 0; i < replay->scenarios.count; i++) {
        const Scenario *scenario = &replay->scenarios.items[i];
        const GArray *members = scenario->members;
        for (guint row = 0; row < (members ? members->len : 1); row++) {
            uint32_t location =
                members ? g_array_index(members, uint32_t, row) : scenario->location;
            insert_text(out, scenario->without);
            insert_integer_or_null(out, location != NO_ID, location);
            insert_integer(out, replay->ends_ns[i] - replay->causes->span->from_ns);
        }
    }
    insert_into(out, "ideal_times");
    for (guint i = 0; i < replay->ideal_times->len; i++) {
        IdealTime ideal = g_array_index(replay->ideal_times, IdealTime, i);
        insert_integer(out, ideal.time_ns);
        insert_integer(out, ideal.ideal_ns);
    }
}
