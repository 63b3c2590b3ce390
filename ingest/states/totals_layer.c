#include "ingest/states/totals_layer.h"

#include "ingest/states/ledgers.h"

/* With fewer calls for each key, reading a tile's rows is hardly slower than its totals. */
enum {
    LEAST_CALLS_PER_KEY = 4
};

/* Call before a series of list_add. */
static void list_index(const Ledger *ledger, const TotalsList *list) {
    for (uint32_t slot = 0; slot < list->entries.count; slot++) {
        ledger->slots[list->entries.items[slot].key] = slot;
    }
}

/* Returns the index of the entry's first count, for the caller to add to. */
static size_t list_add(const Ledger *ledger, TotalsList *list, const TotalsEntry *entry,
                       size_t meters) {
    uint32_t slot = ledger->slots[entry->key];
    if (slot < list->entries.count && list->entries.items[slot].key == entry->key) {
        region_totals_merge(&list->entries.items[slot].totals, &entry->totals);
        return slot * meters;
    }
    *VECTOR_PUSH(list->entries) = *entry;
    for (size_t i = 0; i < meters; i++) {
        *VECTOR_PUSH(list->counts) = (CountTotals){0};
    }
    return list->counts.count - meters;
}

static void add_to_tile(TotalsLayer *layer, TotalsKey by, TotalsEntry entry,
                        const SpanCounts *counts) {
    Ledger *ledger = &layer->ledgers[by];
    TotalsList *list = &ledger->tiles[layer->tiler.tile.level];
    entry.totals.longest_ns = by == BY_REGION ? entry.totals.longest_ns : 0;
    size_t first = list_add(ledger, list, &entry, layer->meters->count);
    for (size_t i = 0; i < layer->meters->count; i++) {
        count_totals_merge(&list->counts.items[first + i], &counts[i].totals);
    }
}

static void hand_over_key(TotalsLayer *layer, TotalsKey by, uint32_t key) {
    const Ledger *ledger = &layer->ledgers[by];
    size_t meters = layer->meters->count;
    SpanTotals *span = &ledger->span[key];
    if (span->open_states > 0) {
        ledger_close(layer, ledger, span, meters);
    }
    const SpanCounts *counts = meters > 0 ? ledger_counts(ledger, span, meters) : NULL;
    add_to_tile(layer, by, (TotalsEntry){key, span->totals}, counts);
    if (by == BY_PATH && layer->has_one_path[layer->paths[key].region]) {
        add_to_tile(layer, BY_REGION, (TotalsEntry){layer->paths[key].region, span->totals},
                    counts);
    }
    *span = (SpanTotals){.open_states = span->open_states};
}

static void end_ledger_span(TotalsLayer *layer, TotalsKey by) {
    Ledger *ledger = &layer->ledgers[by];
    size_t listed = ledger->listed.count;
    list_index(ledger, &ledger->tiles[layer->tiler.tile.level]);
    for (size_t i = 0; i < listed; i++) {
        hand_over_key(layer, by, ledger->listed.items[i]);
    }
    ledger->listed.count = 0;
    ledger->counts.count = 0;
    for (size_t i = 0; i < listed; i++) {
        SpanTotals *span = &ledger->span[ledger->listed.items[i]];
        if (span->open_states > 0) {
            ledger_list(ledger, ledger->listed.items[i], layer->meters->count);
            ledger_open(layer, ledger, span, layer->meters->count);
        }
    }
}

static void end_span(void *context, const Tiler *tiler) {
    TotalsLayer *layer = context;
    ledgers_run(layer, tiler->until, INT64_MIN, layer->meters->count);
    end_ledger_span(layer, BY_REGION); /* first, since paths add to the list that it has indexed */
    end_ledger_span(layer, BY_PATH);
}

static bool is_worth_storing(const TotalsList *list) {
    int64_t calls = 0;
    for (size_t i = 0; i < list->entries.count; i++) {
        calls += list->entries.items[i].totals.calls;
    }
    return calls > 0 && calls >= (int64_t)list->entries.count * LEAST_CALLS_PER_KEY;
}

