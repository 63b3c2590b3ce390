/* Charges what one location's counters gain to the regions or call paths that were open. */
#pragma once

#include "schema/totals.h"
#include "server/query/read/counter_reader.h"
#include "server/query/read/tile_reader.h"

typedef struct {
    Counter counter;
    CountTotals *counts;  /* by key */
    bool is_interpolated; /* an enter or a leave lay between two samples that differ */
} CounterTotals;

typedef struct {
    Window time;
    uint32_t key;
    bool is_inclusive;
} Charge;

typedef struct Charges Charges;

/* `counters` holds the CounterTotals to add to. NULL if the location has none of them. */
Charges *charges_new(Query *query, GArray *counters, uint32_t key_count, uint32_t location);
void charges_free(Charges *charges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Charges, charges_free)

/* Adds a tile of counts. Returns false, and adds nothing, if it lacks one of the counters. */
bool charges_add_stored(Charges *charges, Blob blob);

/* Charges wait until they are settled, which reads the samples of the window that they lie in. */
void charges_add(Charges *charges, const Charge *charge);
void charges_settle(Charges *charges, Window window);
