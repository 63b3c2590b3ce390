/* A set of small numbers that takes no memory while empty. Start as {0}. */
#pragma once

#include <glib.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint8_t *bytes;
    size_t size;
} Bitset;

static inline bool bitset_has(const Bitset *set, uint64_t number) {
    return number / CHAR_BIT < set->size && set->bytes[number / CHAR_BIT] >> number % CHAR_BIT & 1;
}

static inline void bitset_add(Bitset *set, uint64_t number) {
    size_t index = number / CHAR_BIT;
    if (index >= set->size) {
        size_t size = MAX(index + 1, 2 * set->size);
        set->bytes = g_realloc(set->bytes, size);
        memset(set->bytes + set->size, 0, size - set->size);
        set->size = size;
    }
    set->bytes[index] |= 1U << number % CHAR_BIT;
}

static inline void bitset_clear(Bitset *set) {
    g_free(set->bytes);
    *set = (Bitset){0};
}
