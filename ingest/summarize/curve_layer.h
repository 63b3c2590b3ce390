/* Builds the tiles of TILE_LAYER_CURVE. */
#pragma once

#include "ingest/summarize/tiler.h"
#include "schema/curve.h"

typedef struct {
    TileStore *store;
    CurveBucket *tiles[TILE_LEVELS];
    Curve curve;
    bool is_active;
    Tiler tiler;
} CurveLayer;

/* Start as {.store = STORE}. */
void curve_layer_clear(CurveLayer *layer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CurveLayer, curve_layer_clear)

/* Between begin and end come one series' samples, in order of time. */
void curve_layer_begin(CurveLayer *layer, Marks marks, CounterMode mode);
void curve_layer_add(CurveLayer *layer, int64_t time, double value);
void curve_layer_end(CurveLayer *layer);
