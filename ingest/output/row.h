/* Builds a row in SQLite's record format, for table_writer.h and key_tree.h: a header with one type
 * byte a column, then the values, big-endian. */
#pragma once

#include "ingest/base/vector.h"
#include "schema/bit_length.h"
#include "schema/sqlite_format.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    ROW_MAX_BYTES = 127, /* so that a row's length is one byte */
    ROW_MAX_TEXT = 57,   /* so that a text's type is one byte */
};

/* Where the next column's type and value go. Add exactly the announced number of columns. */
typedef struct {
    uint8_t *type;
    uint8_t *value;
    uint8_t *record;
    uint8_t *header_end;
} Row;

ALWAYS_INLINE Row row_begin(uint8_t *record, int columns) {
    int header_bytes = 1 + columns;
    record[0] = (uint8_t)header_bytes;
    return (Row){record + 1, record + header_bytes, record, record + header_bytes};
}

static inline void row_null(Row *row) {
    *row->type++ = SERIAL_NULL;
}

/* Always stores eight bytes, of which the first `size` count. */
static inline void row_put(Row *row, uint8_t type, uint64_t left_aligned, size_t size) {
    uint64_t big_endian = GUINT64_TO_BE(left_aligned);
    memcpy(row->value, &big_endian, sizeof big_endian);
    row->value += size;
    *row->type++ = type;
}

ALWAYS_INLINE void row_integer(Row *row, int64_t value) {
    /* By the number of bytes needed, less one. The format has no type of 5 or 7 bytes. The shift
     * puts the value's first stored byte on top. */
    static const struct {
        uint8_t type;
        uint8_t shift;
        uint16_t size;
    } widths[] = {{1, 56, 1}, {2, 48, 2}, {3, 40, 3}, {4, 32, 4}, {5, 16, 6},
                  {5, 16, 6}, {6, 0, 8},  {6, 0, 8},  {6, 0, 8}};
    int64_t magnitude = value;
    if (G_UNLIKELY(value <= 1)) {
        if (value >= 0) {
            *row->type++ = (uint8_t)(SERIAL_ZERO + value);
            return;
        }
        magnitude = ~value | 1;
    }
    size_t width = rough_bit_length(magnitude) / CHAR_BIT;
    row_put(row, widths[width].type, (uint64_t)value << widths[width].shift, widths[width].size);
}

/* An id, where UINT32_MAX stands for NULL. Most are small. */
ALWAYS_INLINE void row_id(Row *row, uint32_t id) {
    if (G_LIKELY(id > 1 && id <= INT8_MAX)) {
        *row->value++ = (uint8_t)id;
        *row->type++ = SERIAL_INT8;
    } else if (id == UINT32_MAX) {
        row_null(row);
    } else {
        row_integer(row, id);
    }
}

/* An integer at full width, for table_writer_fill to set later. Returns where it is. */
static inline const uint8_t *row_blank(Row *row) {
    row_put(row, SERIAL_INT64, 0, sizeof(int64_t));
    return row->value - sizeof(int64_t);
}

/* NaN becomes NULL, as it does in SQLite. */
static inline void row_real(Row *row, double value) {
    if (isnan(value)) {
        row_null(row);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    row_put(row, SERIAL_REAL, bits, sizeof bits);
}

static inline void row_short_text(Row *row, const char *text) {
    size_t size = strlen(text);
    g_assert(size <= ROW_MAX_TEXT);
    row->value = mempcpy(row->value, text, size);
    *row->type++ = (uint8_t)(SERIAL_TEXT + 2 * size);
}
