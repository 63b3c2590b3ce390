/* The fields of an SLOG-2 file, which are big-endian and unaligned. */
#pragma once

#include "ingest/readers/mpe/byte_window.h"

/* A part of the file. Both are 0 if it was never written. */
typedef struct {
    int64_t offset;
    int32_t size;
} Block;

static inline uint8_t take_byte(ByteWindow *window) {
    return (uint8_t)byte_window_number(window, sizeof(uint8_t));
}

static inline uint16_t take_short(ByteWindow *window) {
    return (uint16_t)byte_window_number(window, sizeof(uint16_t));
}

static inline int32_t take_integer(ByteWindow *window) {
    return (int32_t)byte_window_number(window, sizeof(int32_t));
}

static inline double take_double(ByteWindow *window) {
    return double_from_bits(byte_window_number(window, sizeof(double)));
}

static inline Block take_block(ByteWindow *window) {
    int64_t offset = (int64_t)byte_window_number(window, sizeof offset);
    return (Block){offset, take_integer(window)};
}

/* "" after a failure. Overlong text is cut, which bounds memory. */
static inline char *take_text(ByteWindow *window) {
    enum {
        MAX_TEXT_BYTES = 256
    };
    uint16_t size = take_short(window);
    const char *text = (const char *)byte_window_take(window, size);
    return text ? g_strndup(text, MIN(size, MAX_TEXT_BYTES)) : g_strdup("");
}

static inline GPtrArray *take_texts(ByteWindow *window, uint16_t count) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    while (texts->len < count && !window->has_failed) {
        g_ptr_array_add(texts, take_text(window));
    }
    return texts;
}

/* Methods are hooks for Jumpshot's own code. */
static inline void skip_method_ids(ByteWindow *window) {
    for (uint16_t left = take_short(window); left > 0 && !window->has_failed; left--) {
        take_integer(window);
    }
}
