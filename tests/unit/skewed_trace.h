/* A simulated MPI run whose true times are known, as faulty clocks would record it. In each round,
 * every rank has one state "step" in which it computes and then communicates. */
#pragma once

#include "schema/trace_file.h"

#include <stdint.h>

typedef enum {
    PATTERN_HALO,       /* with both neighbours in a ring */
    PATTERN_RING,       /* to the next rank only */
    PATTERN_STAR,       /* between rank 0 and each other */
    PATTERN_ALL_PAIRS,  /* to another rank in each round */
    PATTERN_PIPELINE,   /* to the next rank, and never back */
    PATTERN_ALLREDUCE,  /* no messages */
    PATTERN_TREE,       /* a broadcast and a reduction in turn */
    PATTERN_HALO_MIXED, /* a halo, with an allreduce in every fourth round */
    PATTERN_COUNT,
} Pattern;

enum {
    SKEWED_LATENCY_NS = 1500,      /* the least that a message takes */
    SKEWED_WORK_SPREAD_NS = 30000, /* by which the ranks' work in a round differs */
};

typedef struct {
    uint32_t seed;
    Pattern pattern;
    uint32_t ranks;
    uint32_t rounds;
    double most_offset_ns;
    double most_drift;
    double most_step_ns; /* a quarter of the clocks step once, forwards or back */
    int64_t tick_ns;     /* the clocks' resolution; 0 for 1 ns */
    int threads;         /* of the ingest; 0 for two */
} Skew;

typedef struct {
    char *folder;
    char *path;
    sqlite3 *db;
    /* Of the states, by id. */
    GArray *true_starts;
    GArray *true_durations;
    GArray *recorded_starts; /* from the earliest first event of a rank */
} SkewedTrace;

SkewedTrace *skewed_trace_new(Skew skew);
void skewed_trace_free(SkewedTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkewedTrace, skewed_trace_free)
