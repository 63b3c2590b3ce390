#include "ingest/analyses/legs.h"

/* Where a location's timeline is when a leg starts. */
typedef struct Bookmark {
    int64_t location;

    Turn turn; /* its `next` is of no use on another rank */
    Wait wait;
    Wait last_wait;
    SpoolPosition turns;
    SpoolPosition waits;
} Bookmark;

static Ranks *ranks_of(const Legs *legs) {
    return legs->timelines->recording->workers->ranks;
}

const Rendezvous *legs_start(const Legs *legs, size_t number) {
    return &legs->epochs->starts[number * legs->epochs->count / legs->count];
}

static Bookmark bookmark_of(const Timeline *timeline, size_t location) {
    SpoolReader turns = timeline->turns.steps;
    turns.bytes.next = timeline->turn.next; /* a Turn has its own place in the piece */
    return (Bookmark){
        .location = (int64_t)location,
        .turn = timeline->turn,
        .wait = timeline->wait,
        .last_wait = timeline->last_wait,
        .turns = spool_tell(&turns),
        .waits = spool_tell(&timeline->waits),
    };
}

static void mark_location(void *context, int worker, size_t location) {
    const Legs *legs = context;
    g_auto(Timeline) timeline = timeline_open(legs->timelines, (uint32_t)location);
    for (size_t number = 1; number < legs->count; number++) {
        timeline_skip(&timeline, legs_start(legs, number)->time_ns);
        Bookmark bookmark = bookmark_of(&timeline, location);
        SHUFFLE_ADD(legs->bookmarks, worker, number, &bookmark);
    }
}

Legs legs_new(const Timelines *timelines, const Epochs *epochs) {
    const Recording *recording = timelines->recording;
    Workers *workers = recording->workers;
    Legs legs = {timelines, epochs,
                 .count = MIN(epochs->count, (size_t)ranks_count(workers->ranks))};
    if (legs.count > 1) {
        legs.bookmarks =
            shuffle_new(recording->spool, RECORD_SHAPE(Bookmark, turn), workers->count);
        jobs_share(workers, recording_location_count(recording), location_places(recording),
                   mark_location, &legs);
        shuffle_seal_across(legs.bookmarks, workers->ranks);
    }
    return legs;
}

void legs_clear(Legs *legs) {
    g_clear_pointer(&legs->bookmarks, shuffle_free);
}

static Bookmark *read_bookmarks(const Legs *legs, size_t number) {
    Bookmark *bookmarks = g_new0(Bookmark, recording_location_count(legs->timelines->recording));
    g_autoptr(SortedRecords) sorted = shuffle_sort(legs->bookmarks, number);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    for (const Bookmark *bookmark; (bookmark = record_cursor_next(cursor));) {
        bookmarks[bookmark->location] = *bookmark;
    }
    return bookmarks;
}

Leg *leg_open(const Legs *legs, WalkKind walk) {
    int count = (int)legs->count;
    int first_rank = MIN(walk_rank(ranks_of(legs), walk), ranks_count(ranks_of(legs)) - count);
    int own = ranks_own(ranks_of(legs)) - first_rank;
    if (own < 0 || own >= count) {
        return NULL;
    }
    size_t number = (size_t)own;
    g_autofree Bookmark *bookmarks = number > 0 ? read_bookmarks(legs, number) : NULL;
    if (failure_happened(&legs->timelines->recording->workers->failure)) {
        return NULL;
    }
    Leg *leg = g_new(Leg, 1);
    *leg = (Leg){legs->timelines, number, legs_start(legs, number), legs_start(legs, number + 1),
                 g_steal_pointer(&bookmarks)};
    return leg;
}

Leg *leg_open_whole(const Legs *legs, WalkKind walk) {
    return leg_open(&(Legs){legs->timelines, legs->epochs, .count = 1}, walk);
}

void leg_free(Leg *leg) {
    g_free(leg->bookmarks);
    g_free(leg);
}

Timeline leg_timeline(const Leg *leg, uint32_t location) {
    const Timelines *timelines = leg->timelines;
    if (!leg->bookmarks) {
        return timeline_open(timelines, location);
    }
    const Bookmark *bookmark = &leg->bookmarks[location];
    Timeline timeline = {
        .now_ns = leg->start->time_ns,
        .wait = bookmark->wait,
        .last_wait = bookmark->last_wait,
        .turn = bookmark->turn,
        .turns = turns_open(&timelines->turns, location),
        .waits = waits_open(timelines->waits, location),
    };
    spool_seek(&timeline.turns.steps, bookmark->turns);
    spool_seek(&timeline.waits, bookmark->waits);
    timeline.turn.next = timeline.turns.steps.bytes.next;
    return timeline;
}
