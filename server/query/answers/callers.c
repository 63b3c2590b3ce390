/* A region's callers and callees, summed over all its call paths. */
#include "server/query/answers/answers.h"
#include "server/query/read/call_tree.h"
#include "server/query/read/window_totals.h"

/* The calls between the region and its neighbours on one side. */
typedef struct {
    RegionTotals *times;     /* by region; one more stands for the top of the tree */
    uint32_t *counted_until; /* the same: the end of the last subtree that gave inclusive time */
    GArray *regions;         /* uint32_t: those that occur */
} Side;

static Side side_new(const Query *query) {
    return (Side){g_new0(RegionTotals, query->region_count + 1),
                  g_new0(uint32_t, query->region_count + 1),
                  g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

static void side_clear(Side *side) {
    g_free(side->times);
    g_free(side->counted_until);
    g_array_unref(side->regions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

/* Paths come in order. A call within the same kind of call adds no inclusive time. */
static void side_add(Side *side, uint32_t neighbour, const WindowTotals *totals, RowRange subtree) {
    RegionTotals times = totals->times[subtree.first];
    if (subtree.first < side->counted_until[neighbour]) {
        times.inclusive_ns = 0;
    } else {
        side->counted_until[neighbour] = (uint32_t)subtree.end;
    }
    if (!totals_are_present(&side->times[neighbour]) && totals_are_present(&times)) {
        g_array_append_val(side->regions, neighbour);
    }
    totals_merge_checked(totals->query, &side->times[neighbour], &times);
}

static void side_write(Query *query, const Side *side, const char *name) {
    static const char *const COLUMNS[] = {"id",           "name",         "calls",
                                          "inclusive_ns", "exclusive_ns", NULL};
    Reply *reply = &query->reply;
    totals_sort_keys(side->regions, side->times);
    reply_begin_table(reply, name, COLUMNS);
    for (guint i = 0; i < side->regions->len; i++) {
        uint32_t region = g_array_index(side->regions, uint32_t, i);
        if (region == query->region_count) {
            reply_null(reply);
            reply_null(reply);
        } else {
            query_write_row(query, "SELECT id, name FROM regions WHERE id = ?1", region, "regions");
        }
        reply_integer(reply, side->times[region].calls);
        reply_integer(reply, side->times[region].inclusive_ns);
        reply_integer(reply, side->times[region].exclusive_ns);
    }
    reply_end_table(reply);
}

void answer_callers(Query *query) {
    parameter_require(query, "region", "the name of one of /regions");
    int64_t region = parameter_region(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(CallTree) tree = call_tree_read(query);
    g_auto(WindowTotals) totals =
        window_totals_new(query, BY_PATH, tree.count, parameter_window(query));
    window_totals_add_all(&totals, &locations);

    g_auto(Side) callers = side_new(query);
    g_auto(Side) callees = side_new(query);
    for (uint32_t path = 0; path < tree.count; path++) {
        const PathNode *node = &tree.nodes[path];
        uint32_t caller =
            node->parent == NO_PATH ? query->region_count : tree.nodes[node->parent].region;
        if (node->region == region) {
            side_add(&callers, caller, &totals, call_tree_below(&tree, path));
        }
        if (caller == region) {
            side_add(&callees, node->region, &totals, call_tree_below(&tree, path));
        }
    }
    side_write(query, &callers, "callers");
    side_write(query, &callees, "callees");
}
