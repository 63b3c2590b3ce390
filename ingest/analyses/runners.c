#include "ingest/analyses/runners.h"

#include "ingest/analyses/floors.h"

enum {
    LONGEST_CHAIN = 1024 /* of waits that end at one instant */
};

typedef struct {
    Timeline timeline;
    int64_t started_ns; /* of a thread that another starts, until it is first held; else -1 */
    int64_t ended_ns;   /* it saves nothing after this */
    uint32_t scenarios; /* those in which it is a cause */
    int64_t *floors_ns; /* by region, if there are any such scenarios */
    int64_t waited_ns;  /* this is saved in all scenarios, and is not part of the next */
    int64_t saved_ns[];
} Runner;

struct Runners {
    const Causes *causes;
    const Scenarios *scenarios;
    const Leg *leg;
    const atomic_bool *takes_part;
    Floors *floors;
    Runner **of_location; /* made when first needed */
    GArray *finishers;    /* uint32_t: the locations whose ends are the run's */
    int64_t last_end_ns;  /* of those */
};

/* A process ends with its first thread, or where that has no dependencies, with the threads that
 * do. Any other thread, as a runtime's helper, would only pin the end to where it was. */
static void find_finishers(Runners *runners, const atomic_bool *takes_part) {
    const Recording *recording = runners->causes->waits->recording;
    const Definitions *definitions = &recording->definitions;
    uint32_t count = recording_location_count(recording);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        guint before = runners->finishers->len;
        for (; end < count && definitions_first_of_process(definitions, end) == first; end++) {
            if (takes_part[end] && (end == first || !takes_part[first])) {
                g_array_append_val(runners->finishers, end);
            }
        }
        uint32_t process = recording_location_info(recording, first)->process;
        if (runners->finishers->len == before && recording->locations[first].states > 0 &&
            definitions_process(definitions, process)->info.rank >= 0) {
            g_array_append_val(runners->finishers, first);
        }
    }
}

static int64_t start_of_thread(const Timelines *timelines, uint32_t location) {
    const Definitions *definitions = &timelines->recording->definitions;
    bool is_first = definitions_first_of_process(definitions, location) == location;
    return is_first ? -1 : timelines->turns.locations[location].first_call_ns;
}

static Runner *runner_new(const Runners *runners, uint32_t location) {
    Runner *runner =
        g_malloc0(sizeof *runner + (size_t)runners->scenarios->count * sizeof(int64_t));
    runner->timeline = leg_timeline(runners->leg, location);
    runner->started_ns = start_of_thread(runners->causes->timelines, location);
    runner->ended_ns = runners->causes->span->to_ns;
    runner->scenarios = runners->scenarios->of_location[location];
    if (runner->scenarios != 0) {
        runner->floors_ns = floors_of(runners->floors, location);
    }
    return runner;
}

static inline Runner *runner_of(Runners *runners, uint32_t location) {
    if (G_UNLIKELY(!runners->of_location[location])) {
        runners->of_location[location] = runner_new(runners, location);
    }
    return runners->of_location[location];
}

