#include "ingest/model/categories.h"

#include "ingest/base/keys.h"

enum {
    MAX_PATTERNS = 24,
    MAX_COLOURS = 16
};

/* The first category with a matching name pattern wins; the last takes the rest, and lends its
 * colours to categories that a trace made up. Only MPI has reds. */
static const struct {
    const char *name;
    const char *patterns[MAX_PATTERNS];
    const char *colours[MAX_COLOURS];
} CATEGORIES[] = {
    {CATEGORY_MPI,
     {"MPI_*", "PMPI_*", "mpi_*_"},
     {"#d9352f", "#a31f2b", "#f0716a", "#c9304f", "#7f1d1d", "#f59b94", "#e5543a", "#b8453f"}},
    {CATEGORY_OPENMP,
     {"!$omp *", "omp_*", "GOMP_*", "__kmpc_*", "OpenMP *"},
     {"#f2992e", "#c9741a", "#f7bd6b", "#a8611c", "#e6a700", "#f9d29b"}},
    {CATEGORY_THREADS,
     {"pthread_*", "sem_wait", "sem_post"},
     {"#b565c9", "#8a45a3", "#d49ae0", "#c45fa8"}},
    {CATEGORY_GPU_API,
     {"cuda*", "cuLaunch*", "cuMem*", "cuStream*", "cuCtx*", "cuEvent*", "cuModule*", "hipMem*",
      "hipLaunch*", "hipStream*", "hipDevice*", "hipEvent*", "hipMalloc*", "hipFree*", "hsa_*",
      "clEnqueue*", "clFinish", "acc_*"},
     {"#8f7ad8", "#6650b8", "#b6a8ea", "#a45fc4", "#51418f", "#cf9fe0"}},
    {CATEGORY_GPU,
     {NULL},
     {"#1f9fd6", "#1466b3", "#6cc8e8", "#19b5b0", "#4d7fe8", "#0f7f8c", "#9db8f5", "#2c4a9e"}},
    {CATEGORY_IO,
     {"open",    "open64",   "close",  "read",  "write", "pread",  "pwrite",
      "pread64", "pwrite64", "lseek",  "fsync", "fopen", "fclose", "fread",
      "fwrite",  "fseek",    "fflush", "ADIO*", "H5*",   "nc_*"},
     {"#e3c53a", "#b89b1e", "#f0de85", "#8f7a1a"}},
    {CATEGORY_MEMORY,
     {"malloc", "calloc", "realloc", "free", "posix_memalign", "mmap", "munmap"},
     {"#a67c52", "#7d5a3a", "#c9a783"}},
    {CATEGORY_TRACING,
     {"EZTrace *", "TRACE BUFFER FLUSH", "MEASUREMENT OFF"},
     {"#8a919c", "#666d78", "#b3b9c2"}},
    {CATEGORY_APPLICATION,
     {"*"},
     {"#4caf6e", "#4a86d4", "#b4cc52", "#2a9d9a", "#9a86d6", "#2f7d4a", "#86c5e8", "#d8c768",
      "#34619e", "#8fd6a8", "#7d9a35", "#6a5fb0", "#63cfc6", "#5d8296", "#c3b1e6", "#1f6f78"}},
};

enum {
    CATEGORY_COUNT = G_N_ELEMENTS(CATEGORIES),
    LAST_CATEGORY = CATEGORY_COUNT - 1
};

const char *category_of(const char *region_name) {
    for (size_t i = 0; i < LAST_CATEGORY; i++) {
        for (const char *const *pattern = CATEGORIES[i].patterns; *pattern; pattern++) {
            if (**pattern == *region_name && g_pattern_match_simple(*pattern, region_name)) {
                return CATEGORIES[i].name;
            }
        }
    }
    return CATEGORIES[LAST_CATEGORY].name;
}

static size_t palette_of(const char *category) {
    size_t palette = 0;
    while (palette < LAST_CATEGORY && strcmp(CATEGORIES[palette].name, category) != 0) {
        palette++;
    }
    return palette;
}

/* A name prefers one colour, so that it mostly looks the same in every trace, but gives way
 * until its palette is used up. `taken` has a bit for each colour. */
static const char *choose_colour(const char *name, size_t palette, unsigned *taken) {
    unsigned size = 1;
    while (size < MAX_COLOURS && CATEGORIES[palette].colours[size]) {
        size++;
    }
    if (*taken == (1U << size) - 1) {
        *taken = 0;
    }
    unsigned choice = key_hash(g_str_hash(name)) % size;
    while (*taken >> choice & 1) {
        choice = (choice + 1) % size;
    }
    *taken |= 1U << choice;
    return CATEGORIES[palette].colours[choice];
}

static int compare_longest_first(gconstpointer a, gconstpointer b, gpointer data) {
    const int64_t *exclusive_ns = data;
    return order_of(exclusive_ns[*(const uint32_t *)b], exclusive_ns[*(const uint32_t *)a]);
}

void colour_regions(Definitions *definitions, const int64_t *exclusive_ns) {
    /* The regions that fill most of the picture choose first, so they all differ. */
    g_autoptr(GArray) by_time = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t file_id = 0; file_id < definitions->region_order->len; file_id++) {
        g_array_append_val(by_time, file_id);
    }
    g_array_sort_with_data(by_time, compare_longest_first, (gpointer)exclusive_ns);

    unsigned taken[CATEGORY_COUNT] = {0};
    for (guint i = 0; i < by_time->len; i++) {
        uint32_t id = id_in_order(definitions->region_order, g_array_index(by_time, uint32_t, i));
        RegionInfo *region = &definitions_region(definitions, id)->info;
        if (!region->colour) {
            size_t palette = palette_of(region->category);
            region->colour = choose_colour(region->name, palette, &taken[palette]);
        }
    }
}
