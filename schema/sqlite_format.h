/* The numbers of SQLite's file format that both writing and reading table pages need. */
#pragma once

#include <stdint.h>

enum {
    PAGE_CELL_COUNT = 3, /* offsets in a page's header */
    PAGE_CELLS_START = 5,
    PAGE_LAST_CHILD = 8,
    LEAF_HEADER_BYTES = 8,
    INTERIOR_HEADER_BYTES = 12,
    LEAF_TYPE = 13,
    INTERIOR_TYPE = 5,

    POINTER_BYTES = 2,
    PAGE_NUMBER_BYTES = 4,
    MAX_VARINT_BYTES = 9,
};

/* The types of a row's values. */
enum {
    SERIAL_NULL = 0,
    SERIAL_INT8 = 1,
    SERIAL_INT64 = 6,
    SERIAL_REAL = 7,
    SERIAL_ZERO = 8, /* the constant 1 follows it */
    SERIAL_BLOB = 12,
    SERIAL_TEXT = 13,
};

#define SQLITE_MAGIC "SQLite format 3"

/* The start of a file. Its numbers are big-endian. */
typedef struct {
    char magic[sizeof SQLITE_MAGIC];
    uint16_t page_size;
    uint8_t layout_fields[10];
    uint32_t page_count;
    uint32_t schema_fields[7];
    int32_t user_version;
    uint32_t incremental_vacuum;
    uint32_t application_id;
} SqliteHeader;
