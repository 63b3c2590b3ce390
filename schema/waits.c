#include "schema/waits.h"

#include "schema/saturating.h"

enum {
    PATH_BITS = 32,
    KIND_BITS = 3,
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
    add_saturating(&total->count, part->count);
    add_saturating(&total->wait_ns, part->wait_ns);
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
    const uint64_t fields[] = {
        total->class.kind,         total->class.call_path,   total->class.cause,
        (uint64_t)total->count,    (uint64_t)total->wait_ns, (uint64_t)total->worst_id,
        (uint64_t)total->worst_ns,
    };
    varints_append(out, fields, G_N_ELEMENTS(fields));
}

bool wait_total_decode(ByteReader *reader, uint32_t location_count, WaitTotal *total) {
    total->class.kind = (WaitKind)varint_get_below(reader, WAIT_KIND_COUNT);
    total->class.call_path = (uint32_t)varint_get_below(reader, UINT32_MAX);
    total->class.cause = (uint32_t)varint_get_below(reader, location_count);
    total->count = varint_get_below(reader, INT64_MAX);
    total->wait_ns = varint_get_below(reader, INT64_MAX);
    total->worst_id = varint_get_below(reader, INT64_MAX);
    total->worst_ns = varint_get_below(reader, INT64_MAX);
    return !reader->failed;
}
