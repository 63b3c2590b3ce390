#include "ingest/states/nester.h"

#include "ingest/record/steps.h"

enum {
    BATCH_STEPS = 256 /* which fit the CPU's first cache */
};

typedef struct {
    int64_t id;
    int64_t parent; /* the state entered last of those open at its entry */
    int64_t start_ns;
    int64_t exclusive_ns;
    SettledPath path;
    uint32_t depth;
    bool is_unfinished;
    bool has_ended; /* below a state that outlives it; the top one is always open */
} OpenState;

/* Lies below all states, so that there always is a top one. Its callees have depth 0. */
static const OpenState GROUND = {.id = -1, .path = {NO_ID, NO_ID}, .depth = UINT32_MAX};

struct Nester {
    const Recording *recording;
    StateOutput output;
    BatchListener listen;
    void *context;

    uint32_t location;
    const RecordedLocation *recorded;
    int64_t now;
    int64_t next_id;
    int64_t next_seek_state; /* the id from which on a seek point is due */
    VECTOR(OpenState) open;  /* in order of entry */
    OpenState *top;          /* the last of those */
    size_t ended_count;
    VECTOR(bool) is_depth_taken;

    NestedStep *next_step;
    NestedStep batch[BATCH_STEPS];
};

Nester *nester_new(const Recording *recording, StateOutput output, BatchListener listen,
                   void *context) {
    Nester *nester = g_new(Nester, 1);
    *nester = (Nester){recording, output, listen, context, .next_step = nester->batch};
    nester->top = VECTOR_PUSH(nester->open);
    return nester;
}

void nester_free(Nester *nester) {
    g_free(nester->open.items);
    g_free(nester->is_depth_taken.items);
    g_free(nester);
}

static void hand_over_batch(Nester *nester) {
    nester->listen(nester->context, (StepBatch){nester->batch, nester->next_step});
    nester->next_step = nester->batch;
}

ALWAYS_INLINE void add_step(Nester *nester, NestedStep step) {
    *nester->next_step++ = step;
    if (G_UNLIKELY(nester->next_step == nester->batch + BATCH_STEPS)) {
        hand_over_batch(nester);
    }
}

static void store_seek_point(Nester *nester, int64_t time) {
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (size_t i = 1; i < nester->open.count; i++) {
        if (!nester->open.items[i].has_ended) {
            g_array_append_val(ids, nester->open.items[i].id);
        }
    }
    TileStore *store = nester->output.seek_points;
    seek_point_encode(store->blob, &(SeekPoint){nester->next_id, ids});
    tile_store_put(store, TILE_LAYER_SEEK, (Tile){0, time});
    nester->next_seek_state = nester->next_id + SEEK_ROWS;
}

ALWAYS_INLINE void advance(Nester *nester, int64_t time) {
    if (G_UNLIKELY(nester->next_id >= nester->next_seek_state) && time > nester->now) {
        store_seek_point(nester, time);
    }
    nester->top->exclusive_ns += time - nester->now;
    nester->now = time;
}

static uint32_t take_deeper(Nester *nester, size_t depth) {
    while (depth < nester->is_depth_taken.count && nester->is_depth_taken.items[depth]) {
        const bool *taken = nester->is_depth_taken.items;
        const bool *vacant = memchr(taken + depth, false, nester->is_depth_taken.count - depth);
        depth = vacant ? (size_t)(vacant - taken) : nester->is_depth_taken.count;
    }
    if (depth == nester->is_depth_taken.count) {
        (void)VECTOR_PUSH(nester->is_depth_taken);
    }
    return (uint32_t)depth;
}

ALWAYS_INLINE uint32_t take_depth(Nester *nester, uint32_t depth) {
    if (G_UNLIKELY(depth >= nester->is_depth_taken.count || nester->is_depth_taken.items[depth])) {
        depth = take_deeper(nester, depth);
    }
    nester->is_depth_taken.items[depth] = true;
    return depth;
}

/* `stored_depth` is NO_ID unless the state is a stored one, which has its own depth and leave. */
ALWAYS_INLINE void enter(Nester *nester, SettledPath path, uint32_t stored_depth) {
    const OpenState *top = nester->top;
    int64_t id = nester->next_id++;
    int64_t parent = top->id;
    uint32_t depth = top->depth + 1;
    bool is_unfinished = false;
    if (G_UNLIKELY(nester->recorded->is_tangled)) {
        uint64_t number = (uint64_t)(id - nester->recorded->first_state);
        is_unfinished = bitset_has(&nester->recorded->unfinished, number);
        if (stored_depth != NO_ID) {
            parent = GROUND.id;
            depth = stored_depth;
        } else if (bitset_has(&nester->recorded->outliving, number)) {
            depth = 0; /* a chain of overlaps would sink for ever if each lay below the last */
        }
    }
    depth = take_depth(nester, depth);
    int64_t now = nester->now;
    nester->top = VECTOR_PUSH(nester->open);
    *nester->top = (OpenState){id, parent, now, 0, path, depth, is_unfinished, false};
    if (G_LIKELY(nester->output.rows)) {
        *state_rows_add(nester->output.rows) = (StateRow){
            .start_ns = now,
            .duration_ns = STATE_IS_OPEN,
            .location = nester->location,
            .region = path.region,
            .depth = depth,
            .path = path.path,
            .is_unfinished = is_unfinished,
        };
    }
    add_step(nester, (NestedStep){now, STEP_IS_ENTER, path, path, depth, depth});
}

