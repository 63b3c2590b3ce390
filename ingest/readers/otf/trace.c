#include "ingest/readers/otf/trace.h"

#include "ingest/base/keys.h"
#include "ingest/readers/input_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    TEXT_CHUNK_BYTES = 16 * 1024
};

static const char *const FILE_ENDINGS[FILE_KIND_COUNT] = {
    [FILE_DEFINITIONS] = "def",
    [FILE_EVENTS] = "events",
    [FILE_MARKERS] = "marker",
    [FILE_CONTROL] = "uctl",
};

static void scope_free(void *pointer) {
    OtfScope *scope = pointer;
    g_array_unref(scope->streams);
    for (TokenKind kind = 0; kind < TOKEN_KIND_COUNT; kind++) {
        g_hash_table_unref(scope->tokens[kind]);
    }
    g_free(scope);
}

static void process_free(void *pointer) {
    OtfProcess *process = pointer;
    lane_clear(&process->lane);
    g_free(process);
}

void otf_list_stream_files(const char *stem, GPtrArray *paths) {
    g_autofree char *folder = g_path_get_dirname(stem);
    g_autofree char *name = g_path_get_basename(stem);
    paths_add_matching(paths, folder, name, "^" STREAM_FILE_PATTERN);
}

/* `ending` is what STREAM_FILE_PATTERN matches. */
static uint64_t key_of_file(const char *ending) {
    char *dot = NULL;
    uint32_t stream = g_ascii_strtoull(ending + 1, &dot, 16);
    StreamFileKind kind = 0;
    while (kind < FILE_KIND_COUNT - 1 && !g_str_has_prefix(dot + 1, FILE_ENDINGS[kind])) {
        kind++;
    }
    return key_of_pair(kind, stream);
}

/* Where a file is there both plain and compressed, the compressed one, listed later, is taken:
 * a plain copy beside it may be the work of an inflation that was broken off. */
static void find_files(OtfTrace *trace, const char *stem, size_t name_length) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    otf_list_stream_files(stem, paths);
    for (guint i = 0; i < paths->len; i++) {
        const char *name = strrchr(paths->pdata[i], '/') + 1;
        g_hash_table_insert(trace->paths, GSIZE_TO_POINTER(key_of_file(name + name_length)),
                            paths->pdata[i]);
    }
}

OtfTrace *otf_trace_new(Import *import, const char *stem) {
    g_autofree char *name = g_path_get_basename(stem);
    OtfTrace *trace = g_new(OtfTrace, 1);
    *trace = (OtfTrace){
        .import = import,
        .stem_name = printable_name(name),
        .paths = key_table_new(g_free),
        .scopes = g_ptr_array_new_with_free_func(scope_free),
        .processes = g_ptr_array_new_with_free_func(process_free),
        .processes_by_id = key_table_new(NULL),
        .hosts = key_table_new(NULL),
        .text = g_string_chunk_new(TEXT_CHUNK_BYTES),
    };
    find_files(trace, stem, strlen(name));
    return trace;
}

void otf_trace_free(OtfTrace *trace) {
    g_free(trace->stem_name);
    g_hash_table_unref(trace->paths);
    g_ptr_array_unref(trace->scopes);
    g_ptr_array_unref(trace->processes);
    g_hash_table_unref(trace->processes_by_id);
    g_hash_table_unref(trace->hosts);
    g_string_chunk_free(trace->text);
    g_free(trace);
}

const char *otf_trace_path(const OtfTrace *trace, StreamFileKind kind, uint32_t stream) {
    return g_hash_table_lookup(trace->paths, GSIZE_TO_POINTER(key_of_pair(kind, stream)));
}

int otf_compare_ids(gconstpointer a, gconstpointer b) {
    return order_of(*(const uint32_t *)a, *(const uint32_t *)b);
}

GArray *otf_trace_streams_with(const OtfTrace *trace, StreamFileKind kind) {
    GArray *streams = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    GHashTableIter files;
    gpointer key = NULL;
    g_hash_table_iter_init(&files, trace->paths);
    while (g_hash_table_iter_next(&files, &key, NULL)) {
        uint32_t stream = key_low(GPOINTER_TO_SIZE(key));
        if (key_high(GPOINTER_TO_SIZE(key)) == kind && stream != 0) {
            g_array_append_val(streams, stream);
        }
    }
    g_array_sort(streams, otf_compare_ids);
    return streams;
}

void otf_trace_report_file(const OtfTrace *trace, FindingKind kind, const char *path,
                           int64_t count) {
    g_autofree char *basename = g_path_get_basename(path);
    g_autofree char *name = printable_name(basename);
    import_report(trace->import, kind, name, count);
}

void otf_trace_report_missing(const OtfTrace *trace, StreamFileKind kind, uint32_t stream) {
    g_autofree char *name =
        g_strdup_printf("%s.%" PRIx32 ".%s", trace->stem_name, stream, FILE_ENDINGS[kind]);
    import_report(trace->import, FINDING_MISSING_FILE, name, 1);
}

void otf_trace_report_undefined(const OtfTrace *trace, const char *what, uint32_t token) {
    g_autofree char *detail = g_strdup_printf("%s %" PRIu32, what, token);
    import_report(trace->import, FINDING_UNDEFINED_REFERENCE, detail, 1);
}

OtfScope *otf_trace_add_scope(OtfTrace *trace) {
    OtfScope *scope = g_new0(OtfScope, 1);
    scope->streams = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (TokenKind kind = 0; kind < TOKEN_KIND_COUNT; kind++) {
        scope->tokens[kind] = g_hash_table_new(NULL, NULL);
    }
    g_ptr_array_add(trace->scopes, scope);
    return scope;
}

OtfProcess *otf_trace_find_process(const OtfTrace *trace, uint32_t id) {
    return g_hash_table_lookup(trace->processes_by_id, GUINT_TO_POINTER(id));
}

OtfProcess *otf_trace_process(OtfTrace *trace, const OtfScope *scope, uint32_t id) {
    OtfProcess *process = otf_trace_find_process(trace, id);
    if (!process) {
        process = g_new(OtfProcess, 1);
        *process = (OtfProcess){.id = id,
                                .scope = scope,
                                .imported_process = NO_ID,
                                .lane = lane_new(trace->import, trace->processes->len)};
        g_ptr_array_add(trace->processes, process);
        g_hash_table_insert(trace->processes_by_id, GUINT_TO_POINTER(id), process);
    }
    return process;
}

const char *otf_trace_keep(const OtfTrace *trace, const char *text) {
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return text ? g_string_chunk_insert_const(trace->text, text) : NULL;
}

void otf_scope_define(OtfScope *scope, TokenKind kind, uint32_t token, gconstpointer meaning) {
    g_hash_table_insert(scope->tokens[kind], GUINT_TO_POINTER(token), (gpointer)meaning);
}

int64_t otf_clock_correct(const OtfClock *clock, uint64_t time) {
    int64_t elapsed = (int64_t)(time - clock->measured_at);
    int64_t drifted = llrint(clock->drift * (double)elapsed);
    return (int64_t)(time + clock->offset + (uint64_t)drifted);
}
