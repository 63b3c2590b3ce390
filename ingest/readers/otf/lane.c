#include "ingest/readers/otf/lane.h"

/* This bounds the memory that operations which end far ahead can take. */
enum {
    MAX_SCHEDULED = 1 << 18,
};

Lane lane_new(Import *import, uint32_t location) {
    return (Lane){.import = import, .location = location, .next_due = INT64_MAX};
}

void lane_clear(Lane *lane) {
    g_clear_pointer(&lane->open, span_pairer_free);
    g_clear_pointer(&lane->agenda, g_sequence_free);
}

static void hand_over(Lane *lane, const Event *event) {
    lane->latest = event->time;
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

static void add_operation(void *context, G_GNUC_UNUSED const void *origin, const Event *event) {
    Lane *lane = context;
    Event operation = *event;
    if (operation.kind == EVENT_COLLECTIVE) {
        operation.collective.others_are_open = --lane->open_collectives > 0;
    }
    lane_add(lane, &operation);
}

void lane_begin(Lane *lane, OperationKind kind, uint64_t id, const Event *event) {
    if (!lane->open) {
        lane->open = span_pairer_new(lane->import, add_operation, lane);
    }
    span_pairer_begin(lane->open, (SpanKey){id, .family = kind}, event, NULL);
    lane->open_collectives += kind == OPERATION_COLLECTIVE;
}

Event *lane_find(const Lane *lane, OperationKind kind, uint64_t id) {
    return lane->open ? span_pairer_find(lane->open, (SpanKey){id, .family = kind}) : NULL;
}

void lane_end(Lane *lane, OperationKind kind, uint64_t id, const Event *end) {
    span_pairer_end(lane->open, (SpanKey){id, .family = kind}, end->time, end->attributes);
}

void lane_finish(Lane *lane) {
    hand_over_due(lane, INT64_MAX);
    if (lane->open) {
        span_pairer_give_up(lane->open, lane->latest);
    }
    lane_clear(lane);
    import_report(lane->import, FINDING_IGNORED_RECORD, "operations with no begin or no end",
                  lane->lost_count + lane->open_collectives);
}
