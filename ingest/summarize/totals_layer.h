/* Builds the tiles of TILE_LAYER_TOTALS. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/import.h"
#include "ingest/summarize/tiler.h"

/* One region in the current span. While it is open, its inclusive time lacks the span's end. */
typedef struct {
    RegionTotals totals;
    uint32_t open_states;
    bool is_listed;
} SpanTotals;

typedef struct {
    uint32_t region;
    RegionTotals totals;
} TotalsEntry;

typedef VECTOR(TotalsEntry) TotalsList;

typedef struct {
    TileStore *store;
    SpanTotals *span;        /* by region */
    VECTOR(uint32_t) listed; /* the regions that occur in the span */
    uint32_t *slots;         /* by region: where it is in a TotalsList, if that entry names it */
    TotalsList tiles[TILE_LEVELS];
    uint32_t running; /* the region that time is exclusive to, or NO_ID */
    int64_t running_since;
    bool is_active;
    Tiler tiler;
} TotalsLayer;

TotalsLayer totals_layer_new(TileStore *store, uint32_t region_count);
void totals_layer_clear(TotalsLayer *layer);

/* Between these two come one location's enters and leaves, in order of time. */
void totals_layer_begin(TotalsLayer *layer, Marks marks);
void totals_layer_end(TotalsLayer *layer);

static inline void totals_layer_run(TotalsLayer *layer, int64_t time, uint32_t region) {
    if (layer->running != NO_ID) {
        layer->span[layer->running].totals.exclusive_ns += time - layer->running_since;
    }
    layer->running = region;
    layer->running_since = time;
}

static inline void totals_layer_enter(TotalsLayer *layer, int64_t time, uint32_t region) {
    if (!layer->is_active) {
        return;
    }
    tiler_advance(&layer->tiler, time);
    totals_layer_run(layer, time, region);
    SpanTotals *span = &layer->span[region];
    if (G_UNLIKELY(!span->is_listed)) {
        span->is_listed = true;
        *VECTOR_PUSH(layer->listed) = region;
    }
    span->totals.calls++;
    if (span->open_states++ == 0) {
        span->totals.inclusive_ns -= time;
    }
}

/* `running` is the region of the open state entered last, or NO_ID. */
static inline void totals_layer_leave(TotalsLayer *layer, int64_t time, uint32_t region,
                                      uint32_t running) {
    if (!layer->is_active) {
        return;
    }
    tiler_advance(&layer->tiler, time);
    totals_layer_run(layer, time, running);
    SpanTotals *span = &layer->span[region];
    if (--span->open_states == 0) {
        span->totals.inclusive_ns += time;
    }
}
