#include "ingest/readers/otf/groups.h"

#include <inttypes.h>
#include <string.h>

#define HOST_PREFIX "__NODE__"
#define USER_PREFIX "__USER_COMM__"

OtfGroups otf_groups_new(OtfTrace *trace) {
    return (OtfGroups){
        .trace = trace,
        .communicators = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .duplicates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void otf_groups_clear(OtfGroups *groups) {
    g_hash_table_unref(groups->communicators);
    g_hash_table_unref(groups->duplicates);
}

static void set_host(OtfTrace *trace, const OtfGroup *group, const char *name) {
    const char *host = otf_trace_keep(trace, name + strspn(name, " "));
    for (uint32_t i = 0; i < group->size; i++) {
        g_hash_table_insert(trace->hosts, GUINT_TO_POINTER(group->members[i]), (char *)host);
    }
}

/* vtunify marks hosts in no way, but they come before any group that the user named. */
static bool is_unified_host(const OtfTrace *trace, const OtfGroup *group) {
    return trace->creator && g_str_has_prefix(trace->creator, "VampirTrace") && group->size > 0 &&
           !g_hash_table_contains(trace->hosts, GUINT_TO_POINTER(group->members[0])) &&
           !strchr(group->name, ' ') && !g_str_has_prefix(group->name, "MPI_") &&
           !g_str_has_prefix(group->name, "GPU_") && !g_str_equal(group->name, "All");
}

static uint32_t add_unified(OtfTrace *trace, const OtfGroup *group) {
    if (is_unified_host(trace, group)) {
        set_host(trace, group, group->name);
        return NO_ID;
    }
    return import_communicator(trace->import, group->name, group->size);
}

/* The communicator with this key. With no `name`, a new one is named by a number. */
static uint32_t share(OtfGroups *groups, const char *key, const char *name, uint32_t size) {
    gpointer id = NULL;
    if (!g_hash_table_lookup_extended(groups->communicators, key, NULL, &id)) {
        g_autofree char *numbered =
            name ? NULL : g_strdup_printf("MPI Communicator %" PRIu32, groups->numbered++);
        id = GUINT_TO_POINTER(
            import_communicator(groups->trace->import, name ? name : numbered, size));
        g_hash_table_insert(groups->communicators, g_strdup(key), id);
    }
    return GPOINTER_TO_UINT(id);
}

static char *digest_of_members(const OtfGroup *group) {
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(sorted, group->members, group->size);
    g_array_sort(sorted, otf_compare_ids);
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)sorted->data,
                                       sorted->len * sizeof(uint32_t));
}

/* The n-th communicator with some members on one rank is the n-th with those on the others. */
static uint32_t share_by_members(OtfGroups *groups, uint32_t rank, const OtfGroup *group) {
    g_autofree char *members = digest_of_members(group);
    char *own_key = g_strdup_printf("%s %" PRIu32, members, rank);
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(groups->duplicates, own_key));
    g_hash_table_insert(groups->duplicates, own_key, GUINT_TO_POINTER(earlier + 1));
    g_autofree char *key = g_strdup_printf("%s %u", members, earlier);
    return share(groups, key, NULL, group->size);
}

/* Before vtunify, groups have placeholders for names. */
static uint32_t add_local(OtfGroups *groups, uint32_t rank, const OtfGroup *group) {
    OtfTrace *trace = groups->trace;
    const char *name = group->name;
    if (g_str_has_prefix(name, HOST_PREFIX)) {
        set_host(trace, group, name + strlen(HOST_PREFIX));
        return NO_ID;
    }
    if (g_str_equal(name, "__ALL__") || g_str_equal(name, "__MPI_GROUP__")) {
        return NO_ID;
    }
    if (g_str_equal(name, "__MPI_COMM_WORLD__")) {
        return share(groups, name, "MPI_COMM_WORLD", MAX(group->size, trace->scopes->len));
    }
    if (g_str_equal(name, "__MPI_COMM_SELF__")) {
        g_autofree char *own_name = g_strdup_printf("MPI_COMM_SELF %" PRIu32, rank);
        return import_communicator(trace->import, own_name, 1);
    }
    if (g_str_equal(name, "__MPI_COMM_OTHER__") || g_str_equal(name, "__MPI_COMM_USER__")) {
        return share_by_members(groups, rank, group);
    }
    size_t prefix_length = g_str_has_prefix(name, USER_PREFIX) ? strlen(USER_PREFIX) : 0;
    return share(groups, name, name + prefix_length, group->size);
}

uint32_t otf_groups_add(OtfGroups *groups, const OtfScope *scope, const OtfGroup *group) {
    if (groups->trace->is_unified) {
        return add_unified(groups->trace, group);
    }
    return add_local(groups, g_array_index(scope->streams, uint32_t, 0) - 1, group);
}
