/* A word is foreseen as an earlier word plus a step, and only the error is stored. For each column,
 * that earlier word is the one above it, or one before it in its own record.
 *
 * The first record comes as it is, and then each column's distance to its earlier word. Each column
 * of a block is a byte with the lengths of its step and its errors, one with their gap, the step,
 * and the errors. */
#include "ingest/exchange/word_packing.h"

#include "ingest/base/vector.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    WORD_BYTES = sizeof(uint64_t),
    HEAD_BYTES = 2 + WORD_BYTES,
    LENGTH_BITS = 4,
    BLOCK_RECORDS = 64,
    SAMPLED_RECORDS = 4,
    WORDS_OF_A_CACHE_LINE = 8,
};

/* With this added, a number that fits some bytes, of either sign, changes only those. */
static const uint64_t BIAS = 0x8080808080808080;

/* Every `stride`-th word, `count` times. */
typedef struct {
    size_t count;
    size_t stride;
    size_t distance;
} Column;

/* The bytes of an error that are stored: the low ones, but for a gap among them. A word that holds
 * two small fields has one. */
typedef struct {
    size_t length; /* without the gap */
    size_t gap_start;
    size_t gap_length;
} Width;

size_t packed_words_bound(size_t count, size_t stride) {
    return stride + (count / BLOCK_RECORDS + stride) * HEAD_BYTES + (count + 1) * WORD_BYTES;
}

/* These two touch a whole word, whatever part of it counts. */
static inline uint8_t *put_low_bytes(uint8_t *out, uint64_t word, size_t length) {
    uint64_t little_endian = GUINT64_TO_LE(word);
    memcpy(out, &little_endian, sizeof little_endian);
    return out + length;
}

static inline uint64_t get_word(const uint8_t *bytes) {
    uint64_t little_endian;
    memcpy(&little_endian, bytes, sizeof little_endian);
    return GUINT64_FROM_LE(little_endian);
}

static inline size_t bytes_for(uint64_t changed_bits) {
    return changed_bits == 0 ? 0 : (g_bit_storage(changed_bits) + CHAR_BIT - 1) / CHAR_BIT;
}

static inline uint64_t low_bytes_mask(size_t length) {
    return length < WORD_BYTES ? ((uint64_t)1 << length * CHAR_BIT) - 1 : UINT64_MAX;
}

static inline Width width_for(uint64_t changed_bits) {
    Width width = {0};
    size_t run = 0;
    for (; changed_bits != 0; changed_bits >>= CHAR_BIT) {
        width.length++;
        run = (uint8_t)changed_bits == 0 ? run + 1 : 0;
        if (run > width.gap_length) {
            width.gap_start = width.length - run;
            width.gap_length = run;
        }
    }
    width.length -= width.gap_length;
    return width;
}

static inline uint64_t close_gap(uint64_t error, Width width) {
    uint64_t below = low_bytes_mask(width.gap_start);
    return (error & below) | (error >> width.gap_length * CHAR_BIT & ~below);
}

static inline uint64_t open_gap(uint64_t stored, Width width) {
    uint64_t below = low_bytes_mask(width.gap_start);
    return (stored & below) | (stored & ~below) << width.gap_length * CHAR_BIT;
}

static inline uint8_t join_lengths(size_t high, size_t low) {
    return (uint8_t)(high << LENGTH_BITS | low);
}

static inline uint64_t step_of(const uint64_t *words, Column column) {
    return *words - *(words - column.distance);
}

/* Sets a column's biased errors, and returns the bits in which any differs from the bias. */
ALWAYS_INLINE uint64_t find_errors(const uint64_t *words, Column column,
                                   uint64_t *restrict errors) {
    const uint64_t *earlier = words - column.distance;
    uint64_t offset = BIAS - step_of(words, column);
    uint64_t changed = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < column.count; i++) {
        errors[i] = words[i * column.stride] - earlier[i * column.stride] + offset;
        changed |= errors[i] ^ BIAS;
    }
    return changed;
}

static size_t sampled_length(const uint64_t *words, size_t stride, size_t distance) {
    uint64_t errors[SAMPLED_RECORDS];
    return bytes_for(find_errors(words, (Column){SAMPLED_RECORDS, stride, distance}, errors));
}

/* By a few records from `words` on. `place` is that of the column in its record. */
static size_t choose_distance(const uint64_t *words, size_t stride, size_t place) {
    size_t best = stride;
    size_t least = sampled_length(words, stride, best);
    for (size_t distance = 1; distance <= place && least > 0; distance++) {
        size_t length = sampled_length(words, stride, distance);
        if (length < least) {
            best = distance;
            least = length;
        }
    }
    return best;
}

ALWAYS_INLINE uint8_t *pack_column(const uint64_t *words, Column column, uint8_t *next) {
    uint64_t errors[BLOCK_RECORDS];
    Width width = width_for(find_errors(words, column, errors));
    uint64_t step = step_of(words, column) + BIAS;
    size_t step_length = bytes_for(step ^ BIAS);
    *next++ = join_lengths(step_length, width.length);
    *next++ = join_lengths(width.gap_start, width.gap_length);
    next = put_low_bytes(next, step, step_length);
    if (width.length == 0) {
        return next;
    }
    for (size_t i = 0; i < column.count && width.gap_length > 0; i++) {
        errors[i] = close_gap(errors[i], width);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < column.count; i++) {
        next = put_low_bytes(next, errors[i], width.length);
    }
    return next;
}

