#include "ingest/readers/otf/event_reader.h"

#include "ingest/base/keys.h"

#include <inttypes.h>

/* What libotf passes until a file has named one. */
#define NO_TIME UINT64_MAX

/* Among the placeholders, processes count as one more kind of token. */
enum {
    UNDEFINED_PROCESS = TOKEN_KIND_COUNT
};

static const char *const TOKEN_NAMES[TOKEN_KIND_COUNT] = {
    [TOKEN_FUNCTION] = "region",    [TOKEN_COUNTER] = "counter", [TOKEN_COLLECTIVE] = "collective",
    [TOKEN_GROUP] = "communicator", [TOKEN_FILE] = "file",       [TOKEN_KEY] = "key",
};

EventReader event_reader_new(const OtfTrace *trace, const OtfScope *scope, OtfProcess *owner) {
    return (EventReader){
        .trace = trace,
        .scope = scope,
        .owner = owner,
        .latest = owner,
        .placeholders = key_table_new(NULL),
        .attributes = attributes_new(),
    };
}

void event_reader_clear(EventReader *reader) {
    g_hash_table_unref(reader->placeholders);
    attributes_free(reader->attributes);
}

Lane *event_reader_place(EventReader *reader, Event *event, uint64_t time, uint32_t process) {
    OtfProcess *found = reader->latest;
    if (!found || found->id != process) {
        found = reader->owner ? NULL : otf_trace_find_process(reader->trace, process);
    }
    if (!found || time == NO_TIME) {
        return NULL;
    }
    reader->latest = found;
    reader->has_events = true;
    event->time = otf_clock_correct(&reader->scope->clock, time);
    return &found->lane;
}

int event_reader_add(EventReader *reader, Event *event, uint64_t time, uint32_t process) {
    Lane *lane = event_reader_place(reader, event, time, process);
    if (!lane) {
        return OTF_RETURN_ABORT;
    }
    lane_add(lane, event);
    return OTF_RETURN_OK;
}

static gpointer placeholder_new(const OtfTrace *trace, TokenKind kind, uint32_t token) {
    if (kind == TOKEN_FUNCTION) {
        return GUINT_TO_POINTER(import_undefined_region(trace->import, token));
    }
    if (token != 0) { /* which means "none" */
        otf_trace_report_undefined(trace, TOKEN_NAMES[kind], token);
    }
    g_autofree char *name = g_strdup_printf("Unknown %s %" PRIu32, TOKEN_NAMES[kind], token);
    switch (kind) {
    case TOKEN_COUNTER: {
        CounterInfo info = {.name = name, .mode = COUNTER_ABSOLUTE_POINT};
        return GSIZE_TO_POINTER(
            key_of_pair(import_counter(trace->import, &info), OTF_COUNTER_PROP_DEFAULT));
    }
    case TOKEN_COLLECTIVE:
        return GUINT_TO_POINTER(COLLECTIVE_OTHER);
    case TOKEN_GROUP:
        return GUINT_TO_POINTER(NO_ID);
    default:
        return kind == TOKEN_FILE && token == 0 ? NULL : (char *)otf_trace_keep(trace, name);
    }
}

gpointer event_reader_meaning(EventReader *reader, TokenKind kind, uint32_t token) {
    gpointer meaning = NULL;
    gpointer key = GSIZE_TO_POINTER(key_of_pair(kind, token));
    if (!g_hash_table_lookup_extended(reader->scope->tokens[kind], GUINT_TO_POINTER(token), NULL,
                                      &meaning) &&
        !g_hash_table_lookup_extended(reader->placeholders, key, NULL, &meaning)) {
        meaning = placeholder_new(reader->trace, kind, token);
        g_hash_table_insert(reader->placeholders, key, meaning);
    }
    return meaning;
}

uint32_t event_reader_id(EventReader *reader, TokenKind kind, uint32_t token) {
    return GPOINTER_TO_UINT(event_reader_meaning(reader, kind, token));
}

uint32_t event_reader_location(EventReader *reader, uint32_t process) {
    const OtfProcess *found = otf_trace_find_process(reader->trace, process);
    if (found) {
        return found->lane.location;
    }
    gpointer key = GSIZE_TO_POINTER(key_of_pair(UNDEFINED_PROCESS, process));
    if (process != 0 && g_hash_table_insert(reader->placeholders, key, NULL)) {
        otf_trace_report_undefined(reader->trace, "process", process);
    }
    return NO_ID;
}

static void add_value(Attributes *attributes, const char *key, const OTF_KeyValuePair *pair) {
    const OTF_Value *value = &pair->value;
    switch (pair->type) {
    case OTF_CHAR:
        attributes_add_text(attributes, key, (char[]){value->otf_char, '\0'});
        break;
    case OTF_INT8:
        attributes_add_integer(attributes, key, value->otf_int8);
        break;
    case OTF_INT16:
        attributes_add_integer(attributes, key, value->otf_int16);
        break;
    case OTF_INT32:
        attributes_add_integer(attributes, key, value->otf_int32);
        break;
    case OTF_INT64:
        attributes_add_integer(attributes, key, value->otf_int64);
        break;
    case OTF_UINT8:
        attributes_add_unsigned(attributes, key, value->otf_uint8);
        break;
    case OTF_UINT16:
        attributes_add_unsigned(attributes, key, value->otf_uint16);
        break;
    case OTF_UINT32:
        attributes_add_unsigned(attributes, key, value->otf_uint32);
        break;
    case OTF_UINT64:
        attributes_add_unsigned(attributes, key, value->otf_uint64);
        break;
    case OTF_FLOAT:
        attributes_add_real(attributes, key, value->otf_float);
        break;
    default:
        attributes_add_real(attributes, key, value->otf_double);
    }
}

const char *event_reader_attributes(EventReader *reader, const OTF_KeyValueList *list) {
    const OTF_KeyValuePairList *item = list->kvBegin;
    for (uint32_t i = 0; i < list->count; i++, item = item->kvNext) {
        const OTF_KeyValuePair *pair = &item->kvPair;
        if (pair->type == OTF_BYTE_ARRAY) {
            reader->byte_arrays++;
        } else {
            add_value(reader->attributes, event_reader_meaning(reader, TOKEN_KEY, pair->key), pair);
        }
    }
    return attributes_take(reader->attributes);
}
