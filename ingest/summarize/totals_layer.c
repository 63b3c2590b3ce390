#include "ingest/summarize/totals_layer.h"

/* With fewer calls for each region, reading a tile's rows is hardly slower than its totals. */
enum {
    LEAST_CALLS_PER_REGION = 4
};

/* Call before a series of list_add. */
static void list_index(const TotalsLayer *layer, const TotalsList *list) {
    for (uint32_t slot = 0; slot < list->count; slot++) {
        layer->slots[list->items[slot].region] = slot;
    }
}

static void list_add(const TotalsLayer *layer, TotalsList *list, const TotalsEntry *entry) {
    uint32_t slot = layer->slots[entry->region];
    if (slot < list->count && list->items[slot].region == entry->region) {
        RegionTotals *totals = &list->items[slot].totals;
        totals->calls += entry->totals.calls;
        totals->inclusive_ns += entry->totals.inclusive_ns;
        totals->exclusive_ns += entry->totals.exclusive_ns;
    } else {
        *VECTOR_PUSH(*list) = *entry;
    }
}

static void end_span(void *context, const Tiler *tiler) {
    TotalsLayer *layer = context;
    TotalsList *list = &layer->tiles[tiler->tile.level];
    totals_layer_run(layer, tiler->until, layer->running);
    list_index(layer, list);
    size_t still_open = 0;
    for (size_t i = 0; i < layer->listed.count; i++) {
        uint32_t region = layer->listed.items[i];
        SpanTotals *span = &layer->span[region];
        span->is_listed = span->open_states > 0;
        int64_t cut_at = span->is_listed ? tiler->until : 0;
        span->totals.inclusive_ns += cut_at;
        list_add(layer, list, &(TotalsEntry){region, span->totals});
        span->totals = (RegionTotals){.inclusive_ns = -cut_at};
        if (span->is_listed) {
            layer->listed.items[still_open++] = region;
        }
    }
    layer->listed.count = still_open;
}

static bool is_worth_storing(const TotalsList *list) {
    int64_t calls = 0;
    for (size_t i = 0; i < list->count; i++) {
        calls += list->items[i].totals.calls;
    }
    return calls >= (int64_t)list->count * LEAST_CALLS_PER_REGION;
}

static void end_tile(void *context, const Tiler *tiler) {
    TotalsLayer *layer = context;
    TotalsList *list = &layer->tiles[tiler->tile.level];
    if (is_worth_storing(list)) {
        for (size_t i = 0; i < list->count; i++) {
            region_totals_encode(layer->store->blob, list->items[i].region, &list->items[i].totals);
        }
        tile_store_put(layer->store, TILE_LAYER_TOTALS, tiler->tile);
    }
    if (!tiler_is_at_root(tiler)) {
        TotalsList *parent = list + 1;
        list_index(layer, parent);
        for (size_t i = 0; i < list->count; i++) {
            list_add(layer, parent, &list->items[i]);
        }
    }
    list->count = 0;
}

TotalsLayer totals_layer_new(TileStore *store, uint32_t region_count) {
    return (TotalsLayer){
        .store = store,
        .span = g_new0(SpanTotals, region_count),
        .slots = g_new0(uint32_t, region_count),
        .running = NO_ID,
    };
}

void totals_layer_clear(TotalsLayer *layer) {
    g_free(layer->span);
    g_free(layer->slots);
    g_free(layer->listed.items);
    for (int level = 0; level < TILE_LEVELS; level++) {
        g_free(layer->tiles[level].items);
    }
}

void totals_layer_begin(TotalsLayer *layer, Marks marks) {
    static const TilerActions ACTIONS = {end_span, end_tile};
    layer->is_active = tiler_begin(&layer->tiler, &ACTIONS, layer, marks, TILE_ROWS);
}

void totals_layer_end(TotalsLayer *layer) {
    tiler_finish(&layer->tiler);
}
