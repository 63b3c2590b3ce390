/* Reads a binary file through a buffer of fixed size.
 *
 * A read past the limit yields NULL or 0 and sets `has_failed`, and so do all reads until the next
 * seek. A parser can therefore read a whole structure and check once. */
#pragma once

#include "ingest/readers/input_file.h"

#include <string.h>

typedef struct {
    int fd;
    int64_t file_size;
    int64_t position;
    int64_t limit;
    bool has_failed;
    uint8_t *buffer;
    int64_t buffer_start; /* the part of the file that the buffer holds */
    int64_t buffer_end;
} ByteWindow;

/* Starts at the file's first byte, with its end as the limit. */
ByteWindow *byte_window_open(const InputFile *file, GError **error);
void byte_window_free(ByteWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ByteWindow, byte_window_free)

/* Lets up to `size` bytes be read from `offset`. Neither is trusted. */
void byte_window_seek(ByteWindow *window, int64_t offset, int64_t size);

bool byte_window_refill(ByteWindow *window);

/* The bytes last until the next read. */
static inline const uint8_t *byte_window_take(ByteWindow *window, uint16_t size) {
    int64_t end = window->position + size;
    bool is_held = window->position >= window->buffer_start && end <= window->buffer_end;
    if (G_UNLIKELY(window->has_failed || end > window->limit ||
                   (!is_held && !byte_window_refill(window)))) {
        window->has_failed = true;
        return NULL;
    }
    const uint8_t *bytes = window->buffer + (window->position - window->buffer_start);
    window->position = end;
    return bytes;
}

/* A big-endian number of up to 8 bytes. */
static inline uint64_t big_endian_at(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy((uint8_t *)&value + sizeof value - size, bytes, size);
    return GUINT64_FROM_BE(value);
}

static inline double double_from_bits(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t byte_window_number(ByteWindow *window, uint16_t size) {
    const uint8_t *bytes = byte_window_take(window, size);
    return bytes ? big_endian_at(bytes, size) : 0;
}
