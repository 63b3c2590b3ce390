/* Adds up a location's messages or I/O in bins, exactly. */
#pragma once

#include "schema/transfers.h"
#include "server/query/read/bins.h"

typedef enum {
    AMOUNT_COUNT,
    AMOUNT_BYTES
} TransferAmount;

/* Adds to one sum for each bin. */
void transfers_add(Query *query, uint32_t location, TransferKind kind, TransferAmount amount,
                   const Bins *bins, double *sums);

/* Whether any location has transfers of a kind from `first` to `last`. */
bool transfers_exist(Query *query, TransferKind first, TransferKind last);
