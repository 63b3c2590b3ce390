#include "server/query/read/region_roles.h"

RegionRoles region_roles_read(Query *query) {
    RegionRoles roles = {
        .tree = call_tree_read(query),
        .region_count = query->region_count,
        .of_region = g_new0(Role, (size_t)query->region_count + 1),
    };
    sqlite3_stmt *row = query_start(query, "SELECT role FROM regions ORDER BY id", NULL, 0);
    for (uint32_t id = 0; id < query->region_count && query_step(query, row); id++) {
        Role role = role_named((const char *)sqlite3_column_text(row, 0));
        if (query_check(query, role < ROLE_COUNT, "regions")) {
            roles.of_region[id] = role;
            roles.has_mpi |= role_is_mpi(role);
            roles.has_openmp |= role == ROLE_OMP_PARALLEL;
            roles.has_bodies |= role == ROLE_THREAD_BODY;
        }
    }
    roles.is_in_mpi = g_new0(bool, roles.tree.count);
    for (uint32_t path = 0; path < roles.tree.count; path++) {
        const PathNode *node = &roles.tree.nodes[path];
        roles.is_in_mpi[path] = role_is_mpi(roles.of_region[node->region]) ||
                                (node->parent != NO_PATH && roles.is_in_mpi[node->parent]);
    }
    return roles;
}

void region_roles_clear(RegionRoles *roles) {
    call_tree_clear(&roles->tree);
    g_free(roles->of_region);
    g_free(roles->is_in_mpi);
}

bool region_roles_check(const RegionRoles *roles, Query *query, WaitClass class) {
    /* WAIT_NO_PATH wraps round to 0. */
    return query_check(query,
                       class.call_path + 1U <= roles->tree.count &&
                           class.cause_path + 1U <= roles->tree.count,
                       "waits");
}
