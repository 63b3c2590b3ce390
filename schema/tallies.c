/* A run is coded as varints: its tier, first row, number of rows, earliest time and length, and the
 * size of its tallies. Each of those has its fields in order, with the row counted from the run's.
 */
#include "schema/tallies.h"

#include "schema/saturating.h"

enum {
    RUN_FIELDS = 6,
    TALLY_FIELDS = 6,
    HASH_BITS = 32,
};

/* Rows and times are below it, which leaves room to add them. */
static const uint64_t FIELD_END = (uint64_t)1 << 60;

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

void tally_set_add(TallySet *set, const Tally *tally) {
    gpointer key = GSIZE_TO_POINTER(tally->key);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(set->indexes, key));
    if (place == 0) {
        g_array_append_val(set->tallies, *tally);
        g_hash_table_insert(set->indexes, key, GUINT_TO_POINTER(set->tallies->len));
        return;
    }
    Tally *total = &g_array_index(set->tallies, Tally, place - 1);
    add_saturating(&total->count, tally->count);
    add_saturating(&total->bytes, tally->bytes);
    add_saturating(&total->sum, tally->sum);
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
        varints_append(tallies, fields, TALLY_FIELDS);
    }
    const uint64_t fields[RUN_FIELDS] = {
        (uint64_t)run->tier,
        (uint64_t)run->first_row,
        (uint64_t)rows,
        (uint64_t)run->earliest_ns,
        (uint64_t)(run->latest_ns - run->earliest_ns),
        tallies->len,
    };
    varints_append(out, fields, RUN_FIELDS);
    g_byte_array_append(out, tallies->data, tallies->len);
}

bool tally_run_decode(ByteReader *reader, TallyRun *run) {
    if (reader->next == reader->end) {
        return false;
    }
    run->tier = (int)varint_get_below(reader, TALLY_TIERS);
    run->first_row = varint_get_below(reader, FIELD_END);
    run->end_row =
        run->first_row + varint_get_below(reader, run->tier > 0 ? FIELD_END : TALLY_RUN_ROWS + 1);
    run->earliest_ns = varint_get_below(reader, FIELD_END);
    run->latest_ns = run->earliest_ns + varint_get_below(reader, FIELD_END);
    int64_t size = varint_get_below(reader, FIELD_END);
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
    tally->count = varint_get_below(reader, FIELD_END);
    tally->bytes = varint_get_below(reader, (uint64_t)INT64_MAX + 1);
    tally->sum = unfold_sign(varint_get(reader));
    tally->largest = unfold_sign(varint_get(reader));
    tally->largest_row = run->first_row + varint_get_below(reader, FIELD_END);
    return !reader->failed;
}
