#include "ingest/readers/otf/definitions.h"

#include "ingest/base/keys.h"
#include "ingest/readers/otf/groups.h"
#include "ingest/readers/otf/meanings.h"
#include "ingest/readers/otf/records.h"

#include <string.h>

/* libotf fixes the handlers' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct {
    uint32_t token;
    uint32_t group;
    uint32_t source;
    const char *name;
} FunctionDef;

/* Functions wait until their scope is read, as they may use tokens that are defined later. */
typedef struct {
    OtfTrace *trace;
    OtfScope *scope;
    OtfGroups *groups;
    GArray *functions;           /* FunctionDef */
    GHashTable *function_groups; /* names */
    GHashTable *source_files;    /* names */
    GHashTable *sources;         /* key_of_pair(file, line) */
} DefinitionReader;

static int on_creator(void *context, uint32_t stream, const char *creator, OTF_KeyValueList *list) {
    OtfTrace *trace = ((DefinitionReader *)context)->trace;
    trace->creator = trace->creator ? trace->creator : otf_trace_keep(trace, creator);
    return OTF_RETURN_OK;
}

/* The first counts, since the offsets of all clocks are in rank 0's ticks. */
static int on_resolution(void *context, uint32_t stream, uint64_t ticks_per_second,
                         OTF_KeyValueList *list) {
    OtfTrace *trace = ((DefinitionReader *)context)->trace;
    if (ticks_per_second == 0 || ticks_per_second > INT64_MAX) {
        return OTF_RETURN_ABORT;
    }
    trace->ticks_per_second = trace->ticks_per_second ? trace->ticks_per_second : ticks_per_second;
    return OTF_RETURN_OK;
}

static int on_process(void *context, uint32_t stream, uint32_t id, const char *name,
                      uint32_t parent, OTF_KeyValueList *list) {
    DefinitionReader *reader = context;
    OtfProcess *process = otf_trace_process(reader->trace, reader->scope, id);
    process->name = otf_trace_keep(reader->trace, name ? name : "");
    process->parent = parent;
    return OTF_RETURN_OK;
}

static int on_group(void *context, uint32_t stream, uint32_t token, const char *name, uint32_t size,
                    const uint32_t *members, OTF_KeyValueList *list) {
    DefinitionReader *reader = context;
    OtfGroup group = {name ? name : "", members, size};
    uint32_t communicator = otf_groups_add(reader->groups, reader->scope, &group);
    otf_scope_define(reader->scope, TOKEN_GROUP, token, GUINT_TO_POINTER(communicator));
    return OTF_RETURN_OK;
}

static int on_function(void *context, uint32_t stream, uint32_t token, const char *name,
                       uint32_t group, uint32_t source, OTF_KeyValueList *list) {
    DefinitionReader *reader = context;
    FunctionDef function = {token, group, source, otf_trace_keep(reader->trace, name)};
    g_array_append_val(reader->functions, function);
    return OTF_RETURN_OK;
}

static int keep_name(const DefinitionReader *reader, GHashTable *names, uint32_t token,
                     const char *name) {
    if (!name) {
        return OTF_RETURN_ABORT;
    }
    g_hash_table_insert(names, GUINT_TO_POINTER(token),
                        (char *)otf_trace_keep(reader->trace, name));
    return OTF_RETURN_OK;
}

static int on_function_group(void *context, uint32_t stream, uint32_t token, const char *name,
                             OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    return keep_name(reader, reader->function_groups, token, name);
}

static int on_source_file(void *context, uint32_t stream, uint32_t token, const char *name,
                          OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    return keep_name(reader, reader->source_files, token, name);
}

static int on_file(void *context, uint32_t stream, uint32_t token, const char *name, uint32_t group,
                   OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    return keep_name(reader, reader->scope->tokens[TOKEN_FILE], token, name);
}

static int on_key(void *context, uint32_t stream, uint32_t token, OTF_Type type, const char *name,
                  const char *description, OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    return keep_name(reader, reader->scope->tokens[TOKEN_KEY], token, name);
}

static int on_source(void *context, uint32_t stream, uint32_t token, uint32_t file, uint32_t line,
                     OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    g_hash_table_insert(reader->sources, GUINT_TO_POINTER(token),
                        GSIZE_TO_POINTER(key_of_pair(file, line)));
    return OTF_RETURN_OK;
}

static int on_collective(void *context, uint32_t stream, uint32_t token, const char *name,
                         uint32_t type, OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    CollectiveOperation operation = otf_collective_operation(name ? name : "", type);
    otf_scope_define(reader->scope, TOKEN_COLLECTIVE, token, GUINT_TO_POINTER(operation));
    return OTF_RETURN_OK;
}

