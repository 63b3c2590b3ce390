/* The roles of a trace's regions, as the ingest stored them, and of its call paths. */
#pragma once

#include "schema/roles.h"
#include "schema/waits.h"
#include "server/query/read/call_tree.h"

typedef struct {
    CallTree tree;
    uint32_t region_count;
    Role *of_region; /* with one more, for the time outside any state */
    bool *is_in_mpi; /* by path: it is an MPI call, or one called it */
    bool has_mpi;
    bool has_openmp;
    bool has_bodies; /* of threads, so a thread that is in no state does not exist */
} RegionRoles;

RegionRoles region_roles_read(Query *query);
void region_roles_clear(RegionRoles *roles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RegionRoles, region_roles_clear)

/* Whether a wait's paths are in the tree, or WAIT_NO_PATH. The query fails if not. */
bool region_roles_check(const RegionRoles *roles, Query *query, WaitClass class);

/* The region count stands for WAIT_NO_PATH. */
static inline uint32_t region_of_path(const RegionRoles *roles, uint32_t path) {
    return path == WAIT_NO_PATH ? roles->region_count : roles->tree.nodes[path].region;
}

static inline Use use_of_region(const RegionRoles *roles, uint32_t region) {
    return role_use(roles->of_region[region]);
}

static inline bool path_is_poll(const RegionRoles *roles, uint32_t path) {
    return roles->of_region[region_of_path(roles, path)] == ROLE_MPI_TEST;
}

static inline bool path_is_parallel_overhead(const RegionRoles *roles, uint32_t path) {
    return path != WAIT_NO_PATH &&
           (roles->is_in_mpi[path] ||
            role_is_parallel_overhead(roles->of_region[region_of_path(roles, path)]));
}

static inline bool use_keeps_gpu_busy(Use use) {
    return use == USE_GPU_WORK || use == USE_GPU_TRANSFER || use == USE_GPU_COLLECTIVE;
}
