#include "server/query/costs/region_uses.h"

/* The first rule that fits decides, and all else is work. */
static const struct {
    const char *category;
    const char *pattern; /* NULL for any name */
    RegionUse use;
} RULES[] = {
    {"MPI", "MPI_File_", USE_IO},
    {"MPI", "MPI_(Init|Finalize)(_thread)?_*$", USE_MPI_STARTUP},
    {"MPI", NULL, USE_MPI},
    {"OpenMP", "^[^@]*sblock", USE_WORK}, /* the body of a critical or ordered section */
    {"OpenMP", "^[^@]*(barrier|wait|critical|ordered|_lock|atomic|flush)", USE_OPENMP_SYNC},
    {"Threads", "join|wait|lock|barrier", USE_THREAD_SYNC},
    {"GPU API", "synchroni[sz]e|wait|finish", USE_GPU_SYNC},
    {"GPU API", "memcpy|upload|download|(read|write)buffer", USE_GPU_COPY},
    {"GPU API", NULL, USE_GPU_API},
    {"GPU", "^[nr]ccl", USE_GPU_COLLECTIVE},
    {"GPU", "^(Context|Stream|Event) (Sync|Wait)", USE_GPU_IDLE},
    {"GPU", NULL, USE_GPU_WORK},
    {"GPU idle", NULL, USE_GPU_IDLE},
    {"I/O", NULL, USE_IO},
    {"Memory", NULL, USE_MEMORY},
    {"Tracing", NULL, USE_TRACING},
};

/* Compiles each of `patterns` when it is first needed. */
static RegionUse use_of(GRegex **patterns, const char *category, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        if (g_strcmp0(category, RULES[i].category) != 0) {
            continue;
        }
        if (RULES[i].pattern && !patterns[i]) {
            patterns[i] = g_regex_new(RULES[i].pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        }
        if (!patterns[i] || g_regex_match(patterns[i], name, 0, NULL)) {
            return RULES[i].use;
        }
    }
    return USE_WORK;
}

RegionUses region_uses_read(Query *query) {
    RegionUses uses = {.of_region = g_new0(RegionUse, query->region_count)};
    GRegex *patterns[G_N_ELEMENTS(RULES)] = {0};
    sqlite3_stmt *row =
        query_start(query, "SELECT category, ifnull(name, '') FROM regions ORDER BY id", NULL, 0);
    for (uint32_t id = 0; id < query->region_count && query_step(query, row); id++) {
        const char *category = (const char *)sqlite3_column_text(row, 0);
        uses.of_region[id] = use_of(patterns, category, (const char *)sqlite3_column_text(row, 1));
        uses.has_mpi |= g_strcmp0(category, "MPI") == 0;
        uses.has_openmp |= g_strcmp0(category, "OpenMP") == 0;
        uses.has_gpu_work |= use_keeps_gpu_busy(uses.of_region[id]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        g_clear_pointer(&patterns[i], g_regex_unref);
    }
    return uses;
}
