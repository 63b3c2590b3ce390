#include "ingest/analyses/longest_calls.h"

enum {
    STATES_PER_BLOCK = 8192,
    /* A line names the region with most time in its window, so a block keeps only the leading
     * regions of each use. */
    REGIONS_PER_USE = 4,
};

/* A row of the table, with its key first. */
typedef struct {
    int64_t region;
    int64_t own_ns;
    int64_t state;
    int64_t location;
    int64_t from_ns;
    int64_t to_ns;
} LongestCall;

/* A state, counted from 0 on its location, and its own time so far. */
typedef struct {
    int64_t state;
    int64_t own_ns;
} OwnTime;

/* A region within one block of states. */
typedef struct {
    int64_t total_ns;
    OwnTime longest;
} Leader;

/* A search through one location after another. */
typedef struct {
    LongestCalls *calls;
    uint32_t location;
    int64_t now_ns;
    int64_t states;
    uint32_t region; /* of the innermost state; NO_ID, as is the next, if there is none */
    uint32_t depth;
    VECTOR(OwnTime) open; /* by depth plus 1 */
    SpoolReader waits;
    Wait wait;                /* the first that is not over */
    int64_t from_ns;          /* of the block */
    int64_t next_block;       /* the state with which the next one begins */
    Leader *leaders;          /* by region plus 1 */
    VECTOR(uint32_t) regions; /* those with time */
} Search;

struct LongestCalls {
    const Waits *waits;
    GAsyncQueue *idle_searches;
    RowSorter *rows;
};

static void search_free(gpointer unneeded) {
    Search *search = unneeded;
    g_free(search->open.items);
    g_free(search->leaders);
    g_free(search->regions.items);
    g_free(search);
}

LongestCalls *longest_calls_new(const Waits *waits, Output *output) {
    LongestCalls *calls = g_new0(LongestCalls, 1);
    calls->waits = waits;
    calls->idle_searches = g_async_queue_new_full(search_free);
    calls->rows = output_keyed_table(output, "longest_calls", RECORD_SHAPE(LongestCall, location));
    return calls;
}

void longest_calls_free(LongestCalls *calls) {
    g_async_queue_unref(calls->idle_searches);
    g_free(calls);
}

/* The regions of one use with the most time, the most first. Of equal ones, the earlier stays. */
typedef struct {
    uint32_t regions[REGIONS_PER_USE + 1];
    int count;
} Podium;

static void compete(Podium *podium, const Leader *leaders, uint32_t region) {
    int place = podium->count;
    for (; place > 0 && leaders[region].total_ns > leaders[podium->regions[place - 1]].total_ns;
         place--) {
        podium->regions[place] = podium->regions[place - 1];
    }
    podium->regions[place] = region;
    podium->count = MIN(podium->count + 1, REGIONS_PER_USE);
}

static void add_rows(const Search *search, const Podium *podium, int64_t to_ns) {
    const Recording *recording = search->calls->waits->recording;
    int64_t first_state = recording->locations[search->location].first_state;
    for (int place = 0; place < podium->count; place++) {
        uint32_t region = podium->regions[place];
        OwnTime longest = search->leaders[region + 1].longest;
        LongestCall row = {region,           longest.own_ns,  first_state + longest.state,
                           search->location, search->from_ns, to_ns};
        row_sorter_add(search->calls->rows, &row, 1);
    }
}

static void end_block(Search *search, int64_t states, int64_t to_ns) {
    const Recording *recording = search->calls->waits->recording;
    const uint32_t *regions = search->regions.items;
    Podium podiums[USE_COUNT] = {0};
    for (size_t i = 0; i < search->regions.count; i++) {
        Role role = recording_region_info(recording, regions[i])->role;
        compete(&podiums[role_use(role)], search->leaders + 1, regions[i]);
    }
    for (int use = 0; use < USE_COUNT; use++) {
        add_rows(search, &podiums[use], to_ns);
    }
    for (size_t i = 0; i < search->regions.count; i++) {
        search->leaders[regions[i] + 1] = (Leader){0};
    }
    search->regions.count = 0;
    search->from_ns = to_ns;
    search->next_block = states + STATES_PER_BLOCK;
}

