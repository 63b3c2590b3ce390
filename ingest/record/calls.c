#include "ingest/record/calls.h"

#include "ingest/model/region_roles.h"

CallKind call_kind_from(const RegionInfo *info) {
    if (info->role == ROLE_MPI_PROBE) {
        return CALL_PROBING;
    }
    uint8_t traits = call_traits_of(info->name, info->role);
    if (info->role == ROLE_MPI_TEST) {
        return traits & CALL_COMPLETES ? CALL_TESTING : CALL_PEEKING;
    }
    if (traits & CALL_COMPLETES) {
        return CALL_COMPLETING;
    }
    if (traits & CALL_STARTS) {
        return CALL_STARTING;
    }
    return traits ? CALL_BLOCKING : CALL_NONE;
}

static CallKind judge(Definitions *definitions, uint32_t region) {
    g_mutex_lock(&definitions->lock);
    RegionInfo info = definitions_region(definitions, region)->info;
    g_mutex_unlock(&definitions->lock);
    return call_kind_from(&info);
}

void call_kinds_extend(CallKinds *kinds, Definitions *definitions, uint32_t region) {
    while (kinds->count <= region) {
        CallKind kind = judge(definitions, (uint32_t)kinds->count);
        *VECTOR_PUSH(*kinds) = (uint8_t)kind;
    }
}
