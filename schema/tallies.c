/* A run is coded as varints: its tier, first row, number of rows, earliest time and length, and the
 * size of its tallies. Each of those has its fields in order, with the row counted from the run's.
 */
#include "schema/tallies.h"

enum {
    RUN_FIELDS = 6,
    TALLY_FIELDS = 6,
    HASH_BITS = 32,
};

/* Of rows and times. It leaves room to add them. */
static const uint64_t MAX_FIELD = (uint64_t)1 << 60;

static guint hash_key(gconstpointer key) {
    return (guint)(GPOINTER_TO_SIZE(key) ^ GPOINTER_TO_SIZE(key) >> HASH_BITS);
}

TallySet tally_set_new(void) {
    return (TallySet){g_array_new(FALSE, FALSE, sizeof(Tally)), g_hash_table_new(hash_key, NULL)};
}

void tally_set_clear(TallySet *set) {
    g_clear_pointer(&set->tallies, g_array_unref);
    g_clear_pointer(&set->indexes, g_hash_table_unref);
}

static int64_t add_within_limits(int64_t a, int64_t b) {
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum)) {
        return a < 0 ? INT64_MIN : INT64_MAX;
    }
    return sum;
}

void tally_set_add(TallySet *set, const Tally *tally) {
    gpointer key = GSIZE_TO_POINTER(tally->key);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(set->indexes, key));
    if (place == 0) {
        g_array_append_val(set->tallies, *tally);
        g_hash_table_insert(set->indexes, key, GUINT_TO_POINTER(set->tallies->len));
        return;
    }
    Tally *total = &g_array_index(set->tallies, Tally, place - 1);
    total->count = add_within_limits(total->count, tally->count);
    total->bytes = add_within_limits(total->bytes, tally->bytes);
    total->sum = add_within_limits(total->sum, tally->sum);
    if (tally->largest > total->largest ||
        (tally->largest == total->largest && tally->largest_row < total->largest_row)) {
        total->largest = tally->largest;
        total->largest_row = tally->largest_row;
    }
}

void tally_set_empty(TallySet *set) {
    g_array_set_size(set->tallies, 0);
    g_hash_table_remove_all(set->indexes);
}

static int compare_keys(gconstpointer first, gconstpointer second) {
    uint64_t a = ((const Tally *)first)->key;
    uint64_t b = ((const Tally *)second)->key;
    return (a > b) - (a < b);
}

void tally_set_sort(TallySet *set) {
    g_array_sort(set->tallies, compare_keys);
}

/* Puts the sign in the lowest bit. A message that arrives before it is sent has one. */
static uint64_t fold_sign(int64_t value) {
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static int64_t unfold_sign(uint64_t code) {
    return (int64_t)(code & 1 ? ~(code >> 1) : code >> 1);
}

static void put_fields(GByteArray *out, const uint64_t *fields, size_t count) {
    guint start = out->len;
    g_byte_array_set_size(out, start + (guint)count * VARINT_MAX_BYTES);
    uint8_t *next = out->data + start;
    for (size_t i = 0; i < count; i++) {
        next = varint_put(next, fields[i]);
    }
    g_byte_array_set_size(out, (guint)(next - out->data));
}

void tally_run_encode(GByteArray *out, const TallyRun *run, const TallySet *set) {
    int64_t rows = run->end_row - run->first_row;
    bool is_worth_it = set->tallies->len <= rows / TALLY_LEAST_ROWS_PER_KEY;
    g_autoptr(GByteArray) tallies = g_byte_array_new();
    for (guint i = 0; is_worth_it && i < set->tallies->len; i++) {
        const Tally *tally = tally_set_at(set, i);
        const uint64_t fields[TALLY_FIELDS] = {
            tally->key,
            (uint64_t)tally->count,
            (uint64_t)tally->bytes,
            fold_sign(tally->sum),
            fold_sign(tally->largest),
            (uint64_t)(tally->largest_row - run->first_row),
        };
        put_fields(tallies, fields, TALLY_FIELDS);
    }
    const uint64_t fields[RUN_FIELDS] = {
        (uint64_t)run->tier,
        (uint64_t)run->first_row,
        (uint64_t)rows,
        (uint64_t)run->earliest_ns,
        (uint64_t)(run->latest_ns - run->earliest_ns),
        tallies->len,
    };
    put_fields(out, fields, RUN_FIELDS);
    g_byte_array_append(out, tallies->data, tallies->len);
}

static int64_t get_at_most(ByteReader *reader, uint64_t most) {
    uint64_t value = varint_get(reader);
    reader->failed |= value > most;
    return (int64_t)MIN(value, most);
}

bool tally_run_decode(ByteReader *reader, TallyRun *run) {
    if (reader->next == reader->end) {
        return false;
    }
    run->tier = (int)get_at_most(reader, TALLY_TIERS - 1);
    run->first_row = get_at_most(reader, MAX_FIELD);
    run->end_row = run->first_row + get_at_most(reader, run->tier > 0 ? MAX_FIELD : TALLY_RUN_ROWS);
    run->earliest_ns = get_at_most(reader, MAX_FIELD);
    run->latest_ns = run->earliest_ns + get_at_most(reader, MAX_FIELD);
    int64_t size = get_at_most(reader, MAX_FIELD);
    reader->failed |= size > reader->end - reader->next;
    if (reader->failed) {
        return false;
    }
    run->tallies = (ByteReader){.next = reader->next, .end = reader->next + size};
    reader->next += size;
    return true;
}

bool tally_decode(TallyRun *run, Tally *tally) {
    ByteReader *reader = &run->tallies;
    if (reader->next == reader->end) {
        return false;
    }
    tally->key = varint_get(reader);
    tally->count = get_at_most(reader, MAX_FIELD);
    tally->bytes = get_at_most(reader, INT64_MAX);
    tally->sum = unfold_sign(varint_get(reader));
    tally->largest = unfold_sign(varint_get(reader));
    tally->largest_row = run->first_row + get_at_most(reader, MAX_FIELD);
    return !reader->failed;
}
