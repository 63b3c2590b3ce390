/* Finds the changes to the clocks that put them in the middle of what their bounds allow.
 *
 * Each bound with slack s costs sqrt(s^2 + softness^2) - s. A violated one costs in proportion to
 * the violation, so a few wrong bounds are outvoted. One that holds costs about 1 / s, which is
 * least where the slack on both sides is equal. The sum is convex; Newton's method minimises it
 * while the softness is lowered step by step. */
#pragma once

#include "ingest/clocks/fit/solver.h"

/* How far a clock's tilt may change, in nanoseconds. Where its bounds say little, it takes the
 * middle of this range. */
typedef struct {
    double least;
    double most;
} TiltRange;

typedef struct {
    const GArray *pairs;
    const ClockGraph *graph;
    uint32_t clock_count;
    const bool *is_fitted;  /* by component; the others stay as they are */
    const TiltRange *tilts; /* by clock; NULL to change offsets only */
} CentreTask;

/* Returns a new array, by clock. */
Change *centre_clocks(const CentreTask *task);
