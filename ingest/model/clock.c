#include "ingest/model/clock.h"

__extension__ typedef __int128 SignedWide;

/* Whether `index` is that of the latest knot at or before `time`, or the count if there is none. */
static bool is_knot_before(const Warp *warp, size_t index, int64_t time) {
    return (index == warp->count || warp->knots[index].time <= time) &&
           (index == 0 || warp->knots[index - 1].time > time);
}

static size_t find_knot_before(const Warp *warp, int64_t time) {
    size_t low = 0;
    size_t high = warp->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (warp->knots[middle].time <= time) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static int64_t interpolate(Knot earlier, Knot later, int64_t time) {
    int64_t rise = later.shift - earlier.shift;
    int64_t length = later.time - earlier.time;
    int64_t elapsed = time - earlier.time;
    /* The usual slopes need no division. */
    if (rise == 0) {
        return earlier.shift;
    }
    if (ABS(rise) == length) {
        return earlier.shift + (rise > 0 ? elapsed : -elapsed);
    }
    return earlier.shift + (int64_t)((SignedWide)rise * elapsed / length);
}

int64_t clock_shift_ns(Clock *clock, int64_t time) {
    const Warp *warp = &clock->warp;
    if (!is_knot_before(warp, clock->near_knot, time)) {
        clock->near_knot = find_knot_before(warp, time);
    }
    size_t index = clock->near_knot;
    if (index == 0 || index == warp->count) {
        return 0;
    }
    return interpolate(warp->knots[index], warp->knots[index - 1], time) / SHIFT_PARTS;
}
