#include "schema/waits.h"

enum {
    PATH_BITS = 32,
    KIND_BITS = 3,
    TOTAL_FIELDS = 7,
};
G_STATIC_ASSERT(WAIT_KIND_COUNT <= 1 << KIND_BITS);

const char *const WAIT_KIND_NAMES[WAIT_KIND_COUNT + 1] = {
    [WAIT_LATE_SENDER] = "late_sender",    [WAIT_LATE_RECEIVER] = "late_receiver",
    [WAIT_AT_BARRIER] = "wait_at_barrier", [WAIT_AT_NXN] = "wait_at_nxn",
    [WAIT_EARLY_REDUCE] = "early_reduce",  [WAIT_LATE_BROADCAST] = "late_broadcast",
};

int wait_top_tier(int64_t rows) {
    int tier = 0;
    while (tier + 1 < WAIT_TIERS && wait_block_rows(tier) < rows) {
        tier++;
    }
    return tier;
}

void wait_total_add(WaitTotal *total, const WaitTotal *part) {
    if (__builtin_add_overflow(total->count, part->count, &total->count)) {
        total->count = INT64_MAX;
    }
    if (__builtin_add_overflow(total->wait_ns, part->wait_ns, &total->wait_ns)) {
        total->wait_ns = INT64_MAX;
    }
    if (part->worst_ns > total->worst_ns ||
        (part->worst_ns == total->worst_ns && part->worst_id < total->worst_id)) {
        total->worst_id = part->worst_id;
        total->worst_ns = part->worst_ns;
    }
}

static gpointer key_of(WaitClass class) {
    return GSIZE_TO_POINTER(((gsize) class.cause << KIND_BITS | class.kind) << PATH_BITS |
                            class.call_path);
}

static guint hash_key(gconstpointer key) {
    const gsize golden_ratio = 0x9e3779b97f4a7c15;
    return (guint)(GPOINTER_TO_SIZE(key) * golden_ratio >> PATH_BITS);
}

WaitTotals wait_totals_new(void) {
    return (WaitTotals){g_array_new(FALSE, FALSE, sizeof(WaitTotal)),
                        g_hash_table_new(hash_key, NULL)};
}

void wait_totals_clear(WaitTotals *totals) {
    g_array_unref(totals->items);
    g_hash_table_unref(totals->numbers);
}

guint wait_totals_add(WaitTotals *totals, const WaitTotal *part) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(totals->numbers, key_of(part->class)));
    if (number > 0) {
        wait_total_add(wait_totals_at(totals, number - 1), part);
        return number - 1;
    }
    g_array_append_vals(totals->items, part, 1);
    g_hash_table_insert(totals->numbers, key_of(part->class), GUINT_TO_POINTER(totals->items->len));
    return totals->items->len - 1;
}

void wait_totals_empty(WaitTotals *totals) {
    g_array_set_size(totals->items, 0);
    g_hash_table_remove_all(totals->numbers);
}

void wait_total_encode(GByteArray *out, const WaitTotal *total) {
    const int64_t fields[TOTAL_FIELDS] = {
        total->class.kind, total->class.call_path, total->class.cause, total->count,
        total->wait_ns,    total->worst_id,        total->worst_ns,
    };
    uint8_t bytes[TOTAL_FIELDS * VARINT_MAX_BYTES];
    uint8_t *end = bytes;
    for (size_t i = 0; i < TOTAL_FIELDS; i++) {
        end = varint_put(end, (uint64_t)fields[i]);
    }
    g_byte_array_append(out, bytes, (guint)(end - bytes));
}

static int64_t get_below(ByteReader *reader, int64_t limit) {
    uint64_t value = varint_get(reader);
    reader->failed |= value >= (uint64_t)limit;
    return reader->failed ? 0 : (int64_t)value;
}

bool wait_total_decode(ByteReader *reader, uint32_t location_count, WaitTotal *total) {
    total->class.kind = (WaitKind)get_below(reader, WAIT_KIND_COUNT);
    total->class.call_path = (uint32_t)get_below(reader, UINT32_MAX);
    total->class.cause = (uint32_t)get_below(reader, location_count);
    total->count = get_below(reader, INT64_MAX);
    total->wait_ns = get_below(reader, INT64_MAX);
    total->worst_id = get_below(reader, INT64_MAX);
    total->worst_ns = get_below(reader, INT64_MAX);
    return !reader->failed;
}
