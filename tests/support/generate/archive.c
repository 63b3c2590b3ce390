/* Opens and closes a generated OTF2 archive, and writes its definitions. */
#include "tests/support/generate/archive.h"

#include <glib.h>
#include <stdlib.h>

enum {
    METRIC_CLASS = 0,
    POSIX_IO = 0,
    OUTPUT_FILE = 0,
    MACHINE_NODE = 0,    /* the hosts follow */
    LOCATIONS_GROUP = 0, /* the communicators' groups follow */
};

static const struct {
    const char *name;
    const char *description;
} COUNTERS[COUNTER_COUNT] = {
    [COUNTER_CYCLES] = {"PAPI_TOT_CYC", "Total cycles"},
    [COUNTER_INSTRUCTIONS] = {"PAPI_TOT_INS", "Instructions completed"},
    [COUNTER_CACHE_MISSES] = {"PAPI_L2_DCM", "Level 2 data cache misses"},
    [COUNTER_FLOPS] = {"PAPI_FP_OPS", "Floating point operations"},
};

struct Archive {
    OTF2_Archive *otf2;
    Program program;
    uint64_t *event_counts; /* by rank */
    uint64_t last_time;
    OTF2_GlobalDefWriter *definitions;
    GHashTable *strings; /* text to id, of those written so far */
};

uint32_t communicator_member(const Communicator *communicator, uint32_t index) {
    return communicator->first + index * communicator->stride;
}

G_GNUC_PRINTF(6, 0)
static OTF2_ErrorCode exit_on_error(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *file,
                                    G_GNUC_UNUSED uint64_t line, G_GNUC_UNUSED const char *function,
                                    OTF2_ErrorCode code, const char *format, va_list arguments) {
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_printerr("tracedeck-generate: %s: %s\n", OTF2_Error_GetDescription(code), message);
    exit(EXIT_FAILURE);
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location,
                                   G_GNUC_UNUSED void *caller, G_GNUC_UNUSED bool final) {
    return OTF2_FLUSH;
}

Archive *archive_open(const char *folder, const Program *program) {
    static const OTF2_FlushCallbacks flush_callbacks = {.otf2_pre_flush = always_flush};
    OTF2_Error_RegisterCallback(exit_on_error, NULL);

    Archive *archive = g_new0(Archive, 1);
    archive->program = *program;
    archive->event_counts = g_new0(uint64_t, program->ranks);
    archive->strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    archive->otf2 =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive->otf2, &flush_callbacks, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->otf2);
    OTF2_Archive_SetCreator(archive->otf2, "tracedeck-generate " TRACEDECK_VERSION);
    OTF2_Archive_OpenEvtFiles(archive->otf2);
    OTF2_Archive_OpenDefFiles(archive->otf2);
    return archive;
}

OTF2_EvtWriter *archive_begin_rank(Archive *archive, uint32_t rank) {
    return OTF2_Archive_GetEvtWriter(archive->otf2, rank);
}

void archive_write_counters(const Archive *archive, OTF2_EvtWriter *events, uint64_t time,
                            const double totals[COUNTER_COUNT]) {
    OTF2_Type types[COUNTER_COUNT];
    OTF2_MetricValue values[COUNTER_COUNT];
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        types[counter] = OTF2_TYPE_UINT64;
        values[counter].unsigned_int = (uint64_t)totals[counter];
    }
    OTF2_EvtWriter_Metric(events, NULL, time, METRIC_CLASS, archive->program.counter_count, types,
                          values);
}

void archive_end_rank(Archive *archive, uint32_t rank, uint64_t last_time) {
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive->otf2, rank);
    OTF2_EvtWriter_GetNumberOfEvents(events, &archive->event_counts[rank]);
    OTF2_Archive_CloseEvtWriter(archive->otf2, events);
    /* Readers expect a file of local definitions, even an empty one. */
    OTF2_Archive_CloseDefWriter(archive->otf2, OTF2_Archive_GetDefWriter(archive->otf2, rank));
    archive->last_time = MAX(archive->last_time, last_time);
}

static OTF2_StringRef string(Archive *archive, const char *text) {
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(archive->strings, text, NULL, &known)) {
        return GPOINTER_TO_UINT(known);
    }
    OTF2_StringRef id = g_hash_table_size(archive->strings);
    g_hash_table_insert(archive->strings, g_strdup(text), GUINT_TO_POINTER(id));
    OTF2_GlobalDefWriter_WriteString(archive->definitions, id, text);
    return id;
}

static OTF2_SystemTreeNodeRef host_node(const Program *program, uint32_t rank) {
    return MACHINE_NODE + 1 + rank / program->ranks_per_host;
}

