/* Gives each region its category and its place in the source. */
#include "ingest/readers/otf2/regions.h"

#include <string.h>

enum {
    ROLE_KERNEL = 40, /* since OTF2 3.1 */
    MIN_CACHE_BITS = 8,
    MAX_CACHE_BITS = 14,
};

/* NULL where the paradigm says nothing: EZTrace calls MPI functions USER code. */
static const char *const PARADIGM_CATEGORIES[UINT8_MAX + 1] = {
    [OTF2_PARADIGM_COMPILER] = CATEGORY_APPLICATION,
    [OTF2_PARADIGM_MPI] = CATEGORY_MPI,
    [OTF2_PARADIGM_OPENMP] = CATEGORY_OPENMP,
    [OTF2_PARADIGM_OMPSS] = CATEGORY_OPENMP,
    [OTF2_PARADIGM_PTHREAD] = CATEGORY_THREADS,
    [OTF2_PARADIGM_WINTHREAD] = CATEGORY_THREADS,
    [OTF2_PARADIGM_QTTHREAD] = CATEGORY_THREADS,
    [OTF2_PARADIGM_ACETHREAD] = CATEGORY_THREADS,
    [OTF2_PARADIGM_TBBTHREAD] = CATEGORY_THREADS,
    [OTF2_PARADIGM_MTAPI] = CATEGORY_THREADS,
    [OTF2_PARADIGM_CUDA] = CATEGORY_GPU_API,
    [OTF2_PARADIGM_HIP] = CATEGORY_GPU_API,
    [OTF2_PARADIGM_OPENCL] = CATEGORY_GPU_API,
    [OTF2_PARADIGM_OPENACC] = CATEGORY_GPU_API,
    [OTF2_PARADIGM_HMPP] = CATEGORY_GPU_API,
    [OTF2_PARADIGM_MEASUREMENT_SYSTEM] = CATEGORY_TRACING,
    [OTF2_PARADIGM_SHMEM] = "SHMEM",
    [OTF2_PARADIGM_GASPI] = "GASPI",
    [OTF2_PARADIGM_UPC] = "UPC",
    [OTF2_PARADIGM_KOKKOS] = "Kokkos",
};

/* TAU and APEX give a paradigm to any name that holds its word, even in a path. Such a name must
 * then also read like one of the paradigm's own. */
static const struct {
    OTF2_Paradigm paradigm;
    const char *word;
    const char *own_names;
} GUESSES[] = {
    {OTF2_PARADIGM_MPI, "mpi", "^(\\w+ )?(P?MPIX?[_ ]|p?mpi_\\w+_$)"},
    {OTF2_PARADIGM_OPENMP, "openmp", "^OpenMP[_ ]|\\[OpenMP[] ]"},
    {OTF2_PARADIGM_PTHREAD, "pthread", "^(\\w+ )?pthread_"},
    {OTF2_PARADIGM_OPENACC, "openacc", "^(OpenACC |openacc_)"},
    {OTF2_PARADIGM_MEASUREMENT_SYSTEM, "apex", "^apex::"},
    {OTF2_PARADIGM_MEASUREMENT_SYSTEM, "unresolved", "^apex::"},
    {OTF2_PARADIGM_MEASUREMENT_SYSTEM, ".TAU application", "^apex::"},
};

static const char GPU_CALLS[] = "^(\\w+ )?_*((cuda|cu|hip|cl|nccl)[A-Z]|hsa_)";

static bool is_wrong_guess(OTF2_Paradigm paradigm, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(GUESSES); i++) {
        if (GUESSES[i].paradigm == paradigm && strcasestr(name, GUESSES[i].word)) {
            return !g_regex_match_simple(GUESSES[i].own_names, name, G_REGEX_RAW, 0);
        }
    }
    return false;
}

/* Before there was a role for them, kernels were functions or transfers of a GPU's paradigm. But
 * rocprofv3 and TAU say that of the host's calls too, and TAU calls most kernels user code. */
static bool may_be_gpu_work(const Otf2Trace *trace, const RegionDef *region) {
    bool is_of_gpu = region->paradigm == OTF2_PARADIGM_CUDA ||
                     region->paradigm == OTF2_PARADIGM_HIP ||
                     region->paradigm == OTF2_PARADIGM_OPENCL;
    bool is_from_tau = trace->producer && g_str_has_prefix(trace->producer, "TAU");
    if (region->role == OTF2_REGION_ROLE_FUNCTION) {
        return is_of_gpu || (is_from_tau && region->paradigm != OTF2_PARADIGM_COMPILER &&
                             region->paradigm != OTF2_PARADIGM_MEASUREMENT_SYSTEM);
    }
    return is_of_gpu && region->role == OTF2_REGION_ROLE_DATA_TRANSFER;
}

