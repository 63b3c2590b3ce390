/* Random traces, made by the real ingest, and random views of them. A seed fixes everything.
 *
 * A trace has dense, sparse and motionless stretches; recursive, empty, unfinished and overlapping
 * states; a counter of each mode, named after it, with resets and NaNs; collectives; activities;
 * and matched, unmatched and backward messages, whose clocks are kept as recorded. */
#pragma once

#include "schema/trace_file.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t locations;
    uint32_t regions;
    int steps;    /* enters and leaves of the busiest locations */
    int depth;    /* that stacks grow towards */
    int gap_bits; /* events are up to 2^gap_bits ns apart */
} TraceShape;

typedef struct {
    char *folder;
    char *path;
    sqlite3 *db;
    int64_t duration_ns;
    uint32_t locations;
    uint32_t regions;
    GRand *random; /* for the test's own choices */
} RandomTrace;

/* Consecutive seeds go through the shapes that matter to summaries. */
TraceShape random_trace_shape(uint32_t seed);

/* The file doesn't depend on `threads`. */
RandomTrace *random_trace_new(uint32_t seed, TraceShape shape, int threads);
void random_trace_free(RandomTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RandomTrace, random_trace_free)

/* Adds the test PATH/SEED for one seed of each shape; with `-m slow`, for many. */
void random_trace_add_tests(const char *path, void (*test)(RandomTrace *trace));

/* From 0 to below `end`. */
int64_t random_below(GRand *random, int64_t end);

static inline bool one_in(GRand *random, int chances) {
    return random_below(random, chances) == 0;
}

/* From 1 to `most`, with every power of two equally likely. */
int64_t random_size(GRand *random, int64_t most);

typedef struct {
    int64_t from;
    int64_t to;
} Span;

/* A window of any zoom, often with an edge on an event or a tile, or beyond the trace. */
Span random_window(RandomTrace *trace);

/* Some of the locations, at least one, as ascending ids between commas. */
char *random_locations(RandomTrace *trace);
