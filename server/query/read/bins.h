/* The stretches of time that a metric is measured in: a grid's buckets, or one whole window. */
#pragma once

#include "server/query/read/grid.h"

typedef struct {
    Grid grid;  /* not aligned if it is a window */
    int64_t to; /* cuts the last bucket */
} Bins;

enum {
    WHOLE_WINDOW_BITS = 56 /* longer than any window */
};

static inline Bins bins_of_grid(Grid grid) {
    return (Bins){grid, grid_window(&grid).to};
}

static inline Bins bins_of_window(Window window) {
    return (Bins){{window.from, WHOLE_WINDOW_BITS, 1}, window.to};
}

static inline bool bins_are_window(const Bins *bins) {
    return bins->grid.bucket_bits == WHOLE_WINDOW_BITS;
}

static inline Window bins_window(const Bins *bins) {
    return (Window){bins->grid.from, bins->to};
}

static inline Window bin_window(const Bins *bins, int64_t bin) {
    return (Window){grid_time(&bins->grid, bin), MIN(grid_time(&bins->grid, bin + 1), bins->to)};
}

/* The indexes of the bins that a window overlaps. */
static inline RowRange bins_over(const Bins *bins, Window window) {
    window = window_intersect(window, bins_window(bins));
    if (window_is_empty(window)) {
        return (RowRange){0, 0};
    }
    return (RowRange){grid_bucket(&bins->grid, window.from),
                      grid_bucket(&bins->grid, window.to - 1) + 1};
}

/* How much of a window lies in a bin. */
static inline int64_t bin_overlap(const Bins *bins, int64_t bin, Window window) {
    Window part = window_intersect(bin_window(bins, bin), window);
    return MAX(part.to - part.from, 0);
}

/* Whether all of a window lies in one bin. */
static inline bool bins_have_one_for(const Bins *bins, Window window) {
    RowRange over = bins_over(bins, window);
    return over.first < over.end &&
           bin_overlap(bins, over.first, window) == window.to - window.from;
}
