/* The POP efficiencies of a window, from each process's useful time: its time outside MPI. */
#include "server/query/answers/answers.h"
#include "server/query/read/call_tree.h"
#include "server/query/read/region_groups.h"
#include "server/query/read/window_totals.h"

#include <math.h>

/* A process is in MPI for as long as its thread with the most MPI time is. */
typedef struct {
    int64_t index;
    int64_t location; /* that thread */
    int64_t mpi_ns;
} Process;

/* A new array that marks the paths in or below an MPI call; NULL if there are none. */
static bool *mark_mpi_paths(Query *query, const CallTree *tree) {
    g_auto(RegionGroups) categories = region_groups_read(query, true);
    guint mpi = 0;
    if (!g_ptr_array_find_with_equal_func(categories.names, "MPI", g_str_equal, &mpi)) {
        return NULL;
    }
    bool *is_in_mpi = g_new0(bool, tree->count);
    for (uint32_t path = 0; path < tree->count; path++) {
        const PathNode *node = &tree->nodes[path];
        is_in_mpi[path] = categories.of_region[node->region] == mpi ||
                          (node->parent != NO_PATH && is_in_mpi[node->parent]);
    }
    return is_in_mpi;
}

static int64_t mpi_time(const WindowTotals *totals, const bool *is_in_mpi) {
    RegionTotals sum = {0};
    for (guint i = 0; i < totals->keys->len; i++) {
        uint32_t path = g_array_index(totals->keys, uint32_t, i);
        if (is_in_mpi[path]) {
            totals_merge_checked(totals->query, &sum,
                                 &(RegionTotals){.exclusive_ns = totals->times[path].exclusive_ns});
        }
    }
    return sum.exclusive_ns;
}

/* Where some processes have ranks, those without are no part of the MPI job. */
static void read_processes(WindowTotals *totals, const LocationSet *locations,
                           const bool *is_in_mpi, GArray *processes) {
    Query *query = totals->query;
    sqlite3_stmt *row = query_start(
        query,
        "SELECT process_index, id FROM locations WHERE kind = 'thread' AND (rank IS NOT NULL OR "
        "NOT EXISTS (SELECT 1 FROM locations WHERE rank IS NOT NULL)) ORDER BY 1, 2",
        NULL, 0);
    while (query_step(query, row)) {
        Process thread = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), 0};
        if (!location_set_has(locations, thread.location) ||
            !window_totals_of_one(totals, (uint32_t)thread.location)) {
            continue;
        }
        thread.mpi_ns = mpi_time(totals, is_in_mpi);
        Process *last =
            processes->len > 0 ? &g_array_index(processes, Process, processes->len - 1) : NULL;
        if (!last || last->index != thread.index) {
            g_array_append_val(processes, thread);
        } else if (thread.mpi_ns > last->mpi_ns) {
            *last = thread;
        }
    }
}

static void write_efficiencies(Reply *reply, const GArray *processes, int64_t window_ns,
                               const char *reason) {
    static const char *const COLUMNS[] = {
        "window_ns",     "mean_useful_ns", "max_useful_ns", "load_balance",
        "communication", "parallel",       "unavailable",   NULL};
    double sum = 0;
    double most = processes->len > 0 ? 0 : NAN;
    for (guint i = 0; i < processes->len; i++) {
        double useful = (double)(window_ns - g_array_index(processes, Process, i).mpi_ns);
        sum += useful;
        most = MAX(most, useful);
    }
    double mean = sum / processes->len;
    reply_begin_record(reply, "efficiency", COLUMNS);
    reply_integer(reply, window_ns);
    reply_real(reply, mean);
    reply_real(reply, most);
    reply_real(reply, mean / most);
    reply_real(reply, most / (double)window_ns);
    reply_real(reply, mean / (double)window_ns);
    reply_text(reply, reason);
    reply_end_table(reply);
}

static void write_processes(Query *query, const GArray *processes, int64_t window_ns) {
    static const char *const COLUMNS[] = {"process",   "rank",   "location",
                                          "useful_ns", "mpi_ns", NULL};
    reply_begin_table(&query->reply, "processes", COLUMNS);
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = &g_array_index(processes, Process, i);
        query_write_row(query, "SELECT process, rank, id FROM locations WHERE id = ?1",
                        process->location, "locations");
        reply_integer(&query->reply, window_ns - process->mpi_ns);
        reply_integer(&query->reply, process->mpi_ns);
    }
    reply_end_table(&query->reply);
}

void answer_efficiency(Query *query) {
    Window window = parameter_window(query);
    Window within = window_intersect(window, (Window){0, query->duration_ns});
    int64_t window_ns = MAX(within.to - within.from, 0);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(CallTree) tree = call_tree_read(query);
    g_autofree bool *is_in_mpi = mark_mpi_paths(query, &tree);
    g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(Process));
    const char *reason = NULL;
    if (!is_in_mpi) {
        reason = "This trace records no MPI calls.";
    } else if (window_ns == 0) {
        reason = "The window lies outside the trace.";
    } else {
        g_auto(WindowTotals) totals = window_totals_new(query, BY_PATH, tree.count, window);
        read_processes(&totals, &locations, is_in_mpi, processes);
        reason = processes->len > 0 ? NULL : "No chosen location is a thread of an MPI process.";
    }
    write_efficiencies(&query->reply, processes, window_ns, reason);
    write_processes(query, processes, window_ns);
}
