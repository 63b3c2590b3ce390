#include "ingest/readers/chrome/ties.h"

#include <string.h>

/* Past these, which keep memory bounded and time linear, the "B" stays outermost. */
enum {
    MAX_HELD_BYTES = 32 << 20,
    FIRST_LOOKS = 1 << 20,
    LOOKS_PER_EVENT = 32,
};

typedef struct {
    GList link; /* its data is the Held itself */
    Event event;
    size_t size;
    char texts[];
} Held;

typedef struct {
    KeptEvents *events;
    Track *track;
    GQueue held;
    size_t held_bytes;
    int64_t looks_left;
} Lookahead;

static const Event *event_at(const GList *link) {
    return &((const Held *)link->data)->event;
}

/* Returns its link, or NULL after the last event. */
static GList *hold_next(Lookahead *ahead) {
    Event event;
    if (!kept_events_next(ahead->events, &event)) {
        return NULL;
    }
    const char *attributes = event.attributes ? event.attributes : "";
    const char *name = event.kind == EVENT_ACTIVITY ? event.activity.name : "";
    size_t size = sizeof(Held) + strlen(attributes) + 1 + strlen(name) + 1;
    Held *held = g_malloc(size);
    *held = (Held){{.data = held}, event, size};
    char *name_copy = g_stpcpy(held->texts, attributes) + 1;
    g_stpcpy(name_copy, name);
    held->event.attributes = event.attributes ? held->texts : NULL;
    if (event.kind == EVENT_ACTIVITY) {
        held->event.activity.name = name_copy;
    }
    g_queue_push_tail_link(&ahead->held, &held->link);
    ahead->held_bytes += size;
    return &held->link;
}

static void pass_on(Lookahead *ahead, GList *link) {
    g_autofree Held *held = link->data;
    track_add(ahead->track, &held->event);
    g_queue_unlink(&ahead->held, link);
    ahead->held_bytes -= held->size;
    ahead->looks_left += LOOKS_PER_EVENT;
}

static GList *look_past(Lookahead *ahead, GList *link) {
    if (ahead->looks_left == 0 || ahead->held_bytes > MAX_HELD_BYTES) {
        return NULL;
    }
    ahead->looks_left--;
    return link->next ? link->next : hold_next(ahead);
}

/* How long an entered state lasts, if a whole state starts with it and lasts longer; else 0. */
static uint64_t length_if_outlasted(Lookahead *ahead, GList *enter) {
    uint64_t longest = 0;
    int64_t depth = 1;
    for (GList *link = enter; (link = look_past(ahead, link));) {
        const Event *event = event_at(link);
        uint64_t elapsed = (uint64_t)event->time - (uint64_t)event_at(enter)->time;
        if (elapsed == 0 && event->kind == EVENT_STATE) {
            longest = MAX(longest, (uint64_t)event->state.duration);
        } else if (elapsed > 0 && elapsed >= longest) {
            break;
        }
        depth += (event->kind == EVENT_ENTER) - (event->kind == EVENT_LEAVE);
        if (depth == 0) {
            return elapsed;
        }
    }
    return 0;
}

static void pass_on_longer_states(Lookahead *ahead, GList *enter) {
    uint64_t length = length_if_outlasted(ahead, enter);
    GList *next = enter->next;
    while (length > 0 && event_at(next)->time == event_at(enter)->time) {
        GList *link = next;
        next = link->next;
        const Event *event = event_at(link);
        if (event->kind == EVENT_STATE && (uint64_t)event->state.duration > length) {
            pass_on(ahead, link);
        }
    }
}

void ties_translate(void *context G_GNUC_UNUSED, uint32_t location G_GNUC_UNUSED,
                    KeptEvents *events, Track *track) {
    Lookahead ahead = {events, track, G_QUEUE_INIT, .looks_left = FIRST_LOOKS};
    while (ahead.held.head || hold_next(&ahead)) {
        GList *first = ahead.held.head;
        if (event_at(first)->kind == EVENT_ENTER) {
            pass_on_longer_states(&ahead, first);
        }
        pass_on(&ahead, first);
    }
}
