#include "server/query/read/call_tree.h"

CallTree call_tree_read(Query *query) {
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(PathNode));
    sqlite3_stmt *row = QUERY_START(
        query, "SELECT ifnull(parent, ?1), region FROM call_paths ORDER BY id", NO_PATH);
    while (query_step(query, row)) {
        int64_t parent = sqlite3_column_int64(row, 0);
        uint64_t region = (uint64_t)sqlite3_column_int64(row, 1);
        if (query_check(query,
                        parent >= NO_PATH && parent < nodes->len && region < query->region_count,
                        "call_paths")) {
            PathNode node = {(int32_t)parent, (uint32_t)region, .end = nodes->len + 1};
            if (parent != NO_PATH) {
                node.depth = g_array_index(nodes, PathNode, parent).depth + 1;
            }
            g_array_append_val(nodes, node);
        }
    }
    CallTree tree = {.count = nodes->len};
    tree.nodes = (PathNode *)g_array_free(nodes, FALSE);
    for (uint32_t path = tree.count; path-- > 0;) {
        if (tree.nodes[path].parent != NO_PATH) {
            PathNode *parent = &tree.nodes[tree.nodes[path].parent];
            parent->end = MAX(parent->end, tree.nodes[path].end);
        }
    }
    return tree;
}

void call_tree_clear(CallTree *tree) {
    g_free(tree->nodes);
}

RowRange call_tree_below(const CallTree *tree, int64_t path) {
    if (path == NO_PATH) {
        return (RowRange){0, tree->count};
    }
    return (RowRange){path, tree->nodes[path].end};
}
