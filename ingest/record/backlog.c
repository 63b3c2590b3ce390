#include "ingest/record/backlog.h"

#include "ingest/base/vector.h"
#include "ingest/record/extent.h"
#include "ingest/record/packed_event.h"
#include "ingest/record/track.h"

/* A packed event follows it. */
typedef struct {
    int64_t location;
    int64_t order; /* the time, or the serial number to keep program order */
    /* Of equal times, single events go first, and then whole states with the longest outermost. */
    int64_t tie;
    int64_t serial_or_time; /* whichever `order` is not */
    int64_t tail_words;
} KeptEvent;

/* A location's last two enters or leaves, the latest first. */
typedef struct {
    int64_t times[2];
} RecentSteps;

struct Backlog {
    Recording *recording;
    bool sorts_by_time;
    Shuffle *events;
    int64_t count;
    GByteArray *packed;
    VECTOR(RecentSteps) recent; /* by location */
};

Backlog *backlog_new(Recording *recording, EventOrder order) {
    Backlog *backlog = g_new0(Backlog, 1);
    backlog->recording = recording;
    backlog->sorts_by_time = order == EVENTS_IN_ANY_ORDER;
    backlog->events =
        shuffle_new(recording->spool, RECORD_SHAPE_OF(KeptEvent, tail_words, true), 1);
    backlog->packed = g_byte_array_new();
    return backlog;
}

void backlog_free(Backlog *backlog) {
    shuffle_free(backlog->events);
    g_byte_array_unref(backlog->packed);
    g_free(backlog->recent.items);
    g_free(backlog);
}

/* Sorting would put a wildly early leave before its enter, so it is moved up first. */
static int64_t tamed_time(Backlog *backlog, uint32_t location, const Event *event) {
    while (backlog->recent.count <= location) {
        *VECTOR_PUSH(backlog->recent) = (RecentSteps){{INT64_MIN, INT64_MIN}};
    }
    int64_t *recent = backlog->recent.items[location].times;
    int64_t earlier = MIN(recent[0], recent[1]);
    int64_t time = event->time;
    if (event->kind == EVENT_LEAVE && is_wild_gap(backlog->recording, time, earlier)) {
        findings_add(&backlog->recording->findings, FINDING_TIME_OUTLIER,
                     &(FindingTally){.count = 1}, NULL);
        time = recent[0];
    }
    recent[1] = recent[0] == INT64_MIN ? time : recent[0];
    recent[0] = time;
    return time;
}

void backlog_add(Backlog *backlog, uint32_t location, const Event *event) {
    KeptEvent kept = {location, .order = backlog->count, .serial_or_time = event->time};
    if (backlog->sorts_by_time) {
        bool is_step = event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE;
        kept.order = is_step ? tamed_time(backlog, location, event) : event->time;
        kept.tie = event->kind == EVENT_STATE ? -event->state.duration : INT64_MIN;
        kept.serial_or_time = backlog->count;
    }
    backlog->count++;
    uint8_t *packed =
        g_byte_array_set_size(backlog->packed, (guint)packed_event_bound(event))->data;
    size_t size = (size_t)(event_pack(packed, event) - packed);
    kept.tail_words = words_for(size);
    shuffle_add_with_tail(backlog->events, 0, location % SHUFFLE_PARTITIONS, &kept, packed, size);
}

struct KeptEvents {
    bool are_sorted_by_time;
    RecordCursor *cursor;
    int64_t location;
    const KeptEvent *head;
    bool is_head_taken; /* the cursor moves on late, since the event's text lies in the record */
};

bool kept_events_next(KeptEvents *events, Event *event) {
    if (events->is_head_taken) {
        events->head = record_cursor_next(events->cursor);
    }
    const KeptEvent *kept = events->head;
    events->is_head_taken = kept && kept->location == events->location;
    if (events->is_head_taken) {
        *event = (Event){.time = events->are_sorted_by_time ? kept->order : kept->serial_or_time};
        event_unpack((const uint8_t *)(kept + 1), event);
    }
    return events->is_head_taken;
}

typedef struct {
    const Backlog *backlog;
    EventTranslator translate;
    void *context;
} Replay;

static void replay_partition(void *context, Track *track, size_t partition) {
    const Replay *replay = context;
    const Backlog *backlog = replay->backlog;
    const Definitions *definitions = &backlog->recording->definitions;
    g_autoptr(SortedRecords) sorted = shuffle_sort(backlog->events, partition, SHUFFLE_SORT_BYTES);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    KeptEvents events = {backlog->sorts_by_time, cursor, .head = record_cursor_next(cursor)};
    while (events.head) {
        uint32_t location = (uint32_t)events.head->location;
        events.location = location;
        track_begin(track, definitions_location(definitions, location)->file_id);
        replay->translate(replay->context, location, &events, track);
        track_end(track);
    }
}

bool backlog_replay(Backlog *backlog, EventTranslator translate, void *context, GError **error) {
    shuffle_seal(backlog->events);
    return tracks_run(backlog->recording, SHUFFLE_PARTITIONS, replay_partition,
                      &(Replay){backlog, translate, context}, error);
}
