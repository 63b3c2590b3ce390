/* The buckets that a window is drawn in. Their length is a power of two, and they are aligned to
 * it, so they are the buckets of the tiles of one level. */
#pragma once

#include "server/query/context.h"

typedef struct {
    int64_t from;
    int bucket_bits;
    int64_t count;
} Grid;

/* The shortest buckets of which `width` are as long as the window. Aligning may add one more. */
static inline Grid grid_cover(Window window, int64_t width) {
    Grid grid = {0};
    while (width << grid.bucket_bits < window.to - window.from) {
        grid.bucket_bits++;
    }
    grid.from = window.from & -((int64_t)1 << grid.bucket_bits);
    grid.count = ((window.to - 1 - grid.from) >> grid.bucket_bits) + 1;
    return grid;
}

/* When a bucket starts. */
static inline int64_t grid_time(const Grid *grid, int64_t bucket) {
    return grid->from + (bucket << grid->bucket_bits);
}

/* The bucket of a time that isn't before the grid. */
static inline int64_t grid_bucket(const Grid *grid, int64_t time) {
    return (time - grid->from) >> grid->bucket_bits;
}

static inline Window grid_window(const Grid *grid) {
    return (Window){grid->from, grid_time(grid, grid->count)};
}

static inline void grid_write(const Grid *grid, Reply *reply) {
    reply_integer(reply_key(reply, "from_ns"), grid->from);
    reply_integer(reply_key(reply, "bucket_ns"), (int64_t)1 << grid->bucket_bits);
}
