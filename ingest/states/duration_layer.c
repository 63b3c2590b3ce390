#include "ingest/states/duration_layer.h"

enum {
    MAX_REGIONS = 1 << 15,     /* whose cells take 53 MiB */
    LEAST_STATES_PER_CELL = 4, /* for a tile to be worth storing */
};

static inline void add_states(DurationLayer *layer, uint32_t cell, int64_t states) {
    if (G_UNLIKELY(layer->states[cell] == 0)) {
        *VECTOR_PUSH(layer->listed) = cell;
    }
    layer->states[cell] += states;
}

/* Moves the listed cells to the end of a list. Returns how many states they hold. */
static int64_t hand_over(DurationLayer *layer, DurationList *list) {
    int64_t states = 0;
    for (size_t i = 0; i < layer->listed.count; i++) {
        uint32_t cell = layer->listed.items[i];
        *VECTOR_PUSH(*list) = (DurationEntry){cell, layer->states[cell]};
        states += layer->states[cell];
        layer->states[cell] = 0;
    }
    layer->listed.count = 0;
    return states;
}

static void end_span(void *context, const Tiler *tiler) {
    DurationLayer *layer = context;
    hand_over(layer, &layer->tiles[tiler->tile.level]);
}

static void end_tile(void *context, const Tiler *tiler) {
    DurationLayer *layer = context;
    DurationList *list = &layer->tiles[tiler->tile.level];
    for (size_t i = 0; i < list->count; i++) {
        add_states(layer, list->items[i].cell, list->items[i].states);
    }
    list->count = 0;
    int64_t states = hand_over(layer, list);
    if (states > 0 && states >= (int64_t)list->count * LEAST_STATES_PER_CELL) {
        for (size_t i = 0; i < list->count; i++) {
            duration_cell_encode(layer->store->blob, list->items[i].cell, list->items[i].states);
        }
        tile_store_put(layer->store, TILE_LAYER_DURATIONS, tiler->tile);
    }
    for (size_t i = 0; i < list->count && !tiler_is_at_root(tiler); i++) {
        *VECTOR_PUSH(list[1]) = list->items[i];
    }
    list->count = 0;
}

DurationLayer duration_layer_new(TileStore *store, uint32_t region_count) {
    size_t cells = region_count <= MAX_REGIONS ? region_count * DURATION_BINS : 0;
    return (DurationLayer){.store = store, .states = g_new0(int64_t, cells)};
}

void duration_layer_clear(DurationLayer *layer) {
    g_free(layer->states);
    g_free(layer->listed.items);
    for (int level = 0; level < TILE_LEVELS; level++) {
        g_free(layer->tiles[level].items);
    }
}

void duration_layer_begin(DurationLayer *layer, Marks marks) {
    static const TilerActions ACTIONS = {end_span, end_tile};
    tiler_begin_with_root(&layer->tiler, &ACTIONS, layer, marks, TILE_DURATION_ROWS);
}

void duration_layer_add(DurationLayer *layer, StepBatch batch) {
    for (StepBatch span; layer->states && steps_take_span(&batch, &layer->tiler, &span);) {
        for (const NestedStep *step = span.first; step < span.end; step++) {
            if (step->duration_ns != STEP_IS_ENTER) {
                uint32_t bin = duration_bin(step->duration_ns);
                add_states(layer, step->state.region * DURATION_BINS + bin, 1);
            }
        }
    }
}

void duration_layer_end(DurationLayer *layer) {
    tiler_finish(&layer->tiler);
}
