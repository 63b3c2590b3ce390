/* Keeps up the ledgers of a TotalsLayer within a span. This runs once a step, so callers name the
 * usual numbers of meters as constants, and the compiler drops the loops over them. */
#pragma once

#include "ingest/states/totals_layer.h"

static inline void ledger_list(Ledger *ledger, uint32_t key, size_t meters) {
    *VECTOR_PUSH(ledger->listed) = key;
    ledger->span[key].place = (uint32_t)ledger->listed.count;
    for (size_t i = 0; i < meters; i++) {
        *VECTOR_PUSH(ledger->counts) = (SpanCounts){0};
    }
}

ALWAYS_INLINE SpanCounts *ledger_counts(const Ledger *ledger, const SpanTotals *span,
                                        size_t meters) {
    return &ledger->counts.items[(span->place - 1) * meters];
}

/* Gives what has passed since the last call to the running keys. See series_meter_advance for
 * `span_from`. */
ALWAYS_INLINE void ledgers_run(TotalsLayer *layer, int64_t time, int64_t span_from, size_t meters) {
    const Ledger *regions = &layer->ledgers[BY_REGION];
    const Ledger *paths = &layer->ledgers[BY_PATH];
    SpanTotals *region = regions->running;
    SpanTotals *path = paths->running;
    int64_t ns = time - layer->running_since;
    layer->running_since = time;
    if (G_LIKELY(path)) {
        path->totals.exclusive_ns += ns;
    }
    if (region) {
        region->totals.exclusive_ns += ns;
    }
    for (size_t i = 0; i < meters; i++) {
        Count gained = series_meter_advance(&layer->meters->items[i], time, span_from);
        if (G_LIKELY(path)) {
            count_add(&ledger_counts(paths, path, meters)[i].totals.exclusive, gained);
        }
        if (region) {
            count_add(&ledger_counts(regions, region, meters)[i].totals.exclusive, gained);
        }
    }
}

/* A key's inclusive totals run from ledger_open to ledger_close. */
ALWAYS_INLINE void ledger_open(const TotalsLayer *layer, const Ledger *ledger, SpanTotals *span,
                               size_t meters) {
    span->totals.inclusive_ns -= layer->running_since;
    for (size_t i = 0; i < meters; i++) {
        ledger_counts(ledger, span, meters)[i].opened_at = layer->meters->items[i].reading;
    }
}

ALWAYS_INLINE void ledger_close(const TotalsLayer *layer, const Ledger *ledger, SpanTotals *span,
                                size_t meters) {
    span->totals.inclusive_ns += layer->running_since;
    for (size_t i = 0; i < meters; i++) {
        SpanCounts *counts = &ledger_counts(ledger, span, meters)[i];
        count_add_between(&counts->totals.inclusive, counts->opened_at,
                          layer->meters->items[i].reading);
    }
}

ALWAYS_INLINE void ledger_enter(const TotalsLayer *layer, Ledger *ledger, uint32_t key,
                                size_t meters) {
    SpanTotals *span = &ledger->span[key];
    if (G_UNLIKELY(span->place == 0)) {
        ledger_list(ledger, key, meters);
    }
    span->totals.calls++;
    if (span->open_states++ == 0) {
        ledger_open(layer, ledger, span, meters);
    }
}

ALWAYS_INLINE void ledger_leave(const TotalsLayer *layer, Ledger *ledger, uint32_t key,
                                int64_t duration_ns, size_t meters) {
    SpanTotals *span = &ledger->span[key];
    span->totals.longest_ns = MAX(span->totals.longest_ns, duration_ns);
    if (--span->open_states == 0) {
        ledger_close(layer, ledger, span, meters);
    }
}

ALWAYS_INLINE void ledgers_step(TotalsLayer *layer, const NestedStep *step, size_t meters) {
    Ledger *regions = &layer->ledgers[BY_REGION];
    Ledger *paths = &layer->ledgers[BY_PATH];
    bool has_ledger = !layer->has_one_path[step->state.region];
    ledgers_run(layer, step->time, layer->tiler.from, meters);
    if (step->duration_ns == STEP_IS_ENTER) {
        ledger_enter(layer, paths, step->state.path, meters);
        if (has_ledger) {
            ledger_enter(layer, regions, step->state.region, meters);
        }
    } else {
        ledger_leave(layer, paths, step->state.path, step->duration_ns, meters);
        if (has_ledger) {
            ledger_leave(layer, regions, step->state.region, step->duration_ns, meters);
        }
    }
    SettledPath running = step->running;
    bool is_idle = running.path == NO_ID;
    paths->running = is_idle ? NULL : &paths->span[running.path];
    regions->running =
        is_idle || layer->has_one_path[running.region] ? NULL : &regions->span[running.region];
}
