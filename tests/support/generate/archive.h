/* An OTF2 archive of an MPI run with one thread a rank, laid out as Score-P does it.
 *
 * Order of calls: archive_open; for each rank archive_begin_rank, its events, archive_end_rank;
 * archive_close. Each open rank buffers up to 128 MiB. Ticks are nanoseconds. Any error of libotf2
 * ends the program with its message, so callers check no results. */
#pragma once

#include <otf2/otf2.h>

enum {
    NS_PER_US = 1000,
    NS_PER_MS = 1000 * NS_PER_US,
    NS_PER_S = 1000 * NS_PER_MS,
};

/* When every run starts: a real clock does not read 0 then. */
#define START_TIME (UINT64_C(86400) * NS_PER_S)

typedef struct {
    const char *name;
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
    const char *file; /* or NULL */
    uint32_t line;
} Region;

#define FUNCTION_REGION(name, file, line)                                                          \
    { name, OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_FUNCTION, file, line }
#define MPI_REGION(name, role)                                                                     \
    { name, OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_##role, NULL, 0 }

typedef enum {
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_CACHE_MISSES,
    COUNTER_FLOPS,
    COUNTER_COUNT,
} Counter;

/* Its members are the ranks first, first + stride, and so on. */
typedef struct {
    const char *name;
    uint32_t first;
    uint32_t stride;
    uint32_t size;
} Communicator;

enum {
    WORLD = 0,
    OUTPUT_HANDLE = 0,
};

/* The id of a region or a communicator is its index. The arrays must outlive the archive. */
typedef struct {
    uint32_t ranks;
    uint32_t ranks_per_host;
    const Region *regions;
    uint32_t region_count;
    const Communicator *communicators; /* WORLD comes first */
    uint32_t communicator_count;
    uint8_t counter_count;   /* the first so many of Counter are recorded */
    const char *output_file; /* what OUTPUT_HANDLE is open on, or NULL */
} Program;

typedef struct Archive Archive;

uint32_t communicator_member(const Communicator *communicator, uint32_t index);

Archive *archive_open(const char *folder, const Program *program);

OTF2_EvtWriter *archive_begin_rank(Archive *archive, uint32_t rank);

/* Writes one record with the totals of all the program's counters. */
void archive_write_counters(const Archive *archive, OTF2_EvtWriter *events, uint64_t time,
                            const double totals[COUNTER_COUNT]);

void archive_end_rank(Archive *archive, uint32_t rank, uint64_t last_time);

/* Writes the definitions, and frees the archive. */
void archive_close(Archive *archive);