static void define_system_node(Archive *archive, OTF2_SystemTreeNodeRef node, const char *name) {
    bool is_machine = node == MACHINE_NODE;
    OTF2_StringRef name_id = string(archive, name);
    OTF2_StringRef class_id = string(archive, is_machine ? "machine" : "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(archive->definitions, node, name_id, class_id,
                                             is_machine ? OTF2_UNDEFINED_SYSTEM_TREE_NODE
                                                        : MACHINE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
        archive->definitions, node,
        is_machine ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
}

static void define_ranks(Archive *archive) {
    const Program *program = &archive->program;
    define_system_node(archive, MACHINE_NODE, "cluster");
    for (uint32_t rank = 0; rank < program->ranks; rank += program->ranks_per_host) {
        g_autofree char *name = g_strdup_printf("node%02u", host_node(program, rank));
        define_system_node(archive, host_node(program, rank), name);
    }
    for (uint32_t rank = 0; rank < program->ranks; rank++) {
        g_autofree char *name = g_strdup_printf("MPI Rank %u", rank);
        OTF2_GlobalDefWriter_WriteLocationGroup(
            archive->definitions, rank, string(archive, name), OTF2_LOCATION_GROUP_TYPE_PROCESS,
            host_node(program, rank), OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(
            archive->definitions, rank, string(archive, "Master thread"),
            OTF2_LOCATION_TYPE_CPU_THREAD, archive->event_counts[rank], rank);
    }
}

static void define_regions(Archive *archive) {
    for (uint32_t id = 0; id < archive->program.region_count; id++) {
        const Region *region = &archive->program.regions[id];
        OTF2_StringRef name = string(archive, region->name);
        OTF2_StringRef file = region->file ? string(archive, region->file) : OTF2_UNDEFINED_STRING;
        OTF2_GlobalDefWriter_WriteRegion(archive->definitions, id, name, name, string(archive, ""),
                                         region->role, region->paradigm, OTF2_REGION_FLAG_NONE,
                                         file, region->line, 0);
    }
}

static void define_group(Archive *archive, OTF2_GroupRef id, OTF2_GroupType type,
                         const Communicator *communicator) {
    g_autofree uint64_t *members = g_new(uint64_t, communicator->size);
    for (uint32_t index = 0; index < communicator->size; index++) {
        members[index] = communicator_member(communicator, index);
    }
    OTF2_GlobalDefWriter_WriteGroup(archive->definitions, id, string(archive, ""), type,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, communicator->size,
                                    members);
}

static void define_communicators(Archive *archive) {
    const Communicator *communicators = archive->program.communicators;
    define_group(archive, LOCATIONS_GROUP, OTF2_GROUP_TYPE_COMM_LOCATIONS, &communicators[WORLD]);
    for (uint32_t id = 0; id < archive->program.communicator_count; id++) {
        OTF2_GroupRef group = LOCATIONS_GROUP + 1 + id;
        define_group(archive, group, OTF2_GROUP_TYPE_COMM_GROUP, &communicators[id]);
        OTF2_GlobalDefWriter_WriteComm(
            archive->definitions, id, string(archive, communicators[id].name), group,
            id == WORLD ? OTF2_UNDEFINED_COMM : WORLD, OTF2_COMM_FLAG_NONE);
    }
}

static void define_counters(Archive *archive) {
    OTF2_MetricMemberRef members[COUNTER_COUNT];
    for (Counter counter = 0; counter < archive->program.counter_count; counter++) {
        members[counter] = counter;
        OTF2_StringRef name = string(archive, COUNTERS[counter].name);
        OTF2_StringRef description = string(archive, COUNTERS[counter].description);
        OTF2_GlobalDefWriter_WriteMetricMember(archive->definitions, counter, name, description,
                                               OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START,
                                               OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0,
                                               string(archive, "#"));
    }
    if (archive->program.counter_count > 0) {
        OTF2_GlobalDefWriter_WriteMetricClass(archive->definitions, METRIC_CLASS,
                                              archive->program.counter_count, members,
                                              OTF2_METRIC_SYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
    }
}

static void define_output(Archive *archive) {
    OTF2_StringRef paradigm = string(archive, "POSIX");
    OTF2_StringRef name = string(archive, archive->program.output_file);
    OTF2_GlobalDefWriter_WriteIoParadigm(archive->definitions, POSIX_IO, paradigm, paradigm,
                                         OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS, 0,
                                         NULL, NULL, NULL);
    OTF2_GlobalDefWriter_WriteIoRegularFile(archive->definitions, OUTPUT_FILE, name, MACHINE_NODE);
    OTF2_GlobalDefWriter_WriteIoHandle(archive->definitions, OUTPUT_HANDLE, name, OUTPUT_FILE,
                                       POSIX_IO, OTF2_IO_HANDLE_FLAG_PRE_CREATED,
                                       OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
}

void archive_close(Archive *archive) {
    OTF2_Archive_CloseEvtFiles(archive->otf2);
    OTF2_Archive_CloseDefFiles(archive->otf2);

    archive->definitions = OTF2_Archive_GetGlobalDefWriter(archive->otf2);
    OTF2_GlobalDefWriter_WriteClockProperties(archive->definitions, NS_PER_S, START_TIME,
                                              archive->last_time - START_TIME,
                                              OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteParadigm(archive->definitions, OTF2_PARADIGM_MPI,
                                       string(archive, "MPI"), OTF2_PARADIGM_CLASS_PROCESS);
    define_ranks(archive);
    define_regions(archive);
    define_communicators(archive);
    define_counters(archive);
    if (archive->program.output_file) {
        define_output(archive);
    }
    OTF2_Archive_Close(archive->otf2);

    g_hash_table_unref(archive->strings);
    g_free(archive->event_counts);
    g_free(archive);
}
