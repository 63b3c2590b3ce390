/* 64-bit keys, for sorting and as the keys of a GHashTable. */
#pragma once

#include <glib.h>
#include <stdint.h>

G_STATIC_ASSERT(sizeof(gpointer) == sizeof(uint64_t));

enum {
    KEY_HALF_BITS = 32
};

static inline uint64_t key_of_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << KEY_HALF_BITS | low;
}

static inline uint32_t key_high(uint64_t key) {
    return (uint32_t)(key >> KEY_HALF_BITS);
}

static inline uint32_t key_low(uint64_t key) {
    return (uint32_t)key;
}

/* Fibonacci hashing: the high bits of the result are the best mixed. */
static inline uint32_t key_hash(uint64_t key) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return key_high(key * golden_ratio);
}

/* FNV-1a, since GLib's hashes have too few bits to tell millions of texts apart. Start with
 * key_seed, and add any number of texts: each counts with its terminator. */
static inline uint64_t key_add_text(uint64_t key, const char *text) {
    const uint64_t prime = 0x100000001b3;
    for (; *text; text++) {
        key = (key ^ (unsigned char)*text) * prime;
    }
    return key * prime;
}

/* Equal texts give different keys in different scopes. */
static inline uint64_t key_seed(uint64_t scope) {
    const uint64_t offset_basis = 0xcbf29ce484222325;
    return offset_basis * (2 * scope + 1);
}

static inline guint key_pointer_hash(gconstpointer key) {
    return key_hash(GPOINTER_TO_SIZE(key));
}

/* A table whose keys are GSIZE_TO_POINTER(key). */
static inline GHashTable *key_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(key_pointer_hash, NULL, NULL, free_value);
}

/* Changes a key's count in a table of counts, and returns the count before. */
static inline int64_t key_count_add(GHashTable *counts, uint64_t key, int64_t change) {
    int64_t count = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(key)));
    g_hash_table_insert(counts, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(count + change));
    return count;
}

/* -1, 0 or 1, for comparison functions. */
static inline int order_of(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}
