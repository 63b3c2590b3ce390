/* A counter's running Count at any instant: the sum of the increments that curve.h lets count,
 * each spread evenly between its two samples. Ingest and queries both read counters by it.
 *
 * Times never step back. Before reading at a time, add samples while the meter wants one; after
 * the last sample, it stands still. Start as {.curve = CURVE}. */
#pragma once

#include "schema/curve.h"
#include "schema/totals.h"

#include <math.h>

typedef struct {
    Curve curve; /* its time ends the current stretch */
    int64_t from;
    Count before; /* the reading at `from` */
    Count after;  /* and at the stretch's end */
    Count slope;  /* for each nanosecond between them */
} Meter;

static inline bool meter_wants_sample(const Meter *meter, int64_t time) {
    return meter->curve.time < time;
}

static inline void meter_add(Meter *meter, int64_t time, double value) {
    double carried = meter->curve.carried;
    CurvePiece piece = curve_next(&meter->curve, time, value);
    meter->from = piece.from;
    meter->before = meter->after;
    meter->slope = (Count){0};
    if (isfinite(piece.rate)) {
        Count step = {carried + piece.gain, (double)(piece.to - piece.from)};
        count_add(&meter->after, step);
        meter->slope = (Count){step.gain / step.known_ns, 1};
    }
}

/* Whether a reading at this time splits an increment. */
static inline bool meter_interpolates(const Meter *meter, int64_t time) {
    return time < meter->curve.time && time > meter->from && meter->slope.gain != 0;
}

static inline Count meter_read(const Meter *meter, int64_t time) {
    if (time >= meter->curve.time) {
        return meter->after;
    }
    double ns = (double)(time - meter->from); /* before the first sample, the slope is 0 */
    return (Count){meter->before.gain + meter->slope.gain * ns,
                   meter->before.known_ns + meter->slope.known_ns * ns};
}