/* Returns the waiting between two times. */
static int64_t pass_waits(Search *search, int64_t from_ns, int64_t to_ns) {
    int64_t waited_ns = 0;
    for (Wait *wait = &search->wait; wait->start_ns < to_ns; *wait = waits_next(&search->waits)) {
        waited_ns += MIN(wait->end_ns, to_ns) - MAX(wait->start_ns, from_ns);
        if (wait->end_ns > to_ns) {
            break;
        }
    }
    return waited_ns;
}

/* Takes a turn that may end a block, or hold waits. Returns its own time. */
G_GNUC_NO_INLINE static int64_t take_rare_turn(Search *search, int64_t from_ns, int64_t to_ns) {
    if (to_ns == from_ns) {
        return 0;
    }
    if (search->states >= search->next_block) {
        end_block(search, search->states, from_ns);
    }
    return to_ns - from_ns - pass_waits(search, from_ns, to_ns);
}

ALWAYS_INLINE void add_own_time(Search *search, uint32_t region, uint32_t depth, int64_t own_ns) {
    Leader *leader = &search->leaders[region + 1U];
    if (G_UNLIKELY(leader->total_ns == 0) && own_ns > 0 && region != NO_ID) {
        *VECTOR_PUSH(search->regions) = region;
    }
    leader->total_ns += own_ns;
    OwnTime *call = &search->open.items[depth + 1U];
    call->own_ns += own_ns;
    if (G_UNLIKELY(call->own_ns > leader->longest.own_ns) && own_ns > 0) {
        leader->longest = *call;
    }
}

ALWAYS_INLINE void enter(Search *search, uint32_t depth) {
    while (G_UNLIKELY(depth + 1U >= search->open.count)) {
        (void)VECTOR_PUSH(search->open);
    }
    search->open.items[depth + 1U] = (OwnTime){search->states++, 0};
}

static void add_steps(void *watch, StepBatch batch) {
    Search *search = watch;
    int64_t now_ns = search->now_ns;
    uint32_t region = search->region;
    uint32_t depth = search->depth;
    for (const NestedStep *step = batch.first; step < batch.end; step++) {
        bool is_rare = step->time > search->wait.start_ns || search->states >= search->next_block;
        add_own_time(search, region, depth,
                     G_UNLIKELY(is_rare) ? take_rare_turn(search, now_ns, step->time)
                                         : step->time - now_ns);
        now_ns = step->time;
        region = step->running.region;
        depth = step->running_depth;
        if (step->duration_ns == STEP_IS_ENTER) {
            enter(search, depth);
        }
    }
    search->now_ns = now_ns;
    search->region = region;
    search->depth = depth;
}

static void *begin_location(void *context, uint32_t location) {
    LongestCalls *calls = context;
    Search *search = g_async_queue_try_pop(calls->idle_searches);
    if (!search) {
        search = g_new0(Search, 1);
        search->calls = calls;
        search->leaders = g_new0(Leader, recording_region_count(calls->waits->recording) + 1);
        (void)VECTOR_PUSH(search->open);
    }
    search->location = location;
    search->now_ns = search->states = 0;
    search->region = search->depth = NO_ID;
    search->leaders[0] = (Leader){0}; /* these two take the time in no state */
    search->open.items[0] = (OwnTime){0};
    search->waits = waits_open(calls->waits, location);
    search->wait = waits_next(&search->waits);
    search->from_ns = 0;
    search->next_block = STATES_PER_BLOCK;
    return search;
}

static void end_location(void *watch) {
    Search *search = watch;
    end_block(search, 0, search->calls->waits->recording->duration_ns);
    spool_reader_clear(&search->waits);
    g_async_queue_push(search->calls->idle_searches, search);
}

StepWatcher longest_calls_watcher(LongestCalls *calls) {
    return (StepWatcher){calls, begin_location, add_steps, end_location};
}
