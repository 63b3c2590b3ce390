/* Steps over the records of an OTF2 file without decoding them.
 *
 * A file is a run of chunks of one size, the last one shorter. A chunk has a header, records and
 * an end mark. A record is a type byte, a length and that many bytes. In event files, a timestamp
 * and a list of attributes may precede a record, and a few of the oldest records are one
 * compressed integer: a byte count, where 255 stands for "undefined", and that many bytes. */
#include "ingest/readers/otf2/framing.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TYPE_END_OF_CHUNK = 0,
    TYPE_END_OF_FILE = 2,
    TYPE_CHUNK_HEADER = 3,
    TYPE_TIMESTAMP = 5,
    TYPE_ATTRIBUTE_LIST = 6,

    MARK_BIG_ENDIAN = 0x23,
    MARK_LITTLE_ENDIAN = 0x42,
    CHUNK_HEADER_SIZE = 18,
    LONG_LENGTH = 255, /* the length follows in 8 bytes */
    SECTOR_SIZE = 512,
};

/* Enter and Leave; MpiIsendComplete, MpiIrecvRequest, MpiRequestTest and MpiRequestCancelled;
 * OmpFork, and OmpTaskCreate, Switch and Complete. */
static const bool IS_ONE_INTEGER[UINT8_MAX + 1] = {
    [12] = true, [13] = true, [16] = true, [17] = true, [20] = true,
    [21] = true, [24] = true, [28] = true, [29] = true, [30] = true,
};

typedef enum {
    CHUNK_CONTINUED,
    CHUNK_LAST,
    CHUNK_BROKEN,
} ChunkEnd;

typedef struct {
    int file;
    FramingKind kind;
    uint64_t chunk_size;
    uint8_t *buffer;
    size_t buffer_size;
    bool ends_in_zeros; /* the last record runs into zeros, well before its chunk is full */
    Framing result;
} Scan;

bool framing_has_header(const uint8_t *bytes, size_t size) {
    return size >= 2 && bytes[0] == TYPE_CHUNK_HEADER &&
           (bytes[1] == MARK_BIG_ENDIAN || bytes[1] == MARK_LITTLE_ENDIAN);
}

/* The size of the record at `record`, or more than `left` if it isn't all there. */
static uint64_t record_size(const uint8_t *record, size_t left, bool is_event, bool big_endian) {
    if (is_event && record[0] == TYPE_TIMESTAMP) {
        return 1 + sizeof(uint64_t);
    }
    if (left < 2) {
        return UINT64_MAX;
    }
    if (record[1] != LONG_LENGTH) {
        return 2 + record[1];
    }
    if (is_event && IS_ONE_INTEGER[record[0]]) {
        return 2;
    }
    uint64_t length = 0;
    if (left < 2 + sizeof length) {
        return UINT64_MAX;
    }
    memcpy(&length, record + 2, sizeof length);
    length = big_endian ? GUINT64_FROM_BE(length) : GUINT64_FROM_LE(length);
    return 2 + sizeof length + MIN(length, left);
}

/* Adds the chunk's whole records to the count. */
static ChunkEnd walk_chunk(Scan *scan, size_t size) {
    const uint8_t *chunk = scan->buffer;
    if (!framing_has_header(chunk, size)) {
        return CHUNK_BROKEN;
    }
    bool big_endian = chunk[1] == MARK_BIG_ENDIAN;
    bool is_event = scan->kind == FRAMING_EVENTS;
    bool is_after_record = false;
    scan->ends_in_zeros = false;
    for (size_t at = CHUNK_HEADER_SIZE; at < size;) {
        uint8_t type = chunk[at];
        if (type == TYPE_END_OF_FILE) {
            return CHUNK_LAST;
        }
        if (type == TYPE_END_OF_CHUNK) {
            scan->ends_in_zeros =
                is_after_record && chunk[at - 1] == 0 && scan->chunk_size - at >= SECTOR_SIZE;
            return CHUNK_CONTINUED;
        }
        uint64_t step = record_size(chunk + at, size - at, is_event, big_endian);
        if (step > size - at) {
            break;
        }
        at += step;
        is_after_record = !is_event || (type != TYPE_TIMESTAMP && type != TYPE_ATTRIBUTE_LIST);
        scan->result.records += is_after_record;
    }
    return CHUNK_BROKEN;
}

static ChunkEnd scan_chunk(Scan *scan, uint64_t index) {
    ssize_t size =
        pread(scan->file, scan->buffer, scan->buffer_size, (off_t)(index * scan->chunk_size));
    if (size < 0) {
        scan->result.error_number = errno;
        return CHUNK_BROKEN;
    }
    return walk_chunk(scan, size);
}

static void scan_file(Scan *scan, uint64_t file_size) {
    uint64_t last_chunk = (file_size - 1) / scan->chunk_size;
    ChunkEnd end = scan_chunk(scan, last_chunk);
    if (end != CHUNK_LAST && last_chunk > 0) {
        scan->result.records = 0;
        uint64_t index = 0;
        do {
            end = scan_chunk(scan, index++);
        } while (end == CHUNK_CONTINUED);
    }
    /* After a crash, a file system may give zeros for what was never written. */
    if (scan->ends_in_zeros) {
        scan->result.records--;
    }
    scan->result.is_whole = end == CHUNK_LAST;
    if (scan->result.is_whole && (last_chunk > 0 || scan->result.records > 0)) {
        scan->result.records = FRAMING_ALL_RECORDS;
    }
}

Framing framing_check(const char *path, FramingKind kind, uint64_t chunk_size) {
    Scan scan = {.file = open(path, O_RDONLY | O_CLOEXEC), .kind = kind, .chunk_size = chunk_size};
    if (scan.file < 0) {
        return (Framing){.error_number = errno};
    }
    struct stat status;
    if (fstat(scan.file, &status) != 0) {
        scan.result.error_number = errno;
    } else if (status.st_size > 0) {
        scan.buffer_size = MIN(chunk_size, (uint64_t)status.st_size);
        scan.buffer = g_malloc(scan.buffer_size);
        scan_file(&scan, status.st_size);
        g_free(scan.buffer);
    }
    close(scan.file);
    return scan.result;
}
