#include "ingest/record/timekeeper.h"

#include "ingest/record/extent.h"

enum {
    /* A wild time is this many times as far from the one before it as the one after it is. */
    SPIKE_RATIO = 1000,
    /* Kept between the events around a step back, so that clock correction can part them. */
    STEP_GAP_NS = 4,
};

Timekeeper timekeeper_begin(TrackContext *context) {
    return (Timekeeper){
        .context = context,
        .calm_end = INT64_MIN,
        .steps_back = {.spool = context->recording->spool, .piece_size = SPOOL_SMALL_PIECE},
    };
}

static void begin_at(Timekeeper *keeper, int64_t time) {
    RecordedLocation *location = keeper->context->recorded;
    location->first_time = time;
    location->calm_first = time;
    location->last_time = time;
    keeper->context->time = time;
    keeper->small_jump = keeper->context->recording->definitions.ticks_per_second;
}

static void note_gap(Timekeeper *keeper, int64_t time_after) {
    RecordedLocation *location = keeper->context->recorded;
    if (location->events <= STRAY_EVENTS) {
        location->calm_first = time_after;
    } else {
        location->calm_last = MAX(keeper->context->time, keeper->calm_end);
        keeper->events_before_gap = location->events;
    }
}

static void undo_step_back(Timekeeper *keeper, int64_t time) {
    TrackContext *context = keeper->context;
    uint64_t gap =
        context->recording->definitions.ticks_per_second / (NS_PER_SECOND / STEP_GAP_NS) + 1;
    uint64_t after_gap = (uint64_t)context->time + gap;
    keeper->shift += after_gap - (uint64_t)time;
    StepBack step = {(int64_t)after_gap, keeper->shift};
    spool_append(&keeper->steps_back, &step, sizeof step);
    context->recorded->step_back_count++;
    track_context_note(context, FINDING_CLOCK_STEP_BACK);
}

void timekeeper_jump(Timekeeper *keeper, int64_t recorded) {
    TrackContext *context = keeper->context;
    int64_t time = timekeeper_shifted(keeper, recorded);
    if (context->recorded->events == 0) {
        begin_at(keeper, time);
    } else if (time < context->time) {
        undo_step_back(keeper, time);
    } else if (is_wild_gap(context->recording, context->time, time)) {
        note_gap(keeper, time);
    }
    timekeeper_tick(keeper, recorded);
}

bool timekeeper_is_suspect(const Timekeeper *keeper, int64_t recorded) {
    return keeper->context->recorded->events > 0 &&
           ticks_between(keeper->recorded, recorded) >= keeper->small_jump;
}

bool timekeeper_is_wild(const Timekeeper *keeper, int64_t suspect, int64_t next) {
    return ticks_between(keeper->recorded, next) <
           ticks_between(keeper->recorded, suspect) / SPIKE_RATIO;
}

int64_t timekeeper_reach_back(Timekeeper *keeper, int64_t recorded_start) {
    const TrackContext *context = keeper->context;
    RecordedLocation *location = context->recorded;
    int64_t start = MIN(timekeeper_shifted(keeper, recorded_start), context->time);
    location->first_time = MIN(location->first_time, start);
    if (!is_wild_gap(context->recording, start, location->calm_first)) {
        location->calm_first = MIN(location->calm_first, start);
    }
    return start;
}

int64_t timekeeper_reach_ahead(Timekeeper *keeper, int64_t duration) {
    const TrackContext *context = keeper->context;
    int64_t end = 0;
    if (__builtin_add_overflow(context->time, duration, &end)) {
        end = INT64_MAX;
    }
    context->recorded->last_time = MAX(context->recorded->last_time, end);
    if (end > keeper->calm_end && !is_wild_gap(context->recording, context->time, end)) {
        keeper->calm_end = end;
    }
    return end;
}

void timekeeper_end(Timekeeper *keeper) {
    const TrackContext *context = keeper->context;
    RecordedLocation *location = context->recorded;
    location->steps_back = spool_finish(&keeper->steps_back);
    location->last_time = MAX(location->last_time, context->time);
    if (keeper->events_before_gap == 0 ||
        location->events - keeper->events_before_gap > STRAY_EVENTS) {
        location->calm_last = MAX(context->time, keeper->calm_end);
    }
}
