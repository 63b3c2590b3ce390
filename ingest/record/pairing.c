#include "ingest/record/pairing.h"

#include "ingest/record/steps.h"

typedef struct {
    int64_t state;
    int64_t time;
} Orphan;

void pairing_init(Pairing *pairing, TrackContext *context) {
    pairing->context = context;
    pairing->steps =
        (SpoolWriter){.spool = context->recording->spool, .piece_size = SPOOL_LARGE_PIECE};
    pairing->orphans = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

void pairing_clear(Pairing *pairing) {
    g_free(pairing->stack.items);
    g_free(pairing->heights);
    g_hash_table_unref(pairing->orphans);
}

static void grow_heights(Pairing *pairing, uint32_t region) {
    size_t count = 2 * ((size_t)region + 1);
    pairing->heights = g_renew(uint32_t, pairing->heights, count);
    memset(pairing->heights + pairing->height_count, 0,
           (count - pairing->height_count) * sizeof *pairing->heights);
    pairing->height_count = count;
}

static void refuse_depth(const TrackContext *context) {
    GError *error = NULL;
    ingest_refuse(&error,
                  "calls nest more than %d deep. Their leaves were probably not recorded; for "
                  "true recursion, filter the function out when recording",
                  MAX_STACK_DEPTH);
    failure_take(&context->recording->workers->failure, error);
}

void pairing_enter(Pairing *pairing, uint32_t region) {
    TrackContext *context = pairing->context;
    RecordedLocation *recorded = context->recorded;
    if (G_UNLIKELY(pairing->stack.count == MAX_STACK_DEPTH)) {
        refuse_depth(context);
        return;
    }
    if (G_UNLIKELY(region >= pairing->height_count)) {
        grow_heights(pairing, region);
    }
    CallPath child = {pairing->stack.count > 0 ? VECTOR_LAST(pairing->stack)->path : NO_ID, region};
    uint32_t path = call_paths_child(&context->recording->paths, &pairing->paths, child);
    *VECTOR_PUSH(pairing->stack) =
        (Frame){recorded->states++, context->time, region, path, pairing->heights[region]};
    pairing->heights[region] = (uint32_t)pairing->stack.count;
    recorded->most_open = MAX(recorded->most_open, pairing->stack.count);
    marks_note(&recorded->marks, recorded->states, context->time);
    step_write(&pairing->steps, &pairing->last_step_time,
               (Step){.time = context->time, .subject = path});
}

static const Frame *pop_frame(Pairing *pairing) {
    const Frame *frame = &pairing->stack.items[--pairing->stack.count];
    pairing->heights[frame->region] = frame->outer_height;
    return frame;
}

static void write_leave(Pairing *pairing, int64_t state) {
    const TrackContext *context = pairing->context;
    uint64_t entered_since = (uint64_t)(context->recorded->states - 1 - state);
    step_write(&pairing->steps, &pairing->last_step_time,
               (Step){context->time, .is_leave = true, .subject = entered_since});
}

static void add_orphan(Pairing *pairing, const Frame *frame) {
    GArray *orphans = g_hash_table_lookup(pairing->orphans, GUINT_TO_POINTER(frame->region));
    if (!orphans) {
        orphans = g_array_new(FALSE, FALSE, sizeof(Orphan));
        g_hash_table_insert(pairing->orphans, GUINT_TO_POINTER(frame->region), orphans);
    }
    /* Frames that lay lower may be orphaned later, but are seldom many places out of order. */
    guint place = orphans->len;
    while (place > 0 && g_array_index(orphans, Orphan, place - 1).state > frame->state) {
        place--;
    }
    g_array_insert_vals(orphans, place, &(Orphan){frame->state, frame->time}, 1);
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
static bool leave_orphan(Pairing *pairing, uint32_t region, size_t height) {
    GArray *orphans = g_hash_table_lookup(pairing->orphans, GUINT_TO_POINTER(region));
    if (!orphans || orphans->len == 0) {
        return false;
    }
    Orphan orphan = g_array_index(orphans, Orphan, orphans->len - 1);
    if (height > 0 && pairing->stack.items[height - 1].state > orphan.state) {
        return false;
    }
    TrackContext *context = pairing->context;
    g_array_set_size(orphans, orphans->len - 1);
    bitset_add(&context->recorded->outliving, (uint64_t)orphan.state);
    finding_tally_add(&context->tallies[FINDING_OVERLAPPING_STATES], context->location,
                      orphan.time);
    write_leave(pairing, orphan.state);
    return true;
}

static void leave_irregularly(Pairing *pairing, uint32_t region) {
    size_t height = region < pairing->height_count ? pairing->heights[region] : 0;
    if (leave_orphan(pairing, region, height)) {
        return;
    }
    if (pairing->stack.count == 0) {
        track_context_note(pairing->context, FINDING_UNMATCHED_LEAVE);
        return;
    }
    if (height > 0) {
        orphan_frames_above(pairing, height);
    } else if (region != NO_ID) {
        track_context_note(pairing->context, FINDING_MISMATCHED_LEAVE);
    }
    write_leave(pairing, pop_frame(pairing)->state);
}

void pairing_leave(Pairing *pairing, uint32_t region) {
    const Frame *top = pairing->stack.count > 0 ? VECTOR_LAST(pairing->stack) : NULL;
    /* An orphan of the same region can be newer only if something was entered after the top. */
    if (G_LIKELY(top && top->region == region &&
                 (top->state + 1 == pairing->context->recorded->states ||
                  g_hash_table_size(pairing->orphans) == 0))) {
        write_leave(pairing, pop_frame(pairing)->state);
    } else {
        leave_irregularly(pairing, region);
    }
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
    orphan_frames_above(pairing, 0);
    g_hash_table_foreach_remove(pairing->orphans, mark_unfinished, pairing->context);
    pairing->context->recorded->steps = spool_finish(&pairing->steps);
    pairing->last_step_time = 0;
}
