#include "server/query/read/own_times.h"

#include "schema/saturating.h"

typedef struct {
    uint32_t path;
    int64_t ns;
} Polled;

static bool trace_has_handoffs(Query *query) {
    sqlite3_stmt *row = query_start(query, "SELECT 1 FROM handoffs LIMIT 1", NULL, 0);
    return query_step(query, row);
}

OwnTimes own_times_new(Query *query, const RegionRoles *roles, Window window) {
    return (OwnTimes){
        .roles = roles,
        .has_handoffs = trace_has_handoffs(query),
        .totals = window_totals_new(query, BY_REGION, query->region_count, window),
        .waited_ns = g_new0(int64_t, (size_t)roles->region_count + 1),
        .waited_in = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .polled = g_array_new(FALSE, FALSE, sizeof(Polled)),
    };
}

void own_times_clear(OwnTimes *times) {
    window_totals_clear(&times->totals);
    g_free(times->waited_ns);
    g_array_unref(times->waited_in);
    g_array_unref(times->polled);
}

static void add_waited(OwnTimes *times, uint32_t region, int64_t ns) {
    if (times->waited_ns[region] == 0) {
        g_array_append_val(times->waited_in, region);
    }
    add_saturating(&times->waited_ns[region], ns);
}

static void take_off(void *context, const WaitTotal *total) {
    OwnTimes *times = context;
    if (!region_roles_check(times->roles, times->totals.query, total->class)) {
        return;
    }
    if (path_is_poll(times->roles, total->class.call_path)) {
        g_array_append_val(times->polled, ((Polled){total->class.call_path, total->wait_ns}));
    } else {
        add_waited(times, region_of_path(times->roles, total->class.call_path), total->wait_ns);
    }
}

/* Returns what is left of `ns`. */
static int64_t take_off_poll(OwnTimes *times, uint32_t path, int64_t ns) {
    uint32_t region = region_of_path(times->roles, path);
    int64_t taken_ns = MIN(ns, own_time_in(times, region));
    add_waited(times, region, taken_ns);
    return ns - taken_ns;
}

/* A wait names only its loop's last poll, but any that has the same caller may be in the loop.
 * Returns the time between the polls. */
static int64_t take_off_polls(OwnTimes *times, Polled polled) {
    const CallTree *tree = &times->roles->tree;
    int32_t caller = tree->nodes[polled.path].parent;
    uint32_t first = caller == NO_PATH ? 0 : (uint32_t)caller + 1;
    uint32_t end = caller == NO_PATH ? tree->count : tree->nodes[caller].end;
    int64_t ns = take_off_poll(times, polled.path, polled.ns);
    for (uint32_t path = first; path < end && ns > 0; path = tree->nodes[path].end) {
        ns = path_is_poll(times->roles, path) ? take_off_poll(times, path, ns) : ns;
    }
    return ns;
}

/* A wait in a loop of polls also covers the gaps between them, which are their caller's time. */
static void take_off_polled(OwnTimes *times) {
    times->polled_outside_ns = 0;
    for (guint i = 0; i < times->polled->len; i++) {
        Polled polled = g_array_index(times->polled, Polled, i);
        int32_t parent = times->roles->tree.nodes[polled.path].parent;
        uint32_t caller = parent == NO_PATH ? WAIT_NO_PATH : (uint32_t)parent;
        int64_t between_ns = take_off_polls(times, polled);
        add_waited(times, region_of_path(times->roles, caller), between_ns);
        add_saturating(&times->polled_outside_ns, parent == NO_PATH ? between_ns : 0);
    }
    g_array_set_size(times->polled, 0);
}

static void add_waits(void *context, const WaitTotal *total) {
    OwnTimes *times = context;
    take_off(times, total);
    if (times->sink && !times->totals.query->error) {
        times->sink(times->context, total);
    }
}

void own_times_read(OwnTimes *times, uint32_t location) {
    Query *query = times->totals.query;
    for (guint i = 0; i < times->waited_in->len; i++) {
        times->waited_ns[g_array_index(times->waited_in, uint32_t, i)] = 0;
    }
    g_array_set_size(times->waited_in, 0);
    Window within = window_intersect(times->totals.window, (Window){0, query->duration_ns});
    waits_read(query, location, within, add_waits, times);
    if (times->has_handoffs) {
        handoffs_read(query, location, within, take_off, times);
    }
    window_totals_of_one(&times->totals, location);
    take_off_polled(times);
    int64_t taken_ns = times->waited_ns[times->roles->region_count];
    for (guint i = 0; i < times->totals.keys->len; i++) {
        uint32_t region = g_array_index(times->totals.keys, uint32_t, i);
        add_saturating(&taken_ns, times->totals.times[region].exclusive_ns);
    }
    times->outside_ns = MAX(MAX(within.to - within.from, 0) - taken_ns, 0);
}
