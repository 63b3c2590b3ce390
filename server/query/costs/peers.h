/* Whom a thread is compared with, and what each of them spends. A stream counts together with the
 * others of its GPU, and its peers are the other GPUs. */
#pragma once

#include "server/query/costs/ledger.h"
#include "server/query/costs/polling.h"

enum {
    MAX_COMPARED_REGIONS = 8
};

/* A new array of uint32_t: those within its process, or else those of the other processes. */
GArray *peers_list(const Ledger *ledger, uint32_t location, bool are_siblings);

/* One of an even sample of `size`. */
static inline uint32_t peers_sample(const GArray *peers, size_t index, size_t size) {
    return g_array_index(peers, uint32_t, (2 * index + 1) * peers->len / (2 * size));
}

/* What a thread, or a GPU with all its streams, spends. */
typedef struct {
    int64_t ns[MAX_COMPARED_REGIONS];
    int64_t work_ns; /* in all regions */
    Polling polling;
} Spending;

/* In the window of `times`. The region count stands for the time outside any state. */
Spending spending_read(const Ledger *ledger, OwnTimes *times, uint32_t location,
                       const uint32_t *regions, size_t count);
