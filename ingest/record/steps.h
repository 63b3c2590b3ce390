/* How a location's enters and leaves lie in the spool. Every leave has its enter.
 *
 * Each stage reads them again, so the usual step is one load: a head of one or two bytes with the
 * step's sizes and its code, then the ticks since the last step in one to four bytes. Where either
 * doesn't fit, the code is STEP_IS_LONG, and both follow as varints. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/record/recording.h"
#include "schema/bit_length.h"

typedef struct {
    int64_t time;
    bool is_leave;
    /* For an enter, key_of_pair of 1 + its depth, or 0 if that is yet to be chosen, and its call
     * path. For a leave, how many states were entered after its own. */
    uint64_t subject;
} Step;

enum {
    STEP_SIZE_BITS = 2,                 /* the bytes of the ticks, less one */
    STEP_IS_WIDE = 1 << STEP_SIZE_BITS, /* the head has two bytes */
    STEP_CODE_SHIFT = STEP_SIZE_BITS + 1,
    STEP_WIDE_HEAD_BYTES = 2,
    STEP_IS_LONG = UINT16_MAX >> STEP_CODE_SHIFT,
};

static inline void step_put_word(uint8_t *out, uint64_t word) {
    uint64_t little_endian = GUINT64_TO_LE(word);
    memcpy(out, &little_endian, sizeof little_endian);
}

ALWAYS_INLINE void step_put_short(SpoolWriter *writer, uint64_t ticks, uint64_t code,
                                  unsigned is_wide) {
    unsigned size = (rough_bit_length((int64_t)ticks | 1) - 1) / CHAR_BIT;
    uint64_t head = code << STEP_CODE_SHIFT | is_wide * STEP_IS_WIDE | size;
    uint8_t *next = writer->buffer + writer->used;
    writer->used += 1 + is_wide + 1 + size;
    step_put_word(next, ticks << (CHAR_BIT << is_wide) | head);
}

/* `*last_time` starts at 0. */
ALWAYS_INLINE void step_write(SpoolWriter *writer, int64_t *last_time, Step step) {
    uint8_t *next = spool_reserve(writer, STEP_WIDE_HEAD_BYTES + 2 * VARINT_MAX_BYTES);
    uint64_t ticks = (uint64_t)step.time - (uint64_t)*last_time;
    uint64_t code = step.subject << 1 | step.is_leave;
    *last_time = step.time;
    if (G_LIKELY(ticks <= UINT32_MAX && code <= UINT8_MAX >> STEP_CODE_SHIFT)) {
        step_put_short(writer, ticks, code, false);
    } else if (G_LIKELY(ticks <= UINT32_MAX && code < STEP_IS_LONG)) {
        step_put_short(writer, ticks, code, true);
    } else {
        step_put_word(next, STEP_IS_LONG << STEP_CODE_SHIFT | STEP_IS_WIDE);
        spool_commit(writer, varint_put(varint_put(next + STEP_WIDE_HEAD_BYTES, ticks), code));
    }
}

static inline SpoolReader steps_open(const Recording *recording, uint32_t location) {
    return (SpoolReader){.spool = recording->step_spool,
                         .run = recording->locations[location].steps};
}

/* Replaces `*step`, which starts as {0}, with the one at `next`. Returns the byte after it. */
ALWAYS_INLINE const uint8_t *step_decode(const uint8_t *next, Step *step) {
    /* By the bits below the code. */
    static const struct {
        uint32_t head_mask[2 * STEP_IS_WIDE];
        uint32_t ticks_mask[2 * STEP_IS_WIDE];
        uint8_t head_bits[2 * STEP_IS_WIDE];
        uint8_t bytes[2 * STEP_IS_WIDE];
    } SHAPES = {
        {0xff, 0xff, 0xff, 0xff, 0xffff, 0xffff, 0xffff, 0xffff},
        {0xff, 0xffff, 0xffffff, 0xffffffff, 0xff, 0xffff, 0xffffff, 0xffffffff},
        {8, 8, 8, 8, 16, 16, 16, 16},
        {2, 3, 4, 5, 3, 4, 5, 6},
    };
    uint64_t word;
    memcpy(&word, next, sizeof word);
    word = GUINT64_FROM_LE(word);
    size_t shape = word % G_N_ELEMENTS(SHAPES.bytes);
    uint64_t code = ((uint32_t)word & SHAPES.head_mask[shape]) >> STEP_CODE_SHIFT;
    uint64_t ticks = (uint32_t)(word >> SHAPES.head_bits[shape]) & SHAPES.ticks_mask[shape];
    if (G_LIKELY(code != STEP_IS_LONG)) {
        next += SHAPES.bytes[shape];
    } else {
        next += STEP_WIDE_HEAD_BYTES;
        ticks = varint_take(&next);
        code = varint_take(&next);
    }
    step->time = (int64_t)((uint64_t)step->time + ticks);
    step->is_leave = code & 1;
    step->subject = code >> 1;
    return next;
}

/* False after the last. */
ALWAYS_INLINE bool step_read(SpoolReader *reader, Step *step) {
    if (!spool_has_record(reader)) {
        return false;
    }
    reader->bytes.next = step_decode(reader->bytes.next, step);
    return true;
}