/* Once it is no longer the top state. */
ALWAYS_INLINE void end_state(Nester *nester, const OpenState *state) {
    int64_t duration_ns = nester->now - state->start_ns;
    if (G_LIKELY(nester->output.rows)) {
        state_rows_end(nester->output.rows, state->id, duration_ns, state->exclusive_ns);
        nester->output.exclusive_ns[state->path.region] += (uint64_t)state->exclusive_ns;
    }
    nester->is_depth_taken.items[state->depth] = false;
    add_step(nester, (NestedStep){nester->now, duration_ns, state->path, nester->top->path,
                                  state->depth, nester->top->depth});
}

/* For a state that need not be the top one, or may lie on ended ones. */
static void end_state_at(Nester *nester, size_t index) {
    nester->open.items[index].has_ended = true;
    nester->ended_count++;
    while (VECTOR_LAST(nester->open)->has_ended) {
        nester->open.count--;
        nester->ended_count--;
    }
    nester->top = VECTOR_LAST(nester->open);
    end_state(nester, &nester->open.items[index]);
}

static void drop_ended(Nester *nester) {
    size_t kept = 0;
    for (size_t i = 0; i < nester->open.count; i++) {
        if (!nester->open.items[i].has_ended) {
            nester->open.items[kept++] = nester->open.items[i];
        }
    }
    nester->open.count = kept;
    nester->top = VECTOR_LAST(nester->open);
    nester->ended_count = 0;
}

static int compare_ids(const void *id, const void *state) {
    return order_of(*(const int64_t *)id, ((const OpenState *)state)->id);
}

/* Ends any state, and with it the unfinished ones that it called. */
static void leave_slowly(Nester *nester, int64_t id) {
    const OpenState *left =
        bsearch(&id, nester->open.items, nester->open.count, sizeof *left, compare_ids);
    size_t index = (size_t)(left - nester->open.items);
    end_state_at(nester, index);
    for (index++; index < nester->open.count; index++) {
        const OpenState *above = &nester->open.items[index];
        if (above->has_ended) {
            continue;
        }
        if (above->parent != id || !above->is_unfinished) {
            break;
        }
        id = above->id;
        end_state_at(nester, index);
    }
    if (nester->ended_count > nester->open.count / 2) {
        drop_ended(nester);
    }
}

ALWAYS_INLINE void leave(Nester *nester, int64_t id) {
    const OpenState *top = nester->top;
    if (G_LIKELY(top->id == id && !top[-1].has_ended)) {
        nester->open.count--;
        nester->top--;
        end_state(nester, top);
    } else {
        leave_slowly(nester, id);
    }
}

static void take_steps(Nester *restrict nester) {
    const Recording *recording = nester->recording;
    const SettledPath *paths = recording->paths.settled;
    g_auto(SpoolReader) reader = steps_open(recording, nester->location);
    Clock clock = nester->recorded->clock;
    for (Step step = {0}; step_read(&reader, &step);) {
        advance(nester, clock_ns(&clock, step.time));
        if (step.is_leave) {
            leave(nester, nester->next_id - 1 - (int64_t)step.subject);
        } else {
            enter(nester, paths[key_low(step.subject)], key_high(step.subject) - 1);
        }
    }
}

int32_t nester_walk(Nester *nester, uint32_t location) {
    const RecordedLocation *recorded = &nester->recording->locations[location];
    nester->location = location;
    nester->recorded = recorded;
    nester->now = 0;
    nester->next_id = recorded->first_state;
    nester->next_seek_state = nester->output.rows ? recorded->first_state + SEEK_ROWS : INT64_MAX;
    nester->open.items[0] = GROUND;
    nester->is_depth_taken.count = 0;
    take_steps(nester);
    while (nester->open.count > 1) {
        advance(nester, recording_ns(nester->recording, location, recorded->last_time));
        end_state_at(nester, nester->open.count - 1);
    }
    hand_over_batch(nester);
    return (int32_t)nester->is_depth_taken.count - 1;
}
