#include "ingest/readers/otf/markers.h"

#include "ingest/base/keys.h"
#include "ingest/readers/attributes.h"
#include "ingest/readers/otf/records.h"

#include <string.h>

/* libotf fixes the handlers' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Markers wait in memory for their times. */
enum {
    MAX_MARKERS = 200 * 1000,
    MAX_TEXT_BYTES = 64 << 20,
};

static const char *const SEVERITIES[] = {
    [OTF_MARKER_TYPE_ERROR] = "error",
    [OTF_MARKER_TYPE_WARNING] = "warning",
    [OTF_MARKER_TYPE_HINT] = "hint",
};

typedef struct {
    const char *name;
    const char *severity; /* or NULL */
} MarkerDef;

typedef struct {
    OtfTrace *trace;
    const OtfScope *scope;
    GHashTable *definitions; /* the scope's MarkerDefs */
    Attributes *attributes;
    int64_t count;
    size_t text_bytes;
    int64_t left_out;
} MarkerReader;

static int on_definition(void *context, uint32_t stream, uint32_t token, const char *name,
                         uint32_t type, OTF_KeyValueList *list) {
    MarkerReader *reader = context;
    MarkerDef definition = {otf_trace_keep(reader->trace, name ? name : "Marker"),
                            type < G_N_ELEMENTS(SEVERITIES) ? SEVERITIES[type] : NULL};
    g_hash_table_insert(reader->definitions, GUINT_TO_POINTER(token),
                        g_memdup2(&definition, sizeof definition));
    return OTF_RETURN_OK;
}

static MarkerDef definition_of(const MarkerReader *reader, uint32_t token) {
    const MarkerDef *definition = g_hash_table_lookup(reader->definitions, GUINT_TO_POINTER(token));
    if (!definition) {
        otf_trace_report_undefined(reader->trace, "marker", token);
        return (MarkerDef){.name = "Unknown marker"};
    }
    return *definition;
}

static int on_marker(void *context, uint64_t local_time, uint32_t process_id, uint32_t token,
                     const char *text, OTF_KeyValueList *list) {
    MarkerReader *reader = context;
    if (!text) {
        return OTF_RETURN_ABORT;
    }
    reader->text_bytes += strlen(text);
    if (++reader->count > MAX_MARKERS || reader->text_bytes > MAX_TEXT_BYTES) {
        reader->left_out++;
        return OTF_RETURN_OK;
    }
    MarkerDef definition = definition_of(reader, token);
    attributes_add_text(reader->attributes, "text", text);
    if (definition.severity) {
        attributes_add_text(reader->attributes, "severity", definition.severity);
    }
    int64_t time = otf_clock_correct(&reader->scope->clock, local_time);
    Event event = {EVENT_ACTIVITY, time,
                   .activity = {ACTIVITY_INSTANT, NO_ID, time, -1, .name = definition.name},
                   .attributes = attributes_take(reader->attributes)};
    /* One that is for the whole run, or for a group, goes on the first location. */
    OtfProcess *process = otf_trace_find_process(reader->trace, process_id);
    process = process ? process : reader->trace->processes->pdata[0];
    lane_schedule(&process->lane, &event);
    return OTF_RETURN_OK;
}

static void read_files(const MarkerReader *reader, OTF_HandlerArray *handlers) {
    if (reader->trace->is_unified) {
        otf_read_records(reader->trace, FILE_MARKERS, 0, handlers);
    }
    const GArray *streams = reader->scope->streams;
    for (guint i = 0; i < streams->len; i++) {
        otf_read_records(reader->trace, FILE_MARKERS, g_array_index(streams, uint32_t, i),
                         handlers);
    }
}

void otf_read_markers(OtfTrace *trace) {
    g_autoptr(GHashTable) definitions = key_table_new(g_free);
    g_autoptr(Attributes) attributes = attributes_new();
    MarkerReader reader = {.trace = trace, .definitions = definitions, .attributes = attributes};
    g_autoptr(OTF_HandlerArray) handlers = OTF_HandlerArray_open();
    SET_HANDLER(handlers, DEFMARKER, DefMarker, on_definition, &reader);
    SET_HANDLER(handlers, MARKER, Marker, on_marker, &reader);
    for (guint i = 0; i < trace->scopes->len; i++) {
        reader.scope = trace->scopes->pdata[i];
        g_hash_table_remove_all(definitions);
        read_files(&reader, handlers);
    }
    import_report(trace->import, FINDING_IGNORED_RECORD, "markers past the limit", reader.left_out);
}
