#include "ingest/record/pairing.h"

#include "ingest/record/steps.h"

typedef struct {
    int64_t state;
    int64_t time;
    int64_t latest_end; /* at which it is still nested: when its caller was left */
} Orphan;

void pairing_init(Pairing *pairing, TrackContext *context) {
    pairing->context = context;
    pairing->steps = (SpoolWriter){.spool = context->recording->step_spool,
                                   .piece_size = recording_piece_size(context->recording)};
    pairing->orphans = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

void pairing_clear(Pairing *pairing) {
    g_free(pairing->stack.items);
    g_free(pairing->heights);
    path_cache_clear(&pairing->paths);
    g_free(pairing->is_depth_taken.items);
    whole_states_clear(&pairing->whole);
    g_hash_table_unref(pairing->orphans);
}

static void grow_heights(Pairing *pairing, uint32_t region) {
    size_t count = 2 * ((size_t)region + 1);
    pairing->heights = g_renew(uint32_t, pairing->heights, count);
    memset(pairing->heights + pairing->height_count, 0,
           (count - pairing->height_count) * sizeof *pairing->heights);
    pairing->height_count = count;
}

G_GNUC_NO_INLINE static void refuse_depth(const TrackContext *context) {
    GError *error = NULL;
    ingest_refuse(&error,
                  "calls nest more than %d deep. Their leaves were probably not recorded; for "
                  "true recursion, filter the function out when recording",
                  MAX_STACK_DEPTH);
    failure_take(&context->recording->workers->failure, error);
}

ALWAYS_INLINE void write_leave_at(Pairing *pairing, int64_t state, int64_t time) {
    uint64_t entered_since = (uint64_t)(pairing->context->recorded->states - 1 - state);
    step_write(&pairing->steps, &pairing->last_step_time,
               (Step){time, .is_leave = true, .subject = entered_since});
}

static void note_outliving(Pairing *pairing, int64_t state, int64_t entered) {
    TrackContext *context = pairing->context;
    if (!bitset_has(&context->recorded->outliving, (uint64_t)state)) {
        bitset_add(&context->recorded->outliving, (uint64_t)state);
        finding_tally_add(&context->tallies[FINDING_OVERLAPPING_STATES], context->location,
                          entered);
    }
}

/* Leaves the whole states that end before `time`, and those that end then and are newer than
 * `state`. */
static void leave_whole_states(Pairing *pairing, int64_t time, int64_t state) {
    for (WholeState ended; whole_states_take_ended(&pairing->whole, time, state, &ended);) {
        write_leave_at(pairing, ended.state, ended.end);
        if (pairing_innermost(pairing) > ended.state) {
            VECTOR_LAST(pairing->stack)->outlives = true;
        }
    }
}

/* Call before a state is opened in any but the quick way. */
static void note_opening(Pairing *pairing) {
    RecordedLocation *recorded = pairing->context->recorded;
    size_t open = pairing->stack.count + pairing->whole.by_end.count + 1;
    recorded->most_open = MAX(recorded->most_open, open);
    pairing->quick_height = 0;
}

static bool may_open(Pairing *pairing) {
    if (G_UNLIKELY(pairing->stack.count + pairing->whole.by_end.count >= MAX_STACK_DEPTH)) {
        refuse_depth(pairing->context);
        return false;
    }
    note_opening(pairing);
    return true;
}

/* The call path of a state that begins now. `caller` is a whole state, or NULL. */
ALWAYS_INLINE uint32_t path_of(Pairing *pairing, uint32_t region, const WholeState *caller) {
    CallPath child = {pairing->stack.count > 0 ? VECTOR_LAST(pairing->stack)->path : NO_ID, region};
    if (caller && caller->state > pairing_innermost(pairing)) {
        child.parent = caller->path;
    }
    return call_paths_child(&pairing->context->recording->paths, &pairing->paths, child);
}

ALWAYS_INLINE int64_t write_enter(Pairing *pairing, uint64_t subject) {
    const TrackContext *context = pairing->context;
    RecordedLocation *recorded = context->recorded;
    int64_t state = recorded->states++;
    marks_note(&recorded->marks, recorded->states, context->time);
    step_write(&pairing->steps, &pairing->last_step_time,
               (Step){.time = context->time, .subject = subject});
    return state;
}

/* The stack and the heights must have room. */
ALWAYS_INLINE int64_t push_frame(Pairing *pairing, uint32_t region, const WholeState *caller) {
    uint32_t path = path_of(pairing, region, caller);
    Frame *frame = &pairing->stack.items[pairing->stack.count++];
    *frame = (Frame){pairing->context->recorded->states,
                     pairing->context->time,
                     region,
                     path,
                     pairing->heights[region],
                     false};
    pairing->heights[region] = (uint32_t)pairing->stack.count;
    return write_enter(pairing, path);
}

G_GNUC_NO_INLINE static int64_t enter_slowly(Pairing *pairing, uint32_t region) {
    int64_t time = pairing->context->time;
    leave_whole_states(pairing, time, NO_STATE);
    if (!may_open(pairing)) {
        return NO_STATE;
    }
    if (region >= pairing->height_count) {
        grow_heights(pairing, region);
    }
    VECTOR_MAKE_ROOM(pairing->stack);
    if (pairing->whole.by_end.count > 0) {
        return push_frame(pairing, region, whole_states_enclosing(&pairing->whole, time));
    }
    pairing->quick_height = MIN(pairing->context->recorded->most_open, pairing->stack.capacity);
    return push_frame(pairing, region, NULL);
}

int64_t pairing_enter(Pairing *pairing, uint32_t region) {
    bool is_quick = pairing->stack.count < pairing->quick_height && region < pairing->height_count;
    return G_LIKELY(is_quick) ? push_frame(pairing, region, NULL) : enter_slowly(pairing, region);
}

int64_t pairing_add_whole(Pairing *pairing, uint32_t region, int64_t end) {
    int64_t time = pairing->context->time;
    leave_whole_states(pairing, time, NO_STATE);
    if (!may_open(pairing)) {
        return NO_STATE;
    }
    pairing->context->recorded->is_tangled = true;
    uint32_t path = path_of(pairing, region, whole_states_enclosing(&pairing->whole, end));
    int64_t state = write_enter(pairing, path);
    if (whole_states_any_ends_before(&pairing->whole, end)) {
        note_outliving(pairing, state, time);
    }
    whole_states_add(&pairing->whole, (WholeState){state, time, end, .path = path});
    return state;
}

/* Leaves the next stored state that ends before now, or else ends now and is newer than `state`. */
static bool leave_stored(Pairing *pairing, int64_t state) {
    WholeState ended;
    if (!whole_states_take_ended(&pairing->whole, pairing->context->time, state, &ended)) {
        return false;
    }
    write_leave_at(pairing, ended.state, ended.end);
    pairing->is_depth_taken.items[ended.depth] = false;
    return true;
}

int64_t pairing_add_stored(Pairing *pairing, const StoredState *stored) {
    if (stored->depth == pairing->is_depth_taken.count) {
        *VECTOR_PUSH(pairing->is_depth_taken) = false;
    }
    /* A state that ends now may be the caller of this one, so it stays unless it is in the way. */
    bool *is_taken = &pairing->is_depth_taken.items[stored->depth];
    while (leave_stored(pairing, *is_taken ? NO_STATE : INT64_MAX)) {
    }
    *is_taken = true;
    pairing->context->recorded->is_tangled = true;
    note_opening(pairing);
    int64_t state = write_enter(pairing, key_of_pair(stored->depth + 1, stored->path));
    whole_states_add(&pairing->whole,
                     (WholeState){state, stored->start, stored->end, stored->path, stored->depth});
    if (stored->is_unfinished) {
        bitset_add(&pairing->context->recorded->unfinished, (uint64_t)state);
    }
    return state;
}

static const Frame *pop_frame(Pairing *pairing) {
    const Frame *frame = &pairing->stack.items[--pairing->stack.count];
    pairing->heights[frame->region] = frame->outer_height;
    return frame;
}

ALWAYS_INLINE int64_t write_leave(Pairing *pairing, int64_t state) {
    write_leave_at(pairing, state, pairing->context->time);
    return state;
}

static int64_t leave_top(Pairing *pairing) {
    const Frame *frame = pop_frame(pairing);
    if (G_UNLIKELY(frame->outlives)) {
        note_outliving(pairing, frame->state, frame->time);
    }
    if (G_UNLIKELY(pairing->whole.by_end.count > 0)) {
        const WholeState *newest = whole_states_enclosing(&pairing->whole, INT64_MIN);
        if (newest && newest->state > frame->state) {
            note_outliving(pairing, newest->state, newest->start);
        }
    }
    return write_leave(pairing, frame->state);
}

static void add_orphan(Pairing *pairing, const Frame *frame) {
    GArray *orphans = g_hash_table_lookup(pairing->orphans, GUINT_TO_POINTER(frame->region));
    if (!orphans) {
        orphans = g_array_new(FALSE, FALSE, sizeof(Orphan));
        g_hash_table_insert(pairing->orphans, GUINT_TO_POINTER(frame->region), orphans);
        pairing->has_had_orphans = true;
        pairing->context->recorded->is_tangled = true;
    }
    /* Frames that lay lower may be orphaned later, but are seldom many places out of order. */
    guint place = orphans->len;
    while (place > 0 && g_array_index(orphans, Orphan, place - 1).state > frame->state) {
        place--;
    }
    Orphan orphan = {frame->state, frame->time,
                     frame->outlives ? INT64_MIN : pairing->context->time};
    g_array_insert_vals(orphans, place, &orphan, 1);
}

static void orphan_frames_above(Pairing *pairing, size_t height) {
    for (size_t i = height; i < pairing->stack.count; i++) {
        add_orphan(pairing, &pairing->stack.items[i]);
    }
    while (pairing->stack.count > height) {
        pop_frame(pairing);
    }
}

/* Leaves the region's newest orphan, if that is newer than its frame at `height`. */
static int64_t leave_orphan(Pairing *pairing, uint32_t region, size_t height) {
    GArray *orphans = g_hash_table_lookup(pairing->orphans, GUINT_TO_POINTER(region));
    if (!orphans || orphans->len == 0) {
        return NO_STATE;
    }
    Orphan orphan = g_array_index(orphans, Orphan, orphans->len - 1);
    if (height > 0 && pairing->stack.items[height - 1].state > orphan.state) {
        return NO_STATE;
    }
    g_array_set_size(orphans, orphans->len - 1);
    if (pairing->context->time > orphan.latest_end) {
        note_outliving(pairing, orphan.state, orphan.time);
    }
    return write_leave(pairing, orphan.state);
}

G_GNUC_NO_INLINE static int64_t leave_irregularly(Pairing *pairing, uint32_t region) {
    leave_whole_states(pairing, pairing->context->time, pairing_innermost(pairing));
    size_t height = region < pairing->height_count ? pairing->heights[region] : 0;
    int64_t orphan = leave_orphan(pairing, region, height);
    if (orphan != NO_STATE) {
        return orphan;
    }
    bool is_stray = height == 0 && region != NO_ID;
    if (pairing->stack.count == 0 ||
        (is_stray && pairing->context->recording->dialect.drops_stray_leaves)) {
        track_context_note(pairing->context, FINDING_UNMATCHED_LEAVE);
        return NO_STATE;
    }
    if (is_stray) {
        track_context_note(pairing->context, FINDING_MISMATCHED_LEAVE);
    } else if (height > 0) {
        orphan_frames_above(pairing, height);
    }
    return leave_top(pairing);
}

/* An orphan of the top's region can be newer only if something was entered after the top. */
static inline bool is_left_plainly(const Pairing *pairing, const Frame *top) {
    const RecordedLocation *recorded = pairing->context->recorded;
    return G_LIKELY(!recorded->is_tangled) ||
           (!top->outlives && pairing->whole.by_end.count == 0 &&
            (!pairing->has_had_orphans || top->state + 1 == recorded->states));
}

int64_t pairing_leave(Pairing *pairing, uint32_t region) {
    const Frame *top = pairing->stack.count > 0 ? VECTOR_LAST(pairing->stack) : NULL;
    if (G_LIKELY(top && top->region == region && is_left_plainly(pairing, top))) {
        return write_leave(pairing, pop_frame(pairing)->state);
    }
    return leave_irregularly(pairing, region);
}

static gboolean mark_unfinished(gpointer region G_GNUC_UNUSED, gpointer value, gpointer data) {
    const GArray *orphans = value;
    TrackContext *context = data;
    for (guint i = 0; i < orphans->len; i++) {
        Orphan orphan = g_array_index(orphans, Orphan, i);
        bitset_add(&context->recorded->unfinished, (uint64_t)orphan.state);
        finding_tally_add(&context->tallies[FINDING_UNFINISHED_STATE], context->location,
                          orphan.time);
    }
    return TRUE;
}

void pairing_finish(Pairing *pairing) {
    leave_whole_states(pairing, INT64_MAX, NO_STATE);
    orphan_frames_above(pairing, 0);
    g_hash_table_foreach_remove(pairing->orphans, mark_unfinished, pairing->context);
    pairing->context->recorded->steps = spool_finish(&pairing->steps);
    pairing->has_had_orphans = false;
    pairing->last_step_time = 0;
    pairing->quick_height = 0;
    pairing->is_depth_taken.count = 0;
}
