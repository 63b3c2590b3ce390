#include "ingest/readers/clog2/records.h"

enum {
    HEADER_BYTES = 24,
    HEADER_COMMUNICATOR = 8,
    HEADER_RANK = 12,
    HEADER_THREAD = 16,
    HEADER_TYPE = 20,
};

/* Records have no length field. */
static const uint16_t BODY_BYTES[RECORD_TYPE_COUNT] = {
    [RECORD_STATE_DEFINITION] = 112, [RECORD_EVENT_DEFINITION] = 104, [RECORD_CONSTANT] = 40,
    [RECORD_BARE_EVENT] = 8,         [RECORD_CARGO_EVENT] = 40,       [RECORD_MESSAGE] = 24,
    [RECORD_COLLECTIVE] = 16,        [RECORD_COMMUNICATOR] = 48,      [RECORD_SOURCE_LOCATION] = 48,
    [RECORD_TIME_SHIFT] = 8,
};

static void begin_next_block(RecordReader *reader) {
    byte_window_seek(reader->window, reader->next_block, reader->preamble->block_size);
    reader->next_block += reader->preamble->block_size;
}

bool record_reader_open(RecordReader *reader, const InputFile *file, const Preamble *preamble,
                        GError **error) {
    *reader = (RecordReader){preamble, byte_window_open(file, error), .next_block = PREAMBLE_BYTES};
    if (reader->window) {
        begin_next_block(reader);
    }
    return reader->window != NULL;
}

void record_reader_clear(RecordReader *reader) {
    g_clear_pointer(&reader->window, byte_window_free);
}

static double leading_double(const Record *record) {
    uint64_t bits = 0;
    memcpy(&bits, record->body, sizeof bits);
    return double_from_bits(record->is_big_endian ? GUINT64_FROM_BE(bits) : GUINT64_FROM_LE(bits));
}

/* Returns false where the rest of the block can't be read. */
static bool read_record(RecordReader *reader, Record *record) {
    /* What a crash leaves of an unwritten block would otherwise pass for the end of the log. */
    static const uint8_t ZEROS[HEADER_BYTES] = {0};

    Record header = {.is_big_endian = reader->preamble->is_big_endian,
                     .body = byte_window_take(reader->window, HEADER_BYTES)};
    if (!header.body) {
        return false;
    }
    uint32_t type = (uint32_t)record_integer(&header, HEADER_TYPE);
    if (type >= RECORD_TYPE_COUNT || memcmp(header.body, ZEROS, HEADER_BYTES) == 0) {
        return false;
    }
    record->type = type;
    record->seconds = leading_double(&header) + reader->shift;
    record->communicator = record_integer(&header, HEADER_COMMUNICATOR);
    record->rank = record_integer(&header, HEADER_RANK);
    record->thread = record_integer(&header, HEADER_THREAD);
    record->is_big_endian = header.is_big_endian;
    record->body = byte_window_take(reader->window, BODY_BYTES[type]);
    return record->body != NULL;
}

bool record_reader_next(RecordReader *reader, Record *record) {
    const ByteWindow *window = reader->window;
    for (;; begin_next_block(reader)) {
        if (G_UNLIKELY(!read_record(reader, record))) {
            if (window->has_failed && reader->next_block > window->file_size) {
                return false;
            }
            reader->damaged_blocks++;
        } else if (record->type != RECORD_END_OF_BLOCK) {
            break;
        }
    }
    /* In a merged log, the shift is part of every time already. */
    if (record->type == RECORD_TIME_SHIFT && reader->preamble->is_spill) {
        reader->shift = leading_double(record);
    }
    if (record->type == RECORD_END_OF_LOG) {
        reader->has_ended = true;
        return false;
    }
    return true;
}

bool records_are_of_version_1(const FileHead *head) {
    enum {
        TYPE = 8,
        LENGTH = 12,
        LENGTH_UNIT = 8,
        TELLING_RECORDS = 4,
    };
    static const uint64_t LENGTHS[] = {0, 7, 6, 6, 5, 6, 10, 9, 4}; /* by type */
    size_t offset = 0;
    for (int i = 0; i < TELLING_RECORDS; i++) {
        if (offset + HEADER_BYTES > head->size) {
            return false;
        }
        uint64_t type = big_endian_at(head->bytes + offset + TYPE, sizeof(int32_t));
        uint64_t length = big_endian_at(head->bytes + offset + LENGTH, sizeof(int32_t));
        if (type == 0 || type >= G_N_ELEMENTS(LENGTHS) || length != LENGTHS[type]) {
            return false;
        }
        offset += length * LENGTH_UNIT;
    }
    return true;
}
