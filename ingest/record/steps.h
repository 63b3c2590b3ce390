/* How a location's enters and leaves lie in the spool. Every leave has its enter.
 *
 * Each stage reads them again, so the usual step is one load: a head of one or two bytes with the
 * step's sizes and its code, then the ticks since the last step in one to four bytes. Where either
 * doesn't fit, the code is STEP_IS_LONG, and both follow as varints. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/exchange/spool.h"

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

/* `*last_time` starts at 0. */
ALWAYS_INLINE void step_write(SpoolWriter *writer, int64_t *last_time, Step step) {
    uint8_t *next = spool_reserve(writer, STEP_WIDE_HEAD_BYTES + 2 * VARINT_MAX_BYTES);
    uint64_t ticks = (uint64_t)step.time - (uint64_t)*last_time;
    uint64_t code = step.subject << 1 | step.is_leave;
    *last_time = step.time;
    if (G_LIKELY(ticks <= UINT32_MAX && code < STEP_IS_LONG)) {
        unsigned size =
            (ticks > UINT8_MAX) + (ticks > UINT16_MAX) + (ticks > UINT32_MAX >> CHAR_BIT);
        unsigned is_wide = code > UINT8_MAX >> STEP_CODE_SHIFT;
        writer->used += 1 + is_wide + 1 + size;
        step_put_word(next, ticks << (CHAR_BIT << is_wide) | code << STEP_CODE_SHIFT |
                                is_wide * STEP_IS_WIDE | size);
    } else {
        step_put_word(next, STEP_IS_LONG << STEP_CODE_SHIFT | STEP_IS_WIDE);
        spool_commit(writer, varint_put(varint_put(next + STEP_WIDE_HEAD_BYTES, ticks), code));
    }
}

/* Replaces `*step`, which starts as {0}, with the next. */
ALWAYS_INLINE bool step_read(SpoolReader *reader, Step *step) {
    static const uint32_t MASKS[] = {UINT8_MAX, UINT16_MAX, UINT32_MAX >> CHAR_BIT, UINT32_MAX};
    if (!spool_has_record(reader)) {
        return false;
    }
    const uint8_t *next = reader->bytes.next;
    uint64_t word;
    memcpy(&word, next, sizeof word);
    word = GUINT64_FROM_LE(word);
    size_t size = word % G_N_ELEMENTS(MASKS);
    size_t is_wide = word / STEP_IS_WIDE % 2;
    uint64_t code = (word & MASKS[is_wide]) >> STEP_CODE_SHIFT;
    uint64_t ticks = word >> (CHAR_BIT << is_wide) & MASKS[size];
    if (G_LIKELY(code != STEP_IS_LONG)) {
        next += 1 + is_wide + 1 + size;
    } else {
        next += STEP_WIDE_HEAD_BYTES;
        ticks = varint_take(&next);
        code = varint_take(&next);
    }
    reader->bytes.next = next;
    step->time = (int64_t)((uint64_t)step->time + ticks);
    step->is_leave = code & 1;
    step->subject = code >> 1;
    return true;
}
