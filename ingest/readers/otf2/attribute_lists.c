#include "ingest/readers/otf2/attribute_lists.h"

#include <inttypes.h>

static void add_name(const EventReader *reader, const char *key, const DefTable *table,
                     const char *kind, uint64_t ref) {
    g_autofree char *name = otf2_trace_name_in(reader->trace, table, kind, ref);
    attributes_add_text(reader->attributes, key, name);
}

static void add_source_line(const EventReader *reader, const char *key, uint64_t ref) {
    const DefTable *lines = &reader->trace->definitions->source_lines;
    const NamedDef *line = def_table_find(lines, ref);
    g_autofree char *file = otf2_trace_name_in(reader->trace, lines, "Source line", ref);
    g_autofree char *text = line ? g_strdup_printf("%s:%" PRIu32, file, line->subject) : NULL;
    attributes_add_text(reader->attributes, key, text ? text : file);
}

/* A reference is shown by its name where it has one, and else by its number. */
static void add_reference(const EventReader *reader, const char *key, OTF2_Type type,
                          OTF2_AttributeValue value) {
    const GlobalDefs *all = reader->trace->definitions;
    switch (type) {
    case OTF2_TYPE_STRING:
        attributes_add_text(reader->attributes, key, global_defs_string(all, value.stringRef));
        break;
    case OTF2_TYPE_LOCATION:
        add_name(reader, key, &all->locations, "Location", value.locationRef);
        break;
    case OTF2_TYPE_LOCATION_GROUP:
        add_name(reader, key, &all->location_groups, "Process", value.locationGroupRef);
        break;
    case OTF2_TYPE_REGION:
        add_name(reader, key, &all->regions, "Region", value.regionRef);
        break;
    case OTF2_TYPE_COMM:
        add_name(reader, key, &all->comms, "Communicator", value.commRef);
        break;
    case OTF2_TYPE_RMA_WIN:
        add_name(reader, key, &all->windows, "Window", value.rmaWinRef);
        break;
    case OTF2_TYPE_IO_FILE:
        add_name(reader, key, &all->files, "File", value.ioFileRef);
        break;
    case OTF2_TYPE_IO_HANDLE:
        add_name(reader, key, &all->handles, "Handle", value.ioHandleRef);
        break;
    case OTF2_TYPE_SOURCE_CODE_LOCATION:
        add_source_line(reader, key, value.sourceCodeLocationRef);
        break;
    default:
        attributes_add_unsigned(reader->attributes, key, value.uint32);
    }
}

static void add_value(const EventReader *reader, const char *key, OTF2_Type type,
                      OTF2_AttributeValue value) {
    const uint64_t naturals[] = {value.uint8, value.uint16, value.uint32, value.uint64};
    const int64_t integers[] = {value.int8, value.int16, value.int32, value.int64};
    if (type >= OTF2_TYPE_UINT8 && type <= OTF2_TYPE_UINT64) {
        attributes_add_unsigned(reader->attributes, key, naturals[type - OTF2_TYPE_UINT8]);
    } else if (type >= OTF2_TYPE_INT8 && type <= OTF2_TYPE_INT64) {
        attributes_add_integer(reader->attributes, key, integers[type - OTF2_TYPE_INT8]);
    } else if (type == OTF2_TYPE_FLOAT || type == OTF2_TYPE_DOUBLE) {
        attributes_add_real(reader->attributes, key,
                            type == OTF2_TYPE_FLOAT ? value.float32 : value.float64);
    } else {
        add_reference(reader, key, type, value);
    }
}

void attribute_list_collect(const EventReader *reader, const OTF2_AttributeList *list) {
    const DefTable *names = &reader->trace->definitions->attributes;
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(list); i++) {
        OTF2_AttributeRef ref = OTF2_UNDEFINED_ATTRIBUTE;
        OTF2_Type type = OTF2_TYPE_NONE;
        OTF2_AttributeValue value = {.uint64 = 0};
        OTF2_AttributeList_GetAttributeByIndex(list, i, &ref, &type, &value);
        g_autofree char *key = otf2_trace_name_in(reader->trace, names, "Attribute", ref);
        add_value(reader, key, type, value);
    }
}

void attribute_list_annotate(EventReader *reader, OTF2_TimeStamp time,
                             const OTF2_AttributeList *list) {
    const char *json = attribute_list_json(reader, list);
    if (json) {
        event_reader_add(reader, time, &(Event){.kind = EVENT_ATTRIBUTES, .attributes = json});
    }
}

static OTF2_CallbackCode add_parameter(EventReader *reader, OTF2_TimeStamp time,
                                       OTF2_ParameterRef ref, OTF2_Type type,
                                       OTF2_AttributeValue value) {
    const DefTable *names = &reader->trace->definitions->parameters;
    g_autofree char *key = otf2_trace_name_in(reader->trace, names, "Parameter", ref);
    add_value(reader, key, type, value);
    Event event = {.kind = EVENT_ATTRIBUTES, .attributes = attributes_take(reader->attributes)};
    return event_reader_add(reader, time, &event);
}

static OTF2_CallbackCode on_string(EVENT_PARAMETERS, OTF2_ParameterRef ref, OTF2_StringRef value) {
    return add_parameter(context, time, ref, OTF2_TYPE_STRING,
                         (OTF2_AttributeValue){.stringRef = value});
}

static OTF2_CallbackCode on_integer(EVENT_PARAMETERS, OTF2_ParameterRef ref, int64_t value) {
    return add_parameter(context, time, ref, OTF2_TYPE_INT64,
                         (OTF2_AttributeValue){.int64 = value});
}

static OTF2_CallbackCode on_unsigned(EVENT_PARAMETERS, OTF2_ParameterRef ref, uint64_t value) {
    return add_parameter(context, time, ref, OTF2_TYPE_UINT64,
                         (OTF2_AttributeValue){.uint64 = value});
}

void parameters_set_callbacks(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_string);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_integer);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
}
