/* What the time in each region is spent on, as far as its category and name tell. */
#pragma once

#include "server/query/context.h"

/* The overheads come first. */
typedef enum {
    USE_MPI,
    USE_MPI_STARTUP,
    USE_OPENMP_SYNC,
    USE_THREAD_SYNC,
    USE_GPU_SYNC,
    USE_GPU_COPY,
    USE_GPU_API,
    USE_GPU_COLLECTIVE,
    USE_IO,
    USE_MEMORY,
    USE_TRACING,
    USE_WORK,
    USE_GPU_WORK,
    USE_GPU_IDLE,
    USE_COUNT,
    OVERHEAD_COUNT = USE_WORK,
} RegionUse;

typedef struct {
    RegionUse *of_region;
    bool has_mpi;
    bool has_openmp;
    bool has_gpu_work;
} RegionUses;

/* The caller frees `of_region`. */
RegionUses region_uses_read(Query *query);

static inline bool use_keeps_gpu_busy(RegionUse use) {
    return use == USE_GPU_WORK || use == USE_GPU_COLLECTIVE;
}
