/* The regions of an OTF2 trace, and the quick way from their refs to their ids. */
#pragma once

#include "ingest/readers/otf2/trace.h"

/* Those that may be the work of a GPU wait until a location uses them, since its kind decides. */
void otf2_import_regions(Otf2Trace *trace);

/* One location's cache, indexed by the low bits of a ref. The refs that a location uses are
 * usually consecutive, however large they are, so they don't collide. */
typedef struct {
    OTF2_RegionRef ref;
    uint32_t id;
} CachedRegion;

typedef struct {
    const Otf2Trace *trace;
    CachedRegion *slots;
    uint32_t mask;
    bool is_of_gpu;
} RegionCache;

RegionCache region_cache_new(const Otf2Trace *trace, const LocationDef *location);
void region_cache_clear(RegionCache *cache);

uint32_t region_cache_load(RegionCache *cache, OTF2_RegionRef ref);

/* A region's id, or that of its placeholder. */
static inline uint32_t region_cache_id(RegionCache *cache, OTF2_RegionRef ref) {
    CachedRegion slot = cache->slots[ref & cache->mask];
    return G_LIKELY(slot.ref == ref) ? slot.id : region_cache_load(cache, ref);
}
