/* Summaries of the messages and I/O of a location, from which their rates follow exactly.
 *
 * A location's transfers of one kind are cut into runs, in the order of their rows. Each blob of
 * TILE_LAYER_TRANSFERS is a list of Transfers; its `level` is transfer_level(), and its `position`
 * the number of its run. Runs may overlap in time, since their sums simply add up. */
#pragma once

#include "schema/varint.h"

#include <glib.h>

enum {
    TRANSFER_RUN_ROWS = 2048,
    TRANSFER_RUN_BUCKETS = 256,
};

typedef enum {
    TRANSFER_SENT, /* messages, when they are sent */
    TRANSFER_SENT_UNMATCHED,
    TRANSFER_READ, /* I/O, from its start to its end */
    TRANSFER_WRITTEN,
    TRANSFER_OTHER_IO,
    TRANSFER_KIND_COUNT,
} TransferKind;

typedef enum {
    TRANSFER_TIER_RUNS,    /* at position 0: each run as one Transfer */
    TRANSFER_TIER_BUCKETS, /* a run's aligned buckets, if it has over TRANSFER_RUN_BUCKETS rows */
    TRANSFER_TIER_ROWS,
    TRANSFER_TIER_COUNT,
} TransferTier;

static inline int transfer_level(TransferKind kind, TransferTier tier) {
    return (int)kind * TRANSFER_TIER_COUNT + (int)tier;
}

/* The bytes flow evenly over [from, to), which isn't empty. The count lies at `from`. */
typedef struct {
    int64_t from;
    int64_t to;
    int64_t count;
    int64_t bytes;
} Transfer;

/* The part that lies in [from, to), which must overlap it. Parts add up without rounding. */
Transfer transfer_part(const Transfer *transfer, int64_t from, int64_t to);

/* A run's buckets last 2^this ns, so that at most TRANSFER_RUN_BUCKETS cover it. */
int transfer_run_bucket_bits(const Transfer *run);

void transfers_encode(GByteArray *out, const Transfer *transfers, size_t count);

/* Replaces `*transfer`, which starts as {0}, with the next of a blob. Returns false at the end,
 * and sets `reader->failed` if the blob is damaged. */
bool transfer_decode(ByteReader *reader, Transfer *transfer);