static int on_counter(void *context, uint32_t stream, uint32_t token, const char *name,
                      uint32_t properties, uint32_t group, const char *unit,
                      OTF_KeyValueList *list) {
    const DefinitionReader *reader = context;
    CounterInfo info = {.name = name, .unit = unit, .mode = otf_counter_mode(properties)};
    uint64_t meaning = key_of_pair(import_counter(reader->trace->import, &info), properties);
    otf_scope_define(reader->scope, TOKEN_COUNTER, token, GSIZE_TO_POINTER(meaning));
    return OTF_RETURN_OK;
}

static OTF_HandlerArray *handlers_new(DefinitionReader *reader) {
    OTF_HandlerArray *handlers = OTF_HandlerArray_open();
    SET_HANDLER(handlers, DEFCREATOR, DefCreator, on_creator, reader);
    SET_HANDLER(handlers, DEFTIMERRESOLUTION, DefTimerResolution, on_resolution, reader);
    SET_HANDLER(handlers, DEFPROCESS, DefProcess, on_process, reader);
    SET_HANDLER(handlers, DEFPROCESSGROUP, DefProcessGroup, on_group, reader);
    SET_HANDLER(handlers, DEFFUNCTION, DefFunction, on_function, reader);
    SET_HANDLER(handlers, DEFFUNCTIONGROUP, DefFunctionGroup, on_function_group, reader);
    SET_HANDLER(handlers, DEFSCLFILE, DefSclFile, on_source_file, reader);
    SET_HANDLER(handlers, DEFSCL, DefScl, on_source, reader);
    SET_HANDLER(handlers, DEFFILE, DefFile, on_file, reader);
    SET_HANDLER(handlers, DEFKEYVALUE, DefKeyValue, on_key, reader);
    SET_HANDLER(handlers, DEFCOLLOP, DefCollectiveOperation, on_collective, reader);
    SET_HANDLER(handlers, DEFCOUNTER, DefCounter, on_counter, reader);
    return handlers;
}

static void import_function(const DefinitionReader *reader, const FunctionDef *function) {
    const char *group =
        g_hash_table_lookup(reader->function_groups, GUINT_TO_POINTER(function->group));
    RegionInfo info = {.name = function->name, .category = group ? otf_category(group) : NULL};
    uint64_t source =
        GPOINTER_TO_SIZE(g_hash_table_lookup(reader->sources, GUINT_TO_POINTER(function->source)));
    const char *file =
        g_hash_table_lookup(reader->source_files, GUINT_TO_POINTER(key_high(source)));
    /* VampirTrace puts words such as "MPI" where it knows no file. */
    if (file && (key_low(source) > 0 || strpbrk(file, "./"))) {
        info.file = file;
        info.line = key_low(source);
    }
    uint32_t region = import_region(reader->trace->import, &info);
    otf_scope_define(reader->scope, TOKEN_FUNCTION, function->token, GUINT_TO_POINTER(region));
}

static void read_files(DefinitionReader *reader) {
    const OtfTrace *trace = reader->trace;
    g_autoptr(OTF_HandlerArray) handlers = handlers_new(reader);
    if (trace->is_unified && !otf_read_records(trace, FILE_DEFINITIONS, 0, handlers)) {
        otf_trace_report_missing(trace, FILE_DEFINITIONS, 0);
    }
    for (guint i = 0; i < reader->scope->streams->len; i++) {
        uint32_t stream = g_array_index(reader->scope->streams, uint32_t, i);
        if (!otf_read_records(trace, FILE_DEFINITIONS, stream, handlers) && !trace->is_unified) {
            otf_trace_report_missing(trace, FILE_DEFINITIONS, stream);
        }
    }
}

static void read_scope(OtfTrace *trace, OtfScope *scope, OtfGroups *groups) {
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(FunctionDef));
    g_autoptr(GHashTable) function_groups = key_table_new(NULL);
    g_autoptr(GHashTable) source_files = key_table_new(NULL);
    g_autoptr(GHashTable) sources = key_table_new(NULL);
    DefinitionReader reader = {trace,           scope,        groups, functions,
                               function_groups, source_files, sources};
    read_files(&reader);
    for (guint i = 0; i < functions->len; i++) {
        import_function(&reader, &g_array_index(functions, FunctionDef, i));
    }
}

void otf_read_definitions(OtfTrace *trace) {
    g_auto(OtfGroups) groups = otf_groups_new(trace);
    for (guint i = 0; i < trace->scopes->len; i++) {
        read_scope(trace, trace->scopes->pdata[i], &groups);
    }
}
