#include "ingest/record/timekeeper.h"

#include "ingest/record/extent.h"

enum {
    /* A wild time is this many times as far from the one before it as the one after it is. */
    SPIKE_RATIO = 20,
    SMALL_JUMPS_PER_SECOND = 1000,
    /* Kept between the events around a step back, so that clock correction can part them. */
    STEP_GAP_NS = 4,
    /* A clock that has lost more than this many steps must be moving between cores, and gains them
     * again in between. */
    LASTING_STEPS = 3,
};

Timekeeper timekeeper_begin(TrackContext *context) {
    return (Timekeeper){
        .context = context,
        .shift_changes = {.spool = context->recording->spool, .piece_size = SPOOL_SMALL_PIECE},
    };
}

static uint64_t ticks_per_second(const Timekeeper *keeper) {
    return keeper->context->recording->definitions.ticks_per_second;
}

static void begin_at(Timekeeper *keeper, int64_t time) {
    RecordedLocation *location = keeper->context->recorded;
    location->first_time = time;
    location->first_positive = time;
    keeper->burst = (Burst){time, time, .moments = 1};
    location->last_time = time;
    keeper->context->time = time;
    keeper->small_jump = MAX(ticks_per_second(keeper) / SMALL_JUMPS_PER_SECOND, 1);
    keeper->steady_jump = keeper->small_jump;
}

static void end_burst(Timekeeper *keeper) {
    Burst *calm = &keeper->context->recorded->calm;
    Burst burst = keeper->burst;
    burst.last = MAX(burst.last, keeper->context->time);
    if (calm->moments > STRAY_MOMENTS && burst.moments > STRAY_MOMENTS) {
        *calm = (Burst){calm->first, burst.last, calm->moments + burst.moments};
    } else if (burst.moments > calm->moments ||
               (burst.moments == calm->moments && calm->first <= 0)) {
        *calm = burst;
    }
}

static uint64_t step_gap(const Timekeeper *keeper) {
    return ticks_per_second(keeper) / (NS_PER_SECOND / STEP_GAP_NS) + 1;
}

/* How much of the shift is to be given back. */
static uint64_t excess_shift(const Timekeeper *keeper) {
    bool has_excess = keeper->shift / LASTING_STEPS > keeper->largest_step;
    return has_excess ? keeper->shift - LASTING_STEPS * keeper->largest_step : 0;
}

/* Changes the shift so that the next event lies at `wanted` and not at `time`. */
static void move_next_event(Timekeeper *keeper, int64_t time, uint64_t wanted) {
    keeper->shift += wanted - (uint64_t)time;
    ShiftChange change = {(int64_t)wanted, keeper->shift};
    spool_append(&keeper->shift_changes, &change, sizeof change);
    keeper->steady_jump = keeper->small_jump;
    if (excess_shift(keeper) > 0) {
        keeper->steady_jump = MIN(keeper->small_jump, keeper->largest_step / 2 + step_gap(keeper));
    }
}

static void undo_step_back(Timekeeper *keeper, int64_t time) {
    TrackContext *context = keeper->context;
    uint64_t wanted = (uint64_t)context->time + step_gap(keeper);
    keeper->largest_step = MAX(keeper->largest_step, wanted - (uint64_t)time);
    move_next_event(keeper, time, wanted);
    context->recorded->step_back_count++;
    track_context_note(context, FINDING_CLOCK_STEP_BACK);
}

/* A gap about as long as a step may be the return to the faster core. Without this, each round
 * trip would make the location's time run further ahead. */
static void give_back_shift(Timekeeper *keeper, int64_t time) {
    uint64_t gap = ticks_between(keeper->context->time, time);
    if (excess_shift(keeper) > 0 && gap > MAX(keeper->steady_jump, step_gap(keeper))) {
        uint64_t given = MIN(excess_shift(keeper), gap - step_gap(keeper));
        move_next_event(keeper, time, (uint64_t)time - given);
    }
}

void timekeeper_jump(Timekeeper *keeper, int64_t recorded) {
    TrackContext *context = keeper->context;
    int64_t time = timekeeper_shifted(keeper, recorded);
    if (context->recorded->events == 0) {
        begin_at(keeper, time);
    } else if (time < context->time) {
        undo_step_back(keeper, time);
    } else if (is_wild_gap(context->recording, context->time, time)) {
        end_burst(keeper);
        keeper->burst = (Burst){time, time, .moments = 0};
    } else {
        give_back_shift(keeper, time);
    }
    timekeeper_tick(keeper, context, recorded);
}

bool timekeeper_is_suspect(const Timekeeper *keeper, int64_t recorded) {
    return keeper->context->recorded->events > 0 &&
           ticks_between(keeper->recorded, recorded) >= keeper->small_jump;
}

bool timekeeper_is_wild(const Timekeeper *keeper, int64_t suspect, int64_t next) {
    if (next == suspect) {
        /* Too many share it to wait for another time. */
        return timekeeper_is_wild_at_end(keeper, suspect) ||
               is_wild_gap(keeper->context->recording, keeper->recorded, suspect);
    }
    /* If the next is before the last as well, then it may be the wild one. */
    uint64_t jump = ticks_between(keeper->recorded, suspect);
    return (next >= keeper->recorded || jump >= ticks_per_second(keeper)) &&
           ticks_between(keeper->recorded, next) < jump / SPIKE_RATIO;
}

bool timekeeper_is_wild_at_end(const Timekeeper *keeper, int64_t suspect) {
    return suspect < keeper->recorded &&
           ticks_between(suspect, keeper->recorded) >= ticks_per_second(keeper);
}

int64_t timekeeper_reach_back(Timekeeper *keeper, int64_t recorded_start) {
    const TrackContext *context = keeper->context;
    RecordedLocation *location = context->recorded;
    int64_t start = MIN(timekeeper_shifted(keeper, recorded_start), context->time);
    location->first_time = MIN(location->first_time, start);
    if (start > 0) {
        location->first_positive = MIN(location->first_positive, start);
    }
    if (!is_wild_gap(context->recording, start, keeper->burst.first)) {
        keeper->burst.first = MIN(keeper->burst.first, start);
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
    if (end > keeper->burst.last && !is_wild_gap(context->recording, context->time, end)) {
        keeper->burst.last = end;
    }
    if (G_UNLIKELY(context->time == 0)) {
        ZeroUse use = duration == 0 ? ZERO_UNTIMED : ZERO_REAL;
        context->recorded->zero_use = MAX(context->recorded->zero_use, use);
    }
    return end;
}

void timekeeper_end(Timekeeper *keeper) {
    const TrackContext *context = keeper->context;
    RecordedLocation *location = context->recorded;
    location->shift_changes = spool_finish(&keeper->shift_changes);
    location->last_time = MAX(location->last_time, context->time);
    end_burst(keeper);
}
