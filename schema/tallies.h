/* Trees of exact sums by key, over a location's messages, I/O operations or collectives.
 *
 * A run of tier 0 is a stretch of rows, and a higher one is up to TALLY_FANOUT runs of the tier
 * below. A blob is a list of runs, each with its tallies. The location's top run is alone at level
 * 0 and position 0. Those within a higher run have its tier as level and its first row as position.
 *
 *   Layer                       Extent of a row  Key                                  Value
 *   TILE_LAYER_MESSAGES         its send         message_key()                        its flight
 *   TILE_LAYER_UNMATCHED_SENDS  its send         message_key()                        0
 *   TILE_LAYER_IO               start to end     first row of its file and operation  its duration
 *   TILE_LAYER_COLLECTIVES      start to end     communicator                         its sequence
 */
#pragma once

#include "schema/varint.h"

#include <glib.h>

enum {
    TALLY_RUN_ROWS = 128,
    TALLY_FANOUT = 32,
    TALLY_TIERS = 12,
    /* With fewer rows for each key, a run has no tallies: they would save too little. */
    TALLY_LEAST_ROWS_PER_KEY = 8,
    SIZE_CLASS_BITS = 6,
    SIZE_CLASSES = 1 << SIZE_CLASS_BITS,
};

typedef struct {
    uint64_t key;
    int64_t count;
    int64_t bytes;
    int64_t sum;         /* of the rows' values */
    int64_t largest;     /* value */
    int64_t largest_row; /* the first that has it */
} Tally;

/* A row's own tally. */
static inline Tally tally_of_row(uint64_t key, int64_t row, int64_t bytes, int64_t value) {
    return (Tally){key, 1, MAX(bytes, 0), value, value, row};
}

/* Class 0 is the empty message, and class n has from 2^(n-1) to 2^n - 1 bytes. */
static inline uint64_t message_key(uint32_t receiver, int64_t bytes) {
    return (uint64_t)receiver << SIZE_CLASS_BITS | (bytes > 0 ? g_bit_storage((gulong)bytes) : 0);
}

/* One tally for each key, in the order in which the keys came. */
typedef struct {
    GArray *tallies;
    GHashTable *indexes;
} TallySet;

TallySet tally_set_new(void);
void tally_set_clear(TallySet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TallySet, tally_set_clear)

/* Sums stop at the limits of 64 bits, which only damaged records reach. */
void tally_set_add(TallySet *set, const Tally *tally);
void tally_set_empty(TallySet *set);

/* Sorts the tallies by key. The set must be emptied before any more are added. */
void tally_set_sort(TallySet *set);

static inline const Tally *tally_set_at(const TallySet *set, guint index) {
    return &g_array_index(set->tallies, Tally, index);
}

typedef struct {
    int tier;
    int64_t first_row;
    int64_t end_row; /* rows of other kinds may lie between the two */
    int64_t earliest_ns;
    int64_t latest_ns;
    ByteReader tallies; /* of a decoded run; empty if it has none */
} TallyRun;

void tally_run_encode(GByteArray *out, const TallyRun *run, const TallySet *set);

/* These return false at the end, and set `failed` in their reader if the blob is damaged. */
bool tally_run_decode(ByteReader *reader, TallyRun *run);
bool tally_decode(TallyRun *run, Tally *tally);