static void store_counts(const TotalsLayer *layer, TotalsKey by, const TotalsList *list) {
    const Meters *meters = layer->meters;
    g_autoptr(GByteArray) entries = g_byte_array_new();
    for (size_t meter = 0; meter < meters->count; meter++) {
        g_byte_array_set_size(entries, 0);
        for (size_t i = 0; i < list->entries.count; i++) {
            count_totals_encode(entries, list->entries.items[i].key,
                                &list->counts.items[i * meters->count + meter]);
        }
        CountSection section = {
            .counter = meters->items[meter].counter,
            .is_interpolated =
                meters->items[meter].interpolated_at >= tile_start(layer->tiler.tile),
            .entries = {.next = entries->data, .end = entries->data + entries->len},
        };
        count_section_encode(layer->store->blob, &section);
    }
    tile_store_put(layer->store, counts_layer_of(by), layer->tiler.tile);
}

static void store(const TotalsLayer *layer, TotalsKey by, const TotalsList *list) {
    for (size_t i = 0; i < list->entries.count; i++) {
        const TotalsEntry *entry = &list->entries.items[i];
        region_totals_encode(layer->store->blob, entry->key, &entry->totals);
    }
    tile_store_put(layer->store, times_layer_of(by), layer->tiler.tile);
    if (layer->meters->count > 0) {
        store_counts(layer, by, list);
    }
}

static void merge_upwards(const Ledger *ledger, TotalsList *list, size_t meters) {
    TotalsList *parent = list + 1;
    list_index(ledger, parent);
    for (size_t i = 0; i < list->entries.count; i++) {
        size_t first = list_add(ledger, parent, &list->entries.items[i], meters);
        for (size_t meter = 0; meter < meters; meter++) {
            count_totals_merge(&parent->counts.items[first + meter],
                               &list->counts.items[i * meters + meter]);
        }
    }
}

static void end_tile(void *context, const Tiler *tiler) {
    TotalsLayer *layer = context;
    for (TotalsKey by = 0; by < TOTALS_KEY_KINDS; by++) {
        TotalsList *list = &layer->ledgers[by].tiles[tiler->tile.level];
        if (is_worth_storing(list)) {
            store(layer, by, list);
        }
        if (!tiler_is_at_root(tiler)) {
            merge_upwards(&layer->ledgers[by], list, layer->meters->count);
        }
        list->entries.count = 0;
        list->counts.count = 0;
    }
}

static Ledger ledger_new(size_t key_count) {
    return (Ledger){.span = g_new0(SpanTotals, key_count), .slots = g_new0(uint32_t, key_count)};
}

TotalsLayer totals_layer_new(TileStore *store, const Recording *recording, const bool *has_one_path,
                             Meters *meters) {
    return (TotalsLayer){
        .store = store,
        .paths = (const CallPath *)recording->paths.in_file->data,
        .has_one_path = has_one_path,
        .meters = meters,
        .ledgers = {[BY_REGION] = ledger_new(recording->definitions.region_order->len),
                    [BY_PATH] = ledger_new(recording->paths.in_file->len)},
    };
}

void totals_layer_clear(TotalsLayer *layer) {
    for (TotalsKey by = 0; by < TOTALS_KEY_KINDS; by++) {
        Ledger *ledger = &layer->ledgers[by];
        g_free(ledger->span);
        g_free(ledger->slots);
        g_free(ledger->listed.items);
        g_free(ledger->counts.items);
        for (int level = 0; level < TILE_LEVELS; level++) {
            g_free(ledger->tiles[level].entries.items);
            g_free(ledger->tiles[level].counts.items);
        }
    }
}

void totals_layer_begin(TotalsLayer *layer, Marks marks) {
    static const TilerActions ACTIONS = {end_span, end_tile};
    tiler_begin_with_root(&layer->tiler, &ACTIONS, layer, marks, TILE_ROWS);
}

ALWAYS_INLINE void add_steps(TotalsLayer *layer, StepBatch batch, size_t meters) {
    for (StepBatch span; steps_take_span(&batch, &layer->tiler, &span);) {
        for (const NestedStep *step = span.first; step < span.end; step++) {
            ledgers_step(layer, step, meters);
        }
    }
}

void totals_layer_add(TotalsLayer *layer, StepBatch batch) {
    if (layer->meters->count == 0) {
        add_steps(layer, batch, 0);
    } else if (layer->meters->count == 1) {
        add_steps(layer, batch, 1);
    } else {
        add_steps(layer, batch, layer->meters->count);
    }
}

void totals_layer_end(TotalsLayer *layer) {
    tiler_finish(&layer->tiler);
}