static const char *category_of_role(OTF2_RegionRole role) {
    switch (role) {
    case OTF2_REGION_ROLE_FILE_IO:
    case OTF2_REGION_ROLE_FILE_IO_METADATA:
        return CATEGORY_IO;
    case OTF2_REGION_ROLE_ALLOCATE:
    case OTF2_REGION_ROLE_DEALLOCATE:
    case OTF2_REGION_ROLE_REALLOCATE:
        return CATEGORY_MEMORY;
    default:
        return NULL;
    }
}

static const char *category_of(const RegionDef *region, const char *name, bool is_on_gpu) {
    if (is_on_gpu || region->role == ROLE_KERNEL || g_str_has_prefix(name, "GPU: " /* APEX */)) {
        return CATEGORY_GPU;
    }
    /* Versions of Score-P have filed OpenMP's offloading under several paradigms. */
    if (g_str_has_prefix(name, "!$omp")) {
        return CATEGORY_OPENMP;
    }
    const char *category = PARADIGM_CATEGORIES[region->paradigm];
    if (!category || is_wrong_guess(region->paradigm, name)) {
        return category_of_role(region->role);
    }
    /* rocprofv3 files the program's own ranges under HIP. */
    if (region->role == OTF2_REGION_ROLE_FUNCTION && region->paradigm != OTF2_PARADIGM_OPENACC &&
        g_str_equal(category, CATEGORY_GPU_API) &&
        !g_regex_match_simple(GPU_CALLS, name, G_REGEX_RAW, 0)) {
        return NULL;
    }
    return region->role == OTF2_REGION_ROLE_ARTIFICIAL ? CATEGORY_TRACING : category;
}

/* Tools put words such as "MPI" or "<unknown file>" where they know no file. */
static bool is_source_file(const char *file, uint32_t line) {
    return file && (line > 0 || strpbrk(file, "./"));
}

static uint32_t import_one(const Otf2Trace *trace, const RegionDef *region, bool is_on_gpu) {
    const char *name = global_defs_string(trace->definitions, region->name);
    if (!name) {
        name = global_defs_string(trace->definitions, region->canonical_name);
    }
    if (!name) {
        return NO_ID; /* it gets a placeholder if it is used */
    }
    const char *file = global_defs_string(trace->definitions, region->file);
    uint32_t line = region->line == OTF2_UNDEFINED_UINT32 ? 0 : region->line;
    RegionInfo info = {.name = name, .category = category_of(region, name, is_on_gpu)};
    if (g_str_equal(name, "COMPUTE IDLE" /* Score-P's, for a GPU's gaps */)) {
        info.category = "GPU idle";
    }
    if (is_source_file(file, line)) {
        info.file = file;
        info.line = line;
    }
    return import_region(trace->import, &info);
}

static GHashTable *names_of_kernels(const GPtrArray *regions) {
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < regions->len; i++) {
        const RegionDef *region = regions->pdata[i];
        bool is_of_gpu =
            region->paradigm == OTF2_PARADIGM_CUDA || region->paradigm == OTF2_PARADIGM_HIP;
        if (region->role == ROLE_KERNEL ||
            (is_of_gpu && region->role == OTF2_REGION_ROLE_FUNCTION)) {
            g_hash_table_add(names, GUINT_TO_POINTER(region->name));
        }
    }
    return names;
}

/* The compiler's stub that launches a kernel has the kernel's name, and so is one region with it.
 */
void otf2_import_regions(Otf2Trace *trace) {
    const GPtrArray *regions = trace->definitions->regions.in_order;
    g_autoptr(GHashTable) kernels = names_of_kernels(regions);
    for (guint i = 0; i < regions->len; i++) {
        RegionDef *region = regions->pdata[i];
        bool is_stub = region->paradigm == OTF2_PARADIGM_COMPILER &&
                       g_hash_table_contains(kernels, GUINT_TO_POINTER(region->name));
        region->id = may_be_gpu_work(trace, region) ? NO_ID : import_one(trace, region, is_stub);
    }
}

RegionCache region_cache_new(const Otf2Trace *trace, const LocationDef *location) {
    guint bits = g_bit_storage(trace->definitions->regions.in_order->len);
    uint32_t size = UINT32_C(1) << CLAMP(bits, MIN_CACHE_BITS, MAX_CACHE_BITS);
    CachedRegion *slots = g_new(CachedRegion, size);
    for (uint32_t i = 0; i < size; i++) {
        slots[i] = (CachedRegion){~i, NO_ID}; /* a ref that belongs in another slot */
    }
    return (RegionCache){trace, slots, size - 1,
                         location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM};
}

void region_cache_clear(RegionCache *cache) {
    g_clear_pointer(&cache->slots, g_free);
}

uint32_t region_cache_load(RegionCache *cache, OTF2_RegionRef ref) {
    const RegionDef *region = def_table_find(&cache->trace->definitions->regions, ref);
    uint32_t id = region ? region->id : NO_ID;
    if (region && id == NO_ID) {
        id = import_one(cache->trace, region, cache->is_of_gpu);
    }
    if (id == NO_ID) {
        id = import_undefined_region(cache->trace->import, ref);
    }
    cache->slots[ref & cache->mask] = (CachedRegion){ref, id};
    return id;
}
