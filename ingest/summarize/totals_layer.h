/* Builds the tiles of times and of counts, by region and by call path. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/nest/meters.h"

/* One key in the current span. While it is open, its inclusive time lacks the span's end. */
typedef struct {
    RegionTotals totals;
    uint32_t open_states;
    uint32_t place; /* in `listed`, from 1; 0 if it is not there */
} SpanTotals;

/* One key and counter in the current span. */
typedef struct {
    CountTotals totals;
    Count opened_at;
} SpanCounts;

typedef struct {
    uint32_t key;
    RegionTotals totals;
} TotalsEntry;

typedef struct {
    VECTOR(TotalsEntry) entries;
    VECTOR(CountTotals) counts; /* for each entry, one a meter */
} TotalsList;

/* The totals by one kind of key. */
typedef struct {
    SpanTotals *span;          /* by key */
    VECTOR(uint32_t) listed;   /* the keys that occur in the span */
    VECTOR(SpanCounts) counts; /* for each of those, one a meter */
    uint32_t *slots;           /* by key: where it is in a TotalsList, if that entry names it */
    SpanTotals *running;       /* the key that time is exclusive to, or NULL */
    TotalsList tiles[TILE_LEVELS];
} Ledger;

typedef struct {
    TileStore *store;
    Meters *meters;
    Ledger ledgers[TOTALS_KEY_KINDS];
    int64_t running_since;
    Count readings_since[MAX_METERS];
    Tiler tiler;
} TotalsLayer;

TotalsLayer totals_layer_new(TileStore *store, const Recording *recording, Meters *meters);
void totals_layer_clear(TotalsLayer *layer);

/* Between these two come one location's enters and leaves, in order of time. */
void totals_layer_begin(TotalsLayer *layer, Marks marks);
void totals_layer_end(TotalsLayer *layer);

/* The rest serves totals_layer_enter and totals_layer_leave, which run once an event. */

void totals_layer_list(const TotalsLayer *layer, Ledger *ledger, uint32_t key);
void totals_layer_run_counts(TotalsLayer *layer, int64_t time, bool is_step);
void totals_layer_open_counts(const TotalsLayer *layer, Ledger *ledger, const SpanTotals *span);
void totals_layer_close_counts(const TotalsLayer *layer, Ledger *ledger, const SpanTotals *span);

/* Gives what has passed since the last call to the running keys. */
static inline void totals_layer_run(TotalsLayer *layer, int64_t time, bool is_step) {
    if (layer->ledgers[BY_REGION].running) {
        layer->ledgers[BY_REGION].running->totals.exclusive_ns += time - layer->running_since;
        layer->ledgers[BY_PATH].running->totals.exclusive_ns += time - layer->running_since;
    }
    layer->running_since = time;
    if (G_UNLIKELY(layer->meters->count > 0)) {
        totals_layer_run_counts(layer, time, is_step);
    }
}

static inline void ledger_enter(const TotalsLayer *layer, Ledger *ledger, uint32_t key) {
    SpanTotals *span = &ledger->span[key];
    if (G_UNLIKELY(span->place == 0)) {
        totals_layer_list(layer, ledger, key);
    }
    ledger->running = span;
    span->totals.calls++;
    if (span->open_states++ == 0) {
        span->totals.inclusive_ns -= layer->running_since;
        if (G_UNLIKELY(layer->meters->count > 0)) {
            totals_layer_open_counts(layer, ledger, span);
        }
    }
}

static inline void ledger_leave(const TotalsLayer *layer, Ledger *ledger, uint32_t key,
                                uint32_t running) {
    SpanTotals *span = &ledger->span[key];
    ledger->running = running == NO_ID ? NULL : &ledger->span[running];
    if (--span->open_states == 0) {
        span->totals.inclusive_ns += layer->running_since;
        if (G_UNLIKELY(layer->meters->count > 0)) {
            totals_layer_close_counts(layer, ledger, span);
        }
    }
}

static inline void totals_layer_enter(TotalsLayer *layer, int64_t time, SettledPath state) {
    tiler_advance(&layer->tiler, time);
    totals_layer_run(layer, time, true);
    ledger_enter(layer, &layer->ledgers[BY_REGION], state.region);
    ledger_enter(layer, &layer->ledgers[BY_PATH], state.path);
}

/* `running` is the open state entered last, or has NO_ID twice. */
static inline void totals_layer_leave(TotalsLayer *layer, int64_t time, SettledPath state,
                                      int64_t duration_ns, SettledPath running) {
    tiler_advance(&layer->tiler, time);
    totals_layer_run(layer, time, true);
    ledger_leave(layer, &layer->ledgers[BY_REGION], state.region, running.region);
    ledger_leave(layer, &layer->ledgers[BY_PATH], state.path, running.path);
    RegionTotals *totals = &layer->ledgers[BY_REGION].span[state.region].totals;
    totals->longest_ns = MAX(totals->longest_ns, duration_ns);
}
