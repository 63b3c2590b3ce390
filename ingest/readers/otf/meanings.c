#include "ingest/readers/otf/meanings.h"

#include <otf.h>
#include <string.h>

/* VampirTrace's groups; the first match counts. */
static const struct {
    const char *pattern;
    const char *category;
} GROUP_CATEGORIES[] = {
    {"MPI", CATEGORY_MPI},          {"OMP", CATEGORY_OPENMP},       {"OMP-*", CATEGORY_OPENMP},
    {"OMP_*", CATEGORY_OPENMP},     {"PTHREAD*", CATEGORY_THREADS}, {"VT_*", CATEGORY_TRACING},
    {"CUDA_KERNEL", CATEGORY_GPU},  {"CUDA_IDLE", "GPU idle"},      {"CUDA*", CATEGORY_GPU_API},
    {"CUDRV_*", CATEGORY_GPU_API},  {"LIBC-I/O", CATEGORY_IO},      {"MEM", CATEGORY_MEMORY},
    {"LIBC-MEM*", CATEGORY_MEMORY},
};

const char *otf_category(const char *group) {
    for (size_t i = 0; i < G_N_ELEMENTS(GROUP_CATEGORIES); i++) {
        if (*GROUP_CATEGORIES[i].pattern == *group &&
            g_pattern_match_simple(GROUP_CATEGORIES[i].pattern, group)) {
            return GROUP_CATEGORIES[i].category;
        }
    }
    return group;
}

/* The first word that a name holds counts. */
static const struct {
    const char *word;
    CollectiveOperation operation;
} COLLECTIVE_WORDS[] = {
    {"neighbor", COLLECTIVE_OTHER},
    {"barrier", COLLECTIVE_BARRIER},
    {"bcast", COLLECTIVE_BCAST},
    {"allgather", COLLECTIVE_ALLGATHER},
    {"alltoallv", COLLECTIVE_ALLTOALLV},
    {"alltoallw", COLLECTIVE_ALLTOALLV},
    {"alltoall", COLLECTIVE_ALLTOALL},
    {"allreduce", COLLECTIVE_ALLREDUCE},
    {"reduce_scatter", COLLECTIVE_REDUCE_SCATTER},
    {"scatter", COLLECTIVE_SCATTER},
    {"gather", COLLECTIVE_GATHER},
    {"reduce", COLLECTIVE_REDUCE},
    {"scan", COLLECTIVE_SCAN},
    {"MPI_", COLLECTIVE_OTHER},
};

CollectiveOperation otf_collective_operation(const char *name, uint32_t type) {
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTIVE_WORDS); i++) {
        if (strcasestr(name, COLLECTIVE_WORDS[i].word)) {
            return COLLECTIVE_WORDS[i].operation;
        }
    }
    switch (type) {
    case OTF_COLLECTIVE_TYPE_BARRIER:
        return COLLECTIVE_BARRIER;
    case OTF_COLLECTIVE_TYPE_ONE2ALL:
        return COLLECTIVE_BCAST;
    case OTF_COLLECTIVE_TYPE_ALL2ONE:
        return COLLECTIVE_GATHER;
    case OTF_COLLECTIVE_TYPE_ALL2ALL:
        return COLLECTIVE_ALLTOALL;
    default:
        return COLLECTIVE_OTHER;
    }
}

CounterMode otf_counter_mode(uint32_t properties) {
    bool accumulates = (properties & OTF_COUNTER_TYPE_BITS) == OTF_COUNTER_TYPE_ACC;
    switch (properties & OTF_COUNTER_SCOPE_BITS) {
    case OTF_COUNTER_SCOPE_POINT:
        return accumulates ? COUNTER_ACCUMULATED_POINT : COUNTER_ABSOLUTE_POINT;
    case OTF_COUNTER_SCOPE_LAST:
        return accumulates ? COUNTER_ACCUMULATED_LAST : COUNTER_ABSOLUTE_LAST;
    case OTF_COUNTER_SCOPE_NEXT:
        return accumulates ? COUNTER_ACCUMULATED_NEXT : COUNTER_ABSOLUTE_NEXT;
    default:
        return accumulates ? COUNTER_ACCUMULATED_START : COUNTER_ABSOLUTE_POINT;
    }
}

SampleEvent otf_sample(uint32_t counter, uint32_t properties, uint64_t bits) {
    SampleEvent sample = {counter, NO_ID, .is_integer = true, .integer = (int64_t)bits};
    switch (properties & OTF_COUNTER_VARTYPE_BITS) {
    case OTF_COUNTER_VARTYPE_FLOAT:
        return (SampleEvent){counter, NO_ID, .real = OTF_Int32ToFloat((uint32_t)bits)};
    case OTF_COUNTER_VARTYPE_DOUBLE:
        return (SampleEvent){counter, NO_ID, .real = OTF_Int64ToDouble(bits)};
    case OTF_COUNTER_VARTYPE_SIGNED8:
        return sample;
    case OTF_COUNTER_VARTYPE_SIGNED4:
        sample.integer = (int32_t)bits;
        return sample;
    case OTF_COUNTER_VARTYPE_SIGNED2:
        sample.integer = (int16_t)bits;
        return sample;
    default:
        return bits > INT64_MAX ? (SampleEvent){counter, NO_ID, .real = (double)bits} : sample;
    }
}

static const char *const FILE_OPERATIONS[OTF_FILEOP_BITS + 1] = {
    [OTF_FILEOP_OPEN] = "open",     [OTF_FILEOP_CLOSE] = "close",   [OTF_FILEOP_READ] = "read",
    [OTF_FILEOP_WRITE] = "write",   [OTF_FILEOP_SEEK] = "seek",     [OTF_FILEOP_UNLINK] = "delete",
    [OTF_FILEOP_RENAME] = "rename", [OTF_FILEOP_DUP] = "duplicate", [OTF_FILEOP_SYNC] = "flush",
    [OTF_FILEOP_LOCK] = "lock",     [OTF_FILEOP_UNLOCK] = "unlock",
};

static const struct {
    uint32_t bit;
    const char *name;
} FILE_FLAGS[] = {
    {OTF_IOFLAG_IOFAILED, "failed"},  {OTF_IOFLAG_ASYNC, "non-blocking"},
    {OTF_IOFLAG_COLL, "collective"},  {OTF_IOFLAG_DIRECT, "direct"},
    {OTF_IOFLAG_SYNC, "synchronous"}, {OTF_IOFLAG_ISREADLOCK, "read lock"},
};

const char *otf_file_operation(uint32_t operation, Attributes *attributes) {
    for (size_t i = 0; i < G_N_ELEMENTS(FILE_FLAGS); i++) {
        if (operation & FILE_FLAGS[i].bit) {
            attributes_add_text(attributes, FILE_FLAGS[i].name, "yes");
        }
    }
    const char *name = FILE_OPERATIONS[operation & OTF_FILEOP_BITS];
    return name ? name : "other";
}
