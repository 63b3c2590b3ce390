#include "ingest/record/calls.h"

enum {
    NOT_JUDGED = UINT8_MAX
};

/* The first whose word is in a name decides. */
static const struct {
    const char *word;
    CallKind kind;
} WORDS[] = {
    {"wait", CALL_COMPLETING},    {"mpi_test", CALL_COMPLETING}, {"isend", CALL_STARTING},
    {"ibsend", CALL_STARTING},    {"irsend", CALL_STARTING},     {"issend", CALL_STARTING},
    {"mpi_start", CALL_STARTING}, {"send", CALL_BLOCKING},       {"recv", CALL_BLOCKING},
    {"receive", CALL_BLOCKING},   {"barrier", CALL_BLOCKING},    {"reduce", CALL_BLOCKING},
    {"bcast", CALL_BLOCKING},     {"broadcast", CALL_BLOCKING},  {"gather", CALL_BLOCKING},
    {"scatter", CALL_BLOCKING},   {"alltoall", CALL_BLOCKING},
};

static CallKind judge(Definitions *definitions, uint32_t region) {
    g_mutex_lock(&definitions->lock);
    RegionInfo info = definitions_region(definitions, region)->info;
    g_mutex_unlock(&definitions->lock);
    g_autofree char *name = g_ascii_strdown(info.name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        if (strstr(name, WORDS[i].word)) {
            return WORDS[i].kind;
        }
    }
    return g_str_equal(info.category, CATEGORY_MPI) ? CALL_BLOCKING : CALL_NONE;
}

CallKind call_kind_of(CallKinds *kinds, Definitions *definitions, uint32_t region) {
    while (kinds->count <= region) {
        *VECTOR_PUSH(*kinds) = NOT_JUDGED;
    }
    if (G_UNLIKELY(kinds->items[region] == NOT_JUDGED)) {
        kinds->items[region] = (uint8_t)judge(definitions, region);
    }
    return kinds->items[region];
}
