/* How short a location's work could be at best. A piece is a region's time between two enters or
 * leaves, and its floor is the median pace of that region on a sample of the locations outside
 * the slow group: a location's mean piece where its pieces are alike, and else its shortest.
 *
 * A replay that left out all of a slow location's work would also gain the work that any location
 * needs, as while a pipeline fills. */
#pragma once

#include "ingest/analyses/scenarios.h"

typedef struct Floors Floors;

Floors *floors_new(const Causes *causes, const Scenarios *scenarios);
void floors_free(Floors *floors);

/* A new array by region, with one more for the time outside any state. The floor is 0 where no peer
 * runs the region, or one runs fewer pieces, since the location may be slow by making more calls.
 * It walks through the location, and the first time through the sample too. */
int64_t *floors_of(Floors *floors, uint32_t location);
