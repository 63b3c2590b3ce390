/* Callers, callees and longest calls of random windows. The first two are checked against the call
 * tree, which query_path_counts_test.c checks against brute force. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"

enum {
    VIEWS = 6,
    ALL_PATHS = 100000,
    NONE = -1, /* the parent, and the caller, at the top of the tree */
};

static const char *const FIGURES[] = {"calls", "inclusive_ns", "exclusive_ns"};

typedef struct {
    int64_t parent;
    int64_t caller;
    int64_t callee;
} Edge;

static int64_t id_or_none(const json_t *row, const char *key) {
    return json_is_null(json_object_get(row, key)) ? NONE : integer_of(row, key);
}

/* By the id of the callee's path. */
static Edge *edges_of(const json_t *paths) {
    Edge *edges = g_new0(Edge, ALL_PATHS);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const json_t *path = json_array_get(paths, i);
        int64_t parent = id_or_none(path, "parent");
        edges[integer_of(path, "id")] = (Edge){parent, parent == NONE ? NONE : edges[parent].callee,
                                               integer_of(path, "region")};
    }
    return edges;
}

static bool is_within_its_like(const Edge *edges, Edge edge) {
    for (int64_t above = edge.parent; above != NONE; above = edges[above].parent) {
        if (edges[above].caller == edge.caller && edges[above].callee == edge.callee) {
            return true;
        }
    }
    return false;
}

static void check_side(const json_t *listed, const json_t *paths, int64_t region, bool is_callers,
                       uint32_t region_count) {
    g_autofree Edge *edges = edges_of(paths);
    for (size_t figure = 0; figure < G_N_ELEMENTS(FIGURES); figure++) {
        bool is_inclusive = g_str_equal(FIGURES[figure], "inclusive_ns");
        g_autofree int64_t *sums = g_new0(int64_t, region_count + 1); /* from NONE on */
        for (size_t i = 0; i < json_array_size(paths); i++) {
            const json_t *path = json_array_get(paths, i);
            Edge edge = edges[integer_of(path, "id")];
            if ((is_callers ? edge.callee : edge.caller) == region &&
                !(is_inclusive && is_within_its_like(edges, edge))) {
                sums[(is_callers ? edge.caller : edge.callee) - NONE] +=
                    integer_of(path, FIGURES[figure]);
            }
        }
        for (size_t i = 0; i < json_array_size(listed); i++) {
            const json_t *row = json_array_get(listed, i);
            sums[id_or_none(row, "id") - NONE] -= integer_of(row, FIGURES[figure]);
        }
        for (uint32_t neighbour = 0; neighbour <= region_count; neighbour++) {
            g_assert_cmpint(sums[neighbour], ==, 0);
        }
    }
}

static void check_longest(const RandomTrace *trace, int64_t path, Span window,
                          const char *locations) {
    json_auto_t *reply =
        ask(trace->path, "profile/longest?call_path=%" PRId64 "&locations=%s&" WINDOW, path,
            locations, window.from, window.to);
    const json_t *states = array_of(reply, "states");
    g_autofree char *chosen =
        json_array_size(states) == 0
            ? g_strdup(locations)
            : g_strdup_printf("%" PRId64, integer_of(json_array_get(states, 0), "location"));
    json_auto_t *expected = plain_select(
        trace->db,
        "SELECT id, start_ns, duration_ns FROM states WHERE call_path = %" PRId64 " AND " OVERLAPS
        " AND location IN (%s) AND location IN (%s) ORDER BY duration_ns DESC, id LIMIT 1",
        path, window.to, window.from, window.from, locations, chosen);
    assert_rows(states, expected);
}

static void test_equals_call_tree(RandomTrace *trace) {
    for (int view = 0; view < VIEWS; view++) {
        Span window = random_window(trace);
        g_autofree char *locations = random_locations(trace);
        json_auto_t *tree = ask(trace->path, "profile?by=path&limit=%d&locations=%s&" WINDOW,
                                ALL_PATHS, locations, window.from, window.to);
        const json_t *paths = array_of(tree, "paths");
        if (json_array_size(paths) == 0) {
            check_longest(trace, 0, window, locations);
            continue;
        }
        const json_t *path =
            json_array_get(paths, random_below(trace->random, (int64_t)json_array_size(paths)));
        json_auto_t *reply = ask(trace->path, "callers?region=%s&locations=%s&" WINDOW,
                                 json_string_value(json_object_get(path, "name")), locations,
                                 window.from, window.to);
        int64_t region = integer_of(path, "region");
        check_side(array_of(reply, "callers"), paths, region, true, trace->regions);
        check_side(array_of(reply, "callees"), paths, region, false, trace->regions);
        check_longest(trace, integer_of(path, "id"), window, locations);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    random_trace_add_tests("/calls/equal-call-tree", test_equals_call_tree);
    return g_test_run();
}
