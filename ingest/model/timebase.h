/* Turns a trace's ticks into nanoseconds from its first event. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 Wide;

enum {
    NS_PER_SECOND = 1000000000,
    FRACTION_BITS = 64,
};

/* Longer traces would lose nanoseconds in JavaScript. This is 104 days. */
static const int64_t MAX_DURATION_NS = ((int64_t)1 << 53) - 1;

/* Nanoseconds a tick in fixed point, since dividing 128 bits for each event is slow. */
typedef struct {
    int64_t origin;
    uint64_t span; /* ticks; wild ones are moved to its start or its end */
    uint64_t whole;
    uint64_t fraction;
} Timebase;

static inline Timebase timebase_new(int64_t origin, int64_t last, uint64_t ticks_per_second) {
    /* Rounded up, so that a tick that falls on a whole nanosecond doesn't come out below it. */
    Wide factor =
        (((Wide)NS_PER_SECOND << FRACTION_BITS) + ticks_per_second - 1) / ticks_per_second;
    return (Timebase){origin, (uint64_t)last - (uint64_t)origin,
                      (uint64_t)(factor >> FRACTION_BITS), (uint64_t)factor};
}

/* False for a wild time. */
static inline bool timebase_holds(const Timebase *timebase, int64_t ticks) {
    return (uint64_t)ticks - (uint64_t)timebase->origin <= timebase->span;
}

static inline Wide timebase_length_ns(const Timebase *timebase, uint64_t ticks) {
    return (Wide)ticks * timebase->whole + ((Wide)ticks * timebase->fraction >> FRACTION_BITS);
}

/* Once the trace's length has been checked, so that it fits. */
static inline int64_t timebase_ns(const Timebase *timebase, int64_t ticks) {
    uint64_t passed = (uint64_t)ticks - (uint64_t)timebase->origin;
    if (G_UNLIKELY(passed > timebase->span)) {
        passed = ticks < timebase->origin ? 0 : timebase->span;
    }
    uint64_t fraction_ns = (uint64_t)((Wide)passed * timebase->fraction >> FRACTION_BITS);
    return (int64_t)(passed * timebase->whole + fraction_ns);
}
