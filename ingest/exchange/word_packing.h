/* Packs records of 64-bit words to about a sixth, at a fraction of what the system takes to store
 * the rest. A field is mostly close to another of its record, or grows evenly from one record to
 * the next. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The room that either function needs for `count` packed words, in records of `stride`. */
size_t packed_words_bound(size_t count, size_t stride);

/* Returns the size of what it wrote. The last record may be short. */
size_t words_pack(const uint64_t *words, size_t count, size_t stride, uint8_t *packed);

void words_unpack(const uint8_t *packed, size_t count, size_t stride, uint64_t *words);
