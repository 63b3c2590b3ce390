#include "ingest/readers/otf/locations.h"

#include <inttypes.h>
#include <string.h>

#define RANK_PREFIX "Process "

/* Ends a walk along parents that go round in a circle. */
enum {
    MAX_ANCESTORS = 64
};

static OtfProcess *root_of(const OtfTrace *trace, OtfProcess *process) {
    OtfProcess *root = process;
    for (int i = 0; i < MAX_ANCESTORS; i++) {
        OtfProcess *parent = root->parent ? otf_trace_find_process(trace, root->parent) : NULL;
        if (!parent) {
            return root;
        }
        root = parent;
    }
    return process;
}

/* VampirTrace names a process after its rank, and gives it the id rank + 1. */
static int64_t rank_of(const OtfTrace *trace, const OtfProcess *root) {
    int64_t rank = (int64_t)root->id - 1;
    g_autofree char *name = g_strdup_printf(RANK_PREFIX "%" PRId64, rank);
    return !trace->is_unified || g_strcmp0(root->name, name) == 0 ? rank : -1;
}

static char *name_of(const OtfProcess *process) {
    if (process->name && *process->name) {
        return g_strdup(process->name);
    }
    return g_strdup_printf("%s process %" PRIu32, process->name ? "Unnamed" : "Unknown",
                           process->id);
}

static void import_one(const OtfTrace *trace, OtfProcess *process) {
    OtfProcess *root = root_of(trace, process);
    if (root->imported_process == NO_ID) {
        g_autofree char *root_name = name_of(root);
        const char *host = g_hash_table_lookup(trace->hosts, GUINT_TO_POINTER(root->id));
        ProcessInfo info = {root_name, rank_of(trace, root), import_host(trace->import, host)};
        root->imported_process = import_process(trace->import, &info);
    }
    g_autofree char *name = process == root ? g_strdup("Main thread") : name_of(process);
    bool is_gpu = g_str_has_prefix(name, "CUDA") || g_str_has_prefix(name, "GPU");
    LocationInfo info = {name, root->imported_process, is_gpu ? LOCATION_GPU : LOCATION_THREAD,
                         .order = process == root ? -1 : (int64_t)process->id};
    import_location(trace->import, &info);
    if (!process->name) {
        otf_trace_report_undefined(trace, "process", process->id);
    }
}

void otf_import_locations(const OtfTrace *trace) {
    for (guint i = 0; i < trace->processes->len; i++) {
        import_one(trace, trace->processes->pdata[i]);
    }
}
