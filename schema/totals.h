/* Codes the tiles of exact totals: times, counts and durations. See tiles.h for their layers.
 *
 * A key is a region or a call path, as the layer says. Decoders return false for a damaged blob. */
#pragma once

#include "schema/bit_length.h"
#include "schema/tiles.h"
#include "schema/varint.h"

#include <stdalign.h>

typedef enum {
    BY_REGION,
    BY_PATH,
    TOTALS_KEY_KINDS,
} TotalsKey;

static inline TileLayer times_layer_of(TotalsKey by) {
    return by == BY_REGION ? TILE_LAYER_TOTALS : TILE_LAYER_PATH_TOTALS;
}

static inline TileLayer counts_layer_of(TotalsKey by) {
    return by == BY_REGION ? TILE_LAYER_COUNTS : TILE_LAYER_PATH_COUNTS;
}

/* A blob of times has one of these for each key that is open at any instant of the tile. */
typedef struct {
    int64_t calls;        /* states that start in the span */
    int64_t inclusive_ns; /* time with at least one state of the key open */
    int64_t exclusive_ns;
    int64_t longest_ns; /* the whole duration of the longest state that ends in the span */
} RegionTotals;

/* Returns false if a sum overflows. */
static inline bool region_totals_merge(RegionTotals *into, const RegionTotals *other) {
    into->longest_ns = MAX(into->longest_ns, other->longest_ns);
    return !__builtin_add_overflow(into->calls, other->calls, &into->calls) &&
           !__builtin_add_overflow(into->inclusive_ns, other->inclusive_ns, &into->inclusive_ns) &&
           !__builtin_add_overflow(into->exclusive_ns, other->exclusive_ns, &into->exclusive_ns);
}

void region_totals_encode(GByteArray *out, uint32_t key, const RegionTotals *totals);

/* Returns false at the blob's end, and also sets `reader->failed` if it is damaged. */
bool region_totals_next(ByteReader *reader, uint32_t key_count, uint32_t *key,
                        RegionTotals *totals);

/* Merges the totals of the regions that `is_member` marks; NULL marks all. If the blob has none of
 * them, `longest_ns` is -1. */
bool region_totals_sum(const uint8_t *data, size_t size, uint32_t region_count,
                       const bool *is_member, RegionTotals *sum);

/* What a counter gained in some time, and for how much of that time its rate is known. It is moved
 * as one vector at every step, which takes many times as long across two pages of memory. */
typedef struct {
    alignas(2 * sizeof(double)) double gain;
    double known_ns;
} Count;

static inline void count_add(Count *sum, Count more) {
    sum->gain += more.gain;
    sum->known_ns += more.known_ns;
}

/* Adds what lies between two readings of a running Count. */
static inline void count_add_between(Count *sum, Count earlier, Count later) {
    sum->gain += later.gain - earlier.gain;
    sum->known_ns += later.known_ns - earlier.known_ns;
}

typedef struct {
    Count inclusive;
    Count exclusive;
} CountTotals;

static inline void count_totals_merge(CountTotals *into, const CountTotals *other) {
    count_add(&into->inclusive, other->inclusive);
    count_add(&into->exclusive, other->exclusive);
}

/* A blob of counts has a section for each counter, with CountTotals for each key. */
typedef struct {
    int64_t counter;
    bool is_interpolated; /* an enter or a leave lies between two samples that differ */
    ByteReader entries;
} CountSection;

void count_totals_encode(GByteArray *entries, uint32_t key, const CountTotals *totals);
void count_section_encode(GByteArray *out, const CountSection *section);

/* These two return false at the end, and also set the reader's `failed` if it is damaged. */
bool count_section_next(ByteReader *blob, CountSection *section);
bool count_totals_next(ByteReader *entries, uint32_t key_count, uint32_t *key, CountTotals *totals);

/* Durations fall into bins: one for each of 0 to 7 ns, and then four for each doubling. */
enum {
    DURATION_STEP_BITS = 2,
    DURATION_STEPS = 1 << DURATION_STEP_BITS,
    DURATION_BINS = 53 * DURATION_STEPS, /* up to 2^54 ns */
};

static inline uint32_t duration_bin(int64_t ns) {
    uint32_t shift = bit_length((uint64_t)ns | DURATION_STEPS) - 1 - DURATION_STEP_BITS;
    return shift * DURATION_STEPS + (uint32_t)(ns >> shift);
}

/* The shortest duration in a bin. */
static inline int64_t duration_bin_start(uint32_t bin) {
    uint32_t shift = MAX(bin / DURATION_STEPS, 1) - 1;
    return (int64_t)(bin - shift * DURATION_STEPS) << shift;
}

/* A cell is region * DURATION_BINS + bin. */
void duration_cell_encode(GByteArray *out, uint32_t cell, int64_t states);

/* Adds a blob's states of the regions that `is_member` marks to `bins`; NULL marks all. */
bool duration_cells_add(const uint8_t *data, size_t size, uint32_t region_count,
                        const bool *is_member, int64_t *bins);
