/* Writes `critical_path`, and sums its time by location and by region for each block of segments.
 * See schema/waits.h. */
#pragma once

#include "ingest/tables/inserter.h"
#include "ingest/tables/output.h"

/* Sums the time of one block, by region or by location, and hands it to the Output. */
typedef struct {
    Output *output;
    PathSubject subject;
    int64_t block;
    uint32_t location;    /* whose regions these are */
    int64_t *ns;          /* by id */
    VECTOR(uint32_t) ids; /* of those with time */
} BlockSums;

/* Gives the time that one job's locations spend on the path to their regions. */
typedef struct {
    BlockSums sums;
    SpoolReader reader;
    Segment segment; /* the first of the location's that may not be over */
} PathTally;

PathTally path_tally_new(Output *output);
void path_tally_finish(PathTally *tally);

void path_tally_begin(PathTally *tally, uint32_t location);
void path_tally_add_slowly(PathTally *tally, uint32_t region, int64_t from_ns, int64_t to_ns);

/* Takes a location's stretches of exclusive time, in order. */
static inline void path_tally_add(PathTally *tally, uint32_t region, int64_t from_ns,
                                  int64_t to_ns) {
    if (G_UNLIKELY(to_ns > tally->segment.start_ns)) {
        path_tally_add_slowly(tally, region, from_ns, to_ns);
    }
}

/* The job has one item. */
void write_critical_path(const OutputJob *job);

/* Once all jobs are done. */
void insert_path_blocks(Inserter *out, const Output *output);
