/* Gives a location's events times that never step back, and notes its extent. */
#pragma once

#include "ingest/record/track_context.h"

typedef struct {
    TrackContext *context;
    uint64_t shift;        /* added to recorded times, to undo the steps back so far */
    uint64_t largest_step; /* back */
    uint64_t steady_jump;  /* ticks up to which a jump needs no look */
    uint64_t small_jump;   /* ticks up to which a jump can't be wild */
    int64_t recorded;      /* the latest event's time as recorded */
    Burst burst;           /* the current one; its last time is that of the whole states in it */
    SpoolWriter shift_changes;
} Timekeeper;

Timekeeper timekeeper_begin(TrackContext *context);
void timekeeper_end(Timekeeper *keeper);

static inline int64_t timekeeper_shifted(const Timekeeper *keeper, int64_t recorded) {
    return (int64_t)((uint64_t)recorded + keeper->shift);
}

/* Whether an event is neither the first, nor before the last, nor long after it. */
static inline bool timekeeper_is_steady(const Timekeeper *keeper, int64_t recorded) {
    return (uint64_t)recorded - (uint64_t)keeper->recorded < keeper->steady_jump;
}

/* Both set the context's time for the next event. The first is for steady ones only, and is
 * given the context to save a load. */
static inline void timekeeper_tick(Timekeeper *keeper, TrackContext *context, int64_t recorded) {
    int64_t time = timekeeper_shifted(keeper, recorded);
    keeper->recorded = recorded;
    keeper->burst.moments += time > context->time;
    if (G_UNLIKELY(context->time <= 0)) {
        context->recorded->first_positive = MAX(time, context->time);
    }
    context->time = MAX(time, context->time); /* it may have wrapped */
    context->recorded->events++;
}

void timekeeper_jump(Timekeeper *keeper, int64_t recorded);

/* Whether a time is so far from the last that the next must show whether it is wild. */
bool timekeeper_is_suspect(const Timekeeper *keeper, int64_t recorded);

/* Whether a suspect time is wild, given the one after it. */
bool timekeeper_is_wild(const Timekeeper *keeper, int64_t suspect, int64_t next);

/* The same with none after it. Whether a late one is wild depends on the other locations; see
 * extent.h. */
bool timekeeper_is_wild_at_end(const Timekeeper *keeper, int64_t suspect);

/* These take in the other end of the latest event, and return it as the location's time. */
int64_t timekeeper_reach_back(Timekeeper *keeper, int64_t recorded_start);
int64_t timekeeper_reach_ahead(Timekeeper *keeper, int64_t duration);
