/* Numbers are varints. A real one is doubled if it is whole; if not, a 1 and its bits follow. */
#include "schema/totals.h"

#include <string.h>

enum {
    TIMES_FIELDS = 5,
    COUNTS_VARINTS = 1 + 4 * 2,
    SECTION_FIELDS = 3,
};

static const double MOST_EXACT_WHOLE = 0x1p53;

static int64_t get_amount(ByteReader *reader) {
    return varint_get_below(reader, (uint64_t)1 << TILE_MAX_LEVEL);
}

void region_totals_encode(GByteArray *out, uint32_t key, const RegionTotals *totals) {
    uint64_t fields[TIMES_FIELDS] = {key, (uint64_t)totals->calls, (uint64_t)totals->exclusive_ns,
                                     (uint64_t)(totals->inclusive_ns - totals->exclusive_ns),
                                     (uint64_t)totals->longest_ns};
    varints_append(out, fields, TIMES_FIELDS);
}

bool region_totals_next(ByteReader *reader, uint32_t key_count, uint32_t *key,
                        RegionTotals *totals) {
    if (reader->next == reader->end) {
        return false;
    }
    *key = (uint32_t)varint_get_below(reader, key_count);
    totals->calls = get_amount(reader);
    totals->exclusive_ns = get_amount(reader);
    totals->inclusive_ns = totals->exclusive_ns + get_amount(reader);
    totals->longest_ns = get_amount(reader);
    return !reader->failed;
}

bool region_totals_sum(const uint8_t *data, size_t size, uint32_t region_count,
                       const bool *is_member, RegionTotals *sum) {
    ByteReader reader = {.next = data, .end = data + size};
    *sum = (RegionTotals){.longest_ns = -1};
    uint32_t region;
    for (RegionTotals totals; region_totals_next(&reader, region_count, &region, &totals);) {
        if ((!is_member || is_member[region]) && !region_totals_merge(sum, &totals)) {
            return false;
        }
    }
    return !reader.failed;
}

static uint64_t *put_real(uint64_t *next, double value) {
    if (value >= 0 && value < MOST_EXACT_WHOLE && value == (double)(int64_t)value) {
        *next++ = 2 * (uint64_t)(int64_t)value;
    } else {
        *next++ = 1;
        memcpy(next++, &value, sizeof value);
    }
    return next;
}

static double get_real(ByteReader *reader) {
    uint64_t code = varint_get(reader);
    double value = (double)(code >> 1);
    if (code == 1) {
        uint64_t bits = varint_get(reader);
        memcpy(&value, &bits, sizeof value);
    }
    return value;
}

void count_totals_encode(GByteArray *entries, uint32_t key, const CountTotals *totals) {
    uint64_t fields[COUNTS_VARINTS] = {key};
    uint64_t *next = put_real(fields + 1, totals->inclusive.gain);
    next = put_real(next, totals->inclusive.known_ns);
    next = put_real(next, totals->exclusive.gain);
    next = put_real(next, totals->exclusive.known_ns);
    varints_append(entries, fields, (size_t)(next - fields));
}

bool count_totals_next(ByteReader *entries, uint32_t key_count, uint32_t *key,
                       CountTotals *totals) {
    if (entries->next == entries->end) {
        return false;
    }
    *key = (uint32_t)varint_get_below(entries, key_count);
    totals->inclusive.gain = get_real(entries);
    totals->inclusive.known_ns = get_real(entries);
    totals->exclusive.gain = get_real(entries);
    totals->exclusive.known_ns = get_real(entries);
    return !entries->failed;
}

void count_section_encode(GByteArray *out, const CountSection *section) {
    size_t size = (size_t)(section->entries.end - section->entries.next);
    uint64_t fields[SECTION_FIELDS] = {(uint64_t)section->counter, section->is_interpolated, size};
    varints_append(out, fields, SECTION_FIELDS);
    g_byte_array_append(out, section->entries.next, (guint)size);
}

bool count_section_next(ByteReader *blob, CountSection *section) {
    if (blob->next == blob->end) {
        return false;
    }
    section->counter = get_amount(blob);
    section->is_interpolated = varint_get(blob);
    int64_t size = get_amount(blob);
    blob->failed |= size > blob->end - blob->next;
    if (blob->failed) {
        return false;
    }
    section->entries = (ByteReader){.next = blob->next, .end = blob->next + size};
    blob->next += size;
    return true;
}

void duration_cell_encode(GByteArray *out, uint32_t cell, int64_t states) {
    varints_append(out, (const uint64_t[]){cell, (uint64_t)states}, 2);
}

bool duration_cells_add(const uint8_t *data, size_t size, uint32_t region_count,
                        const bool *is_member, int64_t *bins) {
    ByteReader reader = {.next = data, .end = data + size};
    while (reader.next < reader.end && !reader.failed) {
        int64_t cell = varint_get_below(&reader, (uint64_t)region_count * DURATION_BINS);
        int64_t states = get_amount(&reader);
        int64_t *bin = &bins[cell % DURATION_BINS];
        if (!reader.failed && (!is_member || is_member[cell / DURATION_BINS])) {
            reader.failed = __builtin_add_overflow(*bin, states, bin);
        }
    }
    return !reader.failed;
}
