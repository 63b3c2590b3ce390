/* Turns one location's ticks into the trace file's nanoseconds: scales them, adds the fitted line,
 * then the logical clock's shift, and counts from the first event. Later ticks never give an
 * earlier time. */
#pragma once

#include "ingest/model/timebase.h"

#include <stdbool.h>

/* Adds `offset` at the time `since`, and `drift` more for each nanosecond after it. */
typedef struct {
    int64_t since;
    int64_t offset;
    double drift;
} ClockLine;

/* A shift builds up and fades by one nanosecond in this many. Shifts are counted in such parts of
 * a nanosecond, which makes both slopes exact. */
enum {
    SHIFT_PARTS = 256
};

typedef struct {
    int64_t time; /* after the line is added */
    int64_t shift;
} Knot;

/* The logical clock's shift is linear between knots, and 0 outside them. */
typedef struct {
    const Knot *knots; /* the latest first */
    size_t count;
    uint32_t id;   /* locations that shift together share it */
    int64_t moves; /* the events that it was made for */
    int64_t largest_ns;
} Warp;

typedef struct {
    Timebase timebase;
    bool is_changed; /* if not, the rest is zero */
    ClockLine line;
    Warp warp;
    int64_t origin;
    size_t near_knot; /* where the last search ended; so each thread needs its own copy */
} Clock;

static inline int64_t clock_line_apply(const ClockLine *line, int64_t ns) {
    return ns + line->offset + (int64_t)(line->drift * (double)(ns - line->since));
}

int64_t clock_shift_ns(Clock *clock, int64_t time);

static inline int64_t clock_ns(Clock *clock, int64_t ticks) {
    int64_t ns = timebase_ns(&clock->timebase, ticks);
    if (G_LIKELY(!clock->is_changed)) {
        return ns;
    }
    ns = clock_line_apply(&clock->line, ns);
    return ns + (clock->warp.count > 0 ? clock_shift_ns(clock, ns) : 0) - clock->origin;
}
