/* Measures the exclusive time that locations spend in each group of regions, in a grid's buckets.
 */
#pragma once

#include "server/query/read/region_groups.h"
#include "server/query/read/share_lanes.h"

typedef struct MixReader MixReader;

/* `location_count` locations share the request's effort, which has no bound if `is_exact`. */
MixReader *mix_reader_new(Query *query, const RegionGroups *groups, Grid grid,
                          uint32_t location_count, bool is_exact);
void mix_reader_free(MixReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MixReader, mix_reader_free)

void mix_reader_add(MixReader *reader, const Location *location);

/* A group's nanoseconds in each bucket, summed over the locations. */
const double *mix_reader_sums(const MixReader *reader, uint32_t group);

/* If so, a group's sum over all buckets is still exact, but not how it is spread among them. */
bool mix_reader_is_estimated(const MixReader *reader);
