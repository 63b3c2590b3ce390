/* Decodes a location's event records, each by the layout of its type.
 *
 * No record's layout has changed since the OTF2 version that brought it. A later version may add
 * fields at a record's end, or new types, and both are passed over. */
#pragma once

#include "ingest/readers/otf2/framing.h"
#include "ingest/readers/otf2/local_defs.h"

typedef enum {
    FIELD_NONE, /* ends a layout */
    FIELD_8,
    FIELD_32, /* this and the next are compressed, and may be signed */
    FIELD_64,
    FIELD_TIME,
    FIELD_VALUES, /* comes last, and gives their count, and then the type and the bits of each */

    FIELD_REF, /* the others are refs, in the order of OTF2's mappings */
    REF_STRING = FIELD_REF + OTF2_MAPPING_STRING,
    REF_REGION = FIELD_REF + OTF2_MAPPING_REGION,
    REF_GROUP = FIELD_REF + OTF2_MAPPING_GROUP,
    REF_METRIC = FIELD_REF + OTF2_MAPPING_METRIC,
    REF_COMM = FIELD_REF + OTF2_MAPPING_COMM,
    REF_PARAMETER = FIELD_REF + OTF2_MAPPING_PARAMETER,
    REF_WINDOW = FIELD_REF + OTF2_MAPPING_RMA_WIN,
    REF_CONTEXT = FIELD_REF + OTF2_MAPPING_CALLING_CONTEXT,
    REF_GENERATOR = FIELD_REF + OTF2_MAPPING_INTERRUPT_GENERATOR,
    REF_FILE = FIELD_REF + OTF2_MAPPING_IO_FILE,
    REF_HANDLE = FIELD_REF + OTF2_MAPPING_IO_HANDLE,
} FieldKind;

enum {
    MAX_FIELDS = 6,
    RECORD_ATTRIBUTE_LIST = 6, /* belongs to the record that follows it */
    RECORD_ENTER = 12,         /* this and the next have only a region */
    RECORD_LEAVE = 13,
    RECORD_TYPE_COUNT = UINT8_MAX + 1,
};

typedef struct EventReader EventReader;

/* A list of these ends with {0}. */
typedef struct {
    uint8_t number;   /* its first byte in the file */
    const char *name; /* as OTF2 has it */
    void (*handle)(EventReader *reader, const uint64_t *field);
    uint8_t layout[MAX_FIELDS + 1]; /* FieldKinds */
} RecordType;

typedef struct {
    OTF2_AttributeRef ref;
    OTF2_Type type;
    uint64_t bits;
} RecordAttribute;

/* Start as {0}, and g_free its attributes' items. Refs and times are global ones. */
typedef struct {
    const RecordType *type; /* NULL until one has been read */
    OTF2_TimeStamp time;    /* it stays that of the last sound record */
    VECTOR(RecordAttribute) attributes;
    uint64_t fields[MAX_FIELDS + 2 * UINT8_MAX];
} Record;

/* These three are for event_decoder_next. */
bool record_take_attributes(Record *record, Fields fields, const LocalDefs *definitions);
bool record_take_fields(Record *record, Fields fields, LocalDefs *definitions,
                        const uint8_t *layout);

ALWAYS_INLINE uint32_t fields_take_ref(Fields *fields, const LocalDefs *definitions,
                                       OTF2_MappingType kind) {
    uint64_t local = fields_take_compressed(fields, sizeof(uint32_t));
    return (uint32_t)local_defs_map(definitions, kind, local);
}

/* Replaces `*record` with the next. False at the file's end or its first damage. `types` are by
 * number. */
ALWAYS_INLINE bool event_decoder_next(FramedFile *file, LocalDefs *definitions,
                                      const RecordType *types, Record *record) {
    record->attributes.count = 0;
    uint8_t number = 0;
    for (Fields fields; framing_next(file, FRAMING_EVENTS, &number, &fields);) {
        if (G_UNLIKELY(number == RECORD_ATTRIBUTE_LIST)) {
            if (record_take_attributes(record, fields, definitions)) {
                continue;
            }
            return false;
        }
        OTF2_TimeStamp time = local_defs_time(definitions, file->time);
        if (G_UNLIKELY(!record_take_fields(record, fields, definitions, types[number].layout))) {
            return false;
        }
        record->type = &types[number];
        record->time = time;
        return true;
    }
    return false;
}

/* An enter or a leave. */
typedef struct {
    uint8_t number;
    OTF2_RegionRef region;
    OTF2_TimeStamp time;
} CallRecord;

/* Takes the next record if it is an enter or a leave with nothing unusual about it, as most of a
 * trace is. That takes a third of the instructions of event_decoder_next, which reads all others.
 */
ALWAYS_INLINE bool event_decoder_next_call(FramedFile *file, LocalDefs *definitions,
                                           CallRecord *call) {
    const uint8_t *next = file->window.next;
    if (G_UNLIKELY(fields_left(&file->window) < FRAMING_LOOKAHEAD || file->window.is_big_endian)) {
        return false;
    }
    uint64_t time = file->time;
    if (*next == FRAMING_TIMESTAMP) {
        time = integer_at(next + 1, sizeof time, false);
        next += FRAMING_TIMESTAMP_SIZE;
    }
    uint8_t number = next[0];
    size_t size = next[1];
    const uint8_t *ref = next + 2;
    if ((number != RECORD_ENTER && number != RECORD_LEAVE) ||
        G_UNLIKELY(size > sizeof(OTF2_RegionRef) || ref[size] == FRAMING_END_OF_CHUNK)) {
        return false;
    }
    file->time = time;
    file->window.next = ref + size;
    uint64_t region =
        local_defs_map(definitions, OTF2_MAPPING_REGION, integer_at(ref, size, false));
    *call = (CallRecord){number, (OTF2_RegionRef)region, local_defs_time(definitions, time)};
    return true;
}