Runners *runners_new(const Causes *causes, const Scenarios *scenarios, const Leg *leg,
                     const atomic_bool *takes_part) {
    Runners *runners = g_new(Runners, 1);
    *runners = (Runners){
        .causes = causes,
        .scenarios = scenarios,
        .leg = leg,
        .takes_part = takes_part,
        .floors = floors_new(causes, scenarios),
        .of_location = g_new0(Runner *, recording_location_count(causes->waits->recording)),
        .finishers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    find_finishers(runners, takes_part);
    for (guint i = 0; i < runners->finishers->len; i++) {
        uint32_t location = g_array_index(runners->finishers, uint32_t, i);
        Runner *runner = runner_of(runners, location);
        runner->ended_ns = MIN(runner->ended_ns, causes->span->locations[location].ended_ns);
        runners->last_end_ns = MAX(runners->last_end_ns, runner->ended_ns);
    }
    return runners;
}

void runners_free(Runners *runners) {
    for (uint32_t id = 0; id < recording_location_count(runners->causes->waits->recording); id++) {
        g_autofree Runner *runner = runners->of_location[id];
        if (runner) {
            timeline_clear(&runner->timeline);
            g_free(runner->floors_ns);
        }
    }
    g_free(runners->of_location);
    floors_free(runners->floors);
    g_array_unref(runners->finishers);
    g_free(runners);
}

static void save(Runner *runner, uint32_t scenarios, int64_t ns) {
    for (uint32_t mask = scenarios; mask != 0; mask &= mask - 1) {
        runner->saved_ns[__builtin_ctz(mask)] += ns;
    }
}

typedef struct {
    const PathMasks *masks;
    const PathFacts *paths;
    Runner *runner;
} Saving;

/* A cause is spared all of a turn but its floor, which it keeps before the turn's end. */
ALWAYS_INLINE void save_turn(void *context, uint32_t path, int64_t ns, int64_t rest_ns) {
    const Saving *saving = context;
    Runner *runner = saving->runner;
    PathMasks masks = saving->masks[path];
    save(runner, masks.everywhere, ns);
    uint32_t as_cause = masks.at_causes & runner->scenarios;
    if (G_UNLIKELY(as_cause != 0)) {
        int64_t kept_ns = runner->floors_ns[saving->paths[path].region] - rest_ns;
        save(runner, as_cause, ns - CLAMP(kept_ns, 0, ns));
    }
}

static void run_to(const Runners *runners, Runner *runner, int64_t until_ns) {
    Timeline *timeline = &runner->timeline;
    int64_t from_ns = runners->causes->span->from_ns;
    if (G_UNLIKELY(timeline->now_ns < from_ns)) { /* nothing before the run's span is changed */
        timeline_skip(timeline, MIN(from_ns, until_ns));
    }
    Saving saving = {runners->scenarios->of_path, runners->causes->paths, runner};
    while (timeline->now_ns < until_ns) {
        if (timeline_is_waiting(timeline)) {
            int64_t end_ns = MIN(until_ns, timeline->wait.end_ns);
            runner->waited_ns += end_ns - timeline->now_ns;
            timeline_skip(timeline, end_ns);
        } else {
            timeline_visit(timeline, MIN(until_ns, timeline->wait.start_ns), save_turn, &saving);
        }
    }
}

/* Returns the time that it has reached, less its waits. */
static inline int64_t advance(const Runners *runners, Runner *runner, int64_t time_ns) {
    int64_t until_ns = MIN(time_ns, runner->ended_ns);
    if (runner->timeline.now_ns < until_ns) {
        run_to(runners, runner, until_ns);
    }
    return time_ns - runner->waited_ns;
}

static void raise_latest(Runners *runners, Runner *runner, int64_t time_ns, int64_t *latest) {
    int64_t reached_ns = advance(runners, runner, time_ns);
    for (int i = 0; i < runners->scenarios->count; i++) {
        latest[i] = MAX(latest[i], reached_ns - runner->saved_ns[i]);
    }
}

/* The wait that a timeline was in just before the time that it has reached, or NULL. */
static const Wait *wait_up_to(const Timeline *timeline, int64_t time_ns) {
    const Wait *wait = timeline->wait.start_ns < time_ns ? &timeline->wait : &timeline->last_wait;
    return wait->start_ns < time_ns && time_ns <= wait->end_ns ? wait : NULL;
}

void runners_arrive(Runners *runners, uint32_t location, int64_t time_ns, int64_t *latest) {
    /* Where messages take no time, it may arrive in the instant in which its own wait ends, before
     * it has been held to that wait's partner. A thread may even let another go on while it waits.
     */
    for (int link = 0; link < LONGEST_CHAIN; link++) {
        Runner *runner = runner_of(runners, location);
        raise_latest(runners, runner, time_ns, latest);
        const Wait *wait = wait_up_to(&runner->timeline, time_ns);
        /* A thread that is yet to start, though it is being joined, holds nobody back. */
        if (!wait || runner_of(runners, wait->partner)->started_ns >= time_ns) {
            return;
        }
        location = wait->partner;
    }
}

/* A thread starts as much sooner as its process's first thread is by then. A wait of that one which
 * is not yet over has saved nothing. */
static void start_thread(Runners *runners, Runner *thread, uint32_t location) {
    const Definitions *definitions = &runners->causes->waits->recording->definitions;
    Runner *first = runner_of(runners, definitions_first_of_process(definitions, location));
    int64_t time_ns = thread->started_ns;
    advance(runners, first, time_ns);
    const Wait *wait = wait_up_to(&first->timeline, time_ns);
    int64_t from_ns = wait ? MAX(wait->start_ns, runners->causes->span->from_ns) : time_ns;
    int64_t waiting_ns = MAX(time_ns - from_ns, 0);
    for (int i = 0; i < runners->scenarios->count; i++) {
        thread->saved_ns[i] = MAX(first->saved_ns[i] + first->waited_ns - waiting_ns, 0);
    }
    thread->started_ns = -1;
}

void runners_hold(Runners *runners, uint32_t location, int64_t time_ns, const int64_t *latest) {
    Runner *runner = runner_of(runners, location);
    if (time_ns > runner->ended_ns) {
        return;
    }
    int64_t reached_ns = advance(runners, runner, time_ns);
    if (time_ns == runner->started_ns && runner->waited_ns == 0) {
        start_thread(runners, runner, location);
    }
    for (int i = 0; i < runners->scenarios->count; i++) {
        runner->saved_ns[i] = MIN(runner->saved_ns[i], reached_ns - latest[i]);
    }
}

void runners_measure(Runners *runners, int64_t time_ns, int64_t *reached) {
    int count = runners->scenarios->count;
    memset(reached, 0, (size_t)count * sizeof *reached);
    for (guint i = 0; i < runners->finishers->len; i++) {
        Runner *runner = runner_of(runners, g_array_index(runners->finishers, uint32_t, i));
        raise_latest(runners, runner, MIN(time_ns, runner->ended_ns), reached);
    }
    for (int i = 0; i < count; i++) {
        reached[i] += MAX(time_ns - runners->last_end_ns, 0);
    }
}

bool runners_are_level(Runners *runners, int64_t time_ns, int64_t *reached) {
    runners_measure(runners, time_ns, reached);
    for (uint32_t id = 0; id < recording_location_count(runners->causes->waits->recording); id++) {
        if (!runners->takes_part[id] && !runners->of_location[id]) {
            continue;
        }
        Runner *runner = runner_of(runners, id);
        int64_t reached_ns = advance(runners, runner, time_ns);
        bool is_level = runner->started_ns <= time_ns && time_ns < runner->ended_ns;
        for (int i = 0; i < runners->scenarios->count; i++) {
            is_level &= reached_ns - runner->saved_ns[i] == reached[i];
        }
        if (!is_level) {
            return false;
        }
    }
    return true;
}
