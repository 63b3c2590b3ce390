#include "ingest/readers/otf/lane.h"

#include "ingest/base/keys.h"

/* These bound the memory that operations which never end can take. */
enum {
    MAX_OPEN = 1 << 16,
    MAX_SCHEDULED = 1 << 18,
};

Lane lane_new(Import *import, uint32_t location) {
    return (Lane){.import = import, .location = location, .next_due = INT64_MAX};
}

static void give_up_open(Lane *lane) {
    for (OperationKind kind = 0; kind < OPERATION_KIND_COUNT; kind++) {
        g_clear_pointer(&lane->open[kind], g_hash_table_unref);
    }
    lane->lost_count += lane->open_count;
    lane->open_count = 0;
}

void lane_clear(Lane *lane) {
    give_up_open(lane);
    g_clear_pointer(&lane->agenda, g_sequence_free);
}

static void hand_over(const Lane *lane, const Event *event) {
    if (lane->track) {
        track_add(lane->track, event);
    } else {
        import_event(lane->import, lane->location, event);
    }
}

static void hand_over_due(Lane *lane, int64_t now) {
    lane->next_due = INT64_MAX;
    while (lane->agenda && !g_sequence_is_empty(lane->agenda)) {
        GSequenceIter *first = g_sequence_get_begin_iter(lane->agenda);
        const Event *event = g_sequence_get(first);
        if (event->time > now) {
            lane->next_due = event->time;
            return;
        }
        hand_over(lane, event);
        g_sequence_remove(first);
    }
}

void lane_add(Lane *lane, const Event *event) {
    if (G_UNLIKELY(event->time >= lane->next_due)) {
        hand_over_due(lane, event->time);
    }
    hand_over(lane, event);
}

static void scheduled_free(void *pointer) {
    Event *event = pointer;
    g_free((char *)event->attributes);
    g_free(event);
}

/* Never 0, so that an event goes after those of the same time. */
static int compare_times(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED) {
    return ((const Event *)a)->time > ((const Event *)b)->time ? 1 : -1;
}

void lane_schedule(Lane *lane, const Event *event) {
    if (!lane->agenda) {
        lane->agenda = g_sequence_new(scheduled_free);
    }
    if (g_sequence_get_length(lane->agenda) == MAX_SCHEDULED) {
        lane->lost_count++;
        return;
    }
    Event *kept = g_memdup2(event, sizeof *event);
    kept->attributes = g_strdup(event->attributes);
    g_sequence_insert_sorted(lane->agenda, kept, compare_times, NULL);
    lane->next_due = MIN(lane->next_due, event->time);
}

void lane_begin(Lane *lane, OperationKind kind, uint64_t id, const Event *event) {
    if (lane->open_count == MAX_OPEN) {
        give_up_open(lane);
    }
    if (!lane->open[kind]) {
        lane->open[kind] = key_table_new((GDestroyNotify)g_array_unref);
    }
    GArray *begun = g_hash_table_lookup(lane->open[kind], GSIZE_TO_POINTER(id));
    if (!begun) {
        begun = g_array_new(FALSE, FALSE, sizeof(Event));
        g_hash_table_insert(lane->open[kind], GSIZE_TO_POINTER(id), begun);
    }
    g_array_append_vals(begun, event, 1);
    lane->open_count++;
}

GArray *lane_end(Lane *lane, OperationKind kind, uint64_t id) {
    gpointer begun = NULL;
    if (lane->open[kind] &&
        g_hash_table_steal_extended(lane->open[kind], GSIZE_TO_POINTER(id), NULL, &begun)) {
        lane->open_count -= ((GArray *)begun)->len;
    }
    return begun;
}

bool lane_has_open(const Lane *lane, OperationKind kind) {
    return lane->open[kind] && g_hash_table_size(lane->open[kind]) > 0;
}

void lane_finish(Lane *lane) {
    hand_over_due(lane, INT64_MAX);
    lane_clear(lane);
    import_report(lane->import, FINDING_IGNORED_RECORD, "operations with no begin or no end",
                  lane->lost_count);
}
