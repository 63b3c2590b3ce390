/* Builds the tiles of TILE_LAYER_SHARES or TILE_LAYER_DEPTHS. A lane shows one region at a time.
 * Sums stay exact on the way up, and are cut to the first ranks only when they are stored. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/states/nested_step.h"
#include "ingest/states/tiler.h"

typedef struct {
    TileLayer kind;
    TileStore *store;
    uint64_t *latest; /* by region: the number of its latest sum, among those of all buckets */
    uint64_t sums;    /* so far, plus 1 */
    VECTOR(struct Lane) lanes;
    bool is_active;
    Tiler tiler;
} ShareLayer;

ShareLayer share_layer_new(TileLayer kind, TileStore *store, uint32_t region_count);
void share_layer_clear(ShareLayer *layer);

/* Between begin and end come one location's steps. Tiles with more than about `rows` rows are
 * stored. */
void share_layer_begin(ShareLayer *layer, Marks marks, size_t rows);
void share_layer_add(ShareLayer *layer, StepBatch batch);
void share_layer_end(ShareLayer *layer);
