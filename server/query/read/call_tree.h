/* The table `call_paths` in memory. Its ids are in depth-first order. */
#pragma once

#include "server/query/context.h"

enum {
    NO_PATH = -1
};

typedef struct {
    int32_t parent; /* NO_PATH at the top; else a lower id */
    uint32_t region;
    uint32_t depth;
    uint32_t end; /* the id after the last path below it */
} PathNode;

typedef struct {
    PathNode *nodes;
    uint32_t count;
} CallTree;

CallTree call_tree_read(Query *query);
void call_tree_clear(CallTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallTree, call_tree_clear)

/* The ids of a path and of all below it; with NO_PATH, of the whole tree. */
RowRange call_tree_below(const CallTree *tree, int64_t path);