ALWAYS_INLINE uint64_t error_at(const uint8_t *errors, size_t index, Width width) {
    return open_gap(get_word(errors + index * width.length) & low_bytes_mask(width.length), width);
}

/* The word above stays in a register, since loading what was just stored is slow. */
ALWAYS_INLINE void add_errors(const uint8_t *errors, Width width, uint64_t step, Column column,
                              uint64_t *words) {
    uint64_t offset = step - open_gap(BIAS & low_bytes_mask(width.length), width);
    const uint64_t *earlier = words - column.distance;
    if (column.distance == column.stride) {
        uint64_t word = earlier[0];
#pragma GCC unroll 8
        for (size_t i = 0; i < column.count; i++) {
            word += error_at(errors, i, width) + offset;
            words[i * column.stride] = word;
        }
        return;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < column.count; i++) {
        words[i * column.stride] = earlier[i * column.stride] + error_at(errors, i, width) + offset;
    }
}

ALWAYS_INLINE const uint8_t *unpack_column(const uint8_t *next, Column column, uint64_t *words) {
    const unsigned low = (1 << LENGTH_BITS) - 1;
    size_t step_length = next[0] >> LENGTH_BITS;
    Width width = {next[0] & low, next[1] >> LENGTH_BITS, next[1] & low};
    next += 2;
    uint64_t step_mask = low_bytes_mask(step_length);
    uint64_t step = (get_word(next) & step_mask) - (BIAS & step_mask);
    next += step_length;
    if (width.length == 0) { /* constants make shorter loops */
        add_errors(next, (Width){0}, step, column, words);
    } else if (width.gap_length == 0) {
        add_errors(next, (Width){.length = width.length}, step, column, words);
    } else {
        add_errors(next, width, step, column, words);
    }
    return next + width.length * column.count;
}

/* The CPU can't foresee a walk by columns, so each column's turn fetches a part of the next block.
 * `count` words are left, from the start of this one. */
ALWAYS_INLINE void prefetch_next_block(const uint64_t *words, size_t count, size_t stride,
                                       size_t place) {
    size_t first = (stride + place) * BLOCK_RECORDS;
    for (size_t i = first; i < MIN(first + BLOCK_RECORDS, count); i += WORDS_OF_A_CACHE_LINE) {
        __builtin_prefetch(words + i);
    }
}

/* The words after the last whole block make a short one, whose columns may differ in length. */
static size_t short_column(size_t words, size_t stride, size_t place) {
    return (words - place + stride - 1) / stride;
}

static uint8_t *pack_blocks(const uint64_t *words, size_t count, size_t stride, uint8_t *packed) {
    uint8_t *distances = packed;
    bool has_sample = count >= SAMPLED_RECORDS * stride;
    for (size_t place = 0; place < stride; place++) {
        distances[place] =
            (uint8_t)(has_sample ? choose_distance(words + place, stride, place) : stride);
    }
    uint8_t *next = distances + stride;
    size_t block_words = BLOCK_RECORDS * stride;
    for (; count >= block_words; count -= block_words, words += block_words) {
        for (size_t place = 0; place < stride; place++) {
            prefetch_next_block(words, count, stride, place);
            next =
                pack_column(words + place, (Column){BLOCK_RECORDS, stride, distances[place]}, next);
        }
    }
    for (size_t place = 0; place < MIN(count, stride); place++) {
        Column column = {short_column(count, stride, place), stride, distances[place]};
        next = pack_column(words + place, column, next);
    }
    return next;
}

static void unpack_blocks(const uint8_t *packed, size_t count, size_t stride, uint64_t *words) {
    const uint8_t *distances = packed;
    const uint8_t *next = distances + stride;
    size_t block_words = BLOCK_RECORDS * stride;
    for (; count >= block_words; count -= block_words, words += block_words) {
        for (size_t place = 0; place < stride; place++) {
            prefetch_next_block(words, count, stride, place);
            next = unpack_column(next, (Column){BLOCK_RECORDS, stride, distances[place]},
                                 words + place);
        }
    }
    for (size_t place = 0; place < MIN(count, stride); place++) {
        Column column = {short_column(count, stride, place), stride, distances[place]};
        next = unpack_column(next, column, words + place);
    }
}

size_t words_pack(const uint64_t *words, size_t count, size_t stride, uint8_t *packed) {
    g_assert(stride > 0 && stride <= UINT8_MAX);
    uint8_t *next = mempcpy(packed, words, MIN(count, stride) * WORD_BYTES);
    if (count > stride) {
        next = pack_blocks(words + stride, count - stride, stride, next);
    }
    return (size_t)(next - packed);
}

void words_unpack(const uint8_t *packed, size_t count, size_t stride, uint64_t *words) {
    g_assert(stride > 0);
    memcpy(words, packed, MIN(count, stride) * WORD_BYTES);
    if (count > stride) {
        unpack_blocks(packed + stride * WORD_BYTES, count - stride, stride, words + stride);
    }
}
