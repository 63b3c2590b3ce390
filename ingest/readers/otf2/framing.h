/* Tells how much of an OTF2 file can be trusted.
 *
 * libotf2 takes a short read for a whole chunk, and then decodes what was in its buffer before:
 * zeros, or the events of an earlier chunk. It must therefore be told where to stop. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    FRAMING_DEFINITIONS,
    FRAMING_EVENTS,
} FramingKind;

#define FRAMING_ALL_RECORDS UINT64_MAX

/* The size of a whole file with no records. */
enum {
    FRAMING_EMPTY_FILE_SIZE = 20
};

typedef struct {
    int error_number; /* why the file can't be read, or 0 */
    bool is_whole;
    uint64_t records; /* how many may be read; FRAMING_ALL_RECORDS if whole and not empty */
} Framing;

/* Reads only the last chunk of a whole file, and all of any other. */
Framing framing_check(const char *path, FramingKind kind, uint64_t chunk_size);

/* Whether these bytes begin like any file that libotf2 writes. */
bool framing_has_header(const uint8_t *bytes, size_t size);
