/* Combines the readings that several locations have in one bin. */
#pragma once

#include "server/query/metrics/term.h"

typedef enum {
    ACROSS_NONE,
    ACROSS_SUM,
    ACROSS_MEAN,
    ACROSS_MIN,
    ACROSS_MAX,
} Across;

/* Start as {0}. */
typedef struct {
    uint32_t count;
    double min;
    double max;
    double means;    /* their sum; for ACROSS_MIN and ACROSS_MAX, the one chosen so far */
    double integral; /* over nanoseconds */
    double known_ns;
} Tally;

/* The reading must be known. */
void tally_add(Tally *tally, Across across, const Reading *reading);

/* `bin_ns` is the length of the bin, as far as it lies in the trace. */
Reading tally_result(const Tally *tally, Across across, double bin_ns);
