#include "server/query/read/useful_times.h"

#include "schema/saturating.h"
#include "server/query/read/run.h"
#include "server/query/read/wait_reader.h"
#include "server/query/read/window_totals.h"

typedef struct {
    ProcessTime own;
    int64_t useful_ns;
    bool is_in_team;
    bool is_first; /* of its process */
} Thread;

typedef struct {
    const RegionRoles *roles;
    Window window; /* within the trace */
    WindowTotals by_path;
    WindowTotals of_whole_trace; /* by region */
    int64_t process;             /* of the last thread that was met */
    int64_t team_process;        /* the last in which a master was found */
    bool is_worker;              /* this and the rest are of the thread that is being read */
    int64_t lost_ns;
    bool is_in_team;
    int64_t polled_ns; /* its waits in loops of polls */
} Reading;

/* A worker outside all calls does no work, even once it has been woken for the next region. */
static bool is_lost(const Reading *reading, uint32_t path) {
    const RegionRoles *roles = reading->roles;
    if (path == WAIT_NO_PATH || roles->of_region[region_of_path(roles, path)] == ROLE_THREAD_BODY) {
        return reading->is_worker || (path == WAIT_NO_PATH && roles->has_bodies);
    }
    return path_is_parallel_overhead(roles, path);
}

/* Other waits are lost with their calls already. */
static void add_waits(void *context, const WaitTotal *total) {
    Reading *reading = context;
    if (!region_roles_check(reading->roles, reading->by_path.query, total->class)) {
        return;
    }
    if (path_is_poll(reading->roles, total->class.call_path)) {
        add_saturating(&reading->polled_ns, total->wait_ns);
    } else if (reading->is_in_team && !is_lost(reading, total->class.call_path)) {
        add_saturating(&reading->lost_ns, total->wait_ns);
    }
}

/* A sampled worker has no parallel region on its stack, only its waits between those. */
static bool shows_team(Role role) {
    return role == ROLE_OMP_PARALLEL || role == ROLE_OMP_SYNC;
}

/* It is one even in a window in which it has nothing to do. */
static bool is_in_team(Reading *reading, uint32_t location) {
    WindowTotals *totals = &reading->of_whole_trace;
    if (!reading->roles->has_openmp || !window_totals_of_one(totals, location)) {
        return false;
    }
    for (guint i = 0; i < totals->keys->len; i++) {
        if (shows_team(reading->roles->of_region[g_array_index(totals->keys, uint32_t, i)])) {
            return true;
        }
    }
    return false;
}

/* Call for each thread in order: a process's first in a team is its master. */
static Thread meet_thread(Reading *reading, int64_t process, uint32_t location) {
    Thread thread = {{process, location, 0},
                     .is_in_team = is_in_team(reading, location),
                     .is_first = process != reading->process};
    reading->process = process;
    reading->is_worker = thread.is_in_team && reading->team_process == process;
    reading->team_process = thread.is_in_team ? process : reading->team_process;
    return thread;
}

static Thread read_thread(Reading *reading, Thread thread) {
    uint32_t location = (uint32_t)thread.own.location;
    WindowTotals *totals = &reading->by_path;
    window_totals_of_one(totals, location);
    reading->lost_ns = reading->polled_ns = 0;
    reading->is_in_team = thread.is_in_team;
    int64_t window_ns = reading->window.to - reading->window.from;
    int64_t in_calls_ns = 0;
    int64_t in_polls_ns = 0;
    for (guint i = 0; i < totals->keys->len; i++) {
        uint32_t path = g_array_index(totals->keys, uint32_t, i);
        int64_t ns = totals->times[path].exclusive_ns;
        add_saturating(&thread.own.mpi_ns, reading->roles->is_in_mpi[path] ? ns : 0);
        add_saturating(&reading->lost_ns, is_lost(reading, path) ? ns : 0);
        add_saturating(&in_calls_ns, ns);
        add_saturating(&in_polls_ns, path_is_poll(reading->roles, path) ? ns : 0);
    }
    if (is_lost(reading, WAIT_NO_PATH)) {
        int64_t outside_ns = MAX(window_ns - in_calls_ns, 0);
        add_saturating(&reading->lost_ns, outside_ns);
        /* A rank's body lies between its MPI_Init and its MPI_Finalize. */
        add_saturating(&thread.own.mpi_ns,
                       thread.is_first && reading->roles->has_mpi ? outside_ns : 0);
    }
    if (thread.is_in_team || in_polls_ns > 0) { /* only these wait outside such calls */
        waits_read(totals->query, location, reading->window, add_waits, reading);
    }
    int64_t between_polls_ns = MAX(reading->polled_ns - in_polls_ns, 0);
    add_saturating(&thread.own.mpi_ns, between_polls_ns);
    add_saturating(&reading->lost_ns, between_polls_ns);
    thread.useful_ns = MAX(window_ns - reading->lost_ns, 0);
    return thread;
}

static void end_process(UsefulTimes *times, const Thread *leader) {
    if (leader->own.location >= 0) {
        g_array_append_val(times->processes, leader->own);
    }
    if (leader->own.location >= 0 && !leader->is_in_team) {
        g_array_append_val(times->threads, leader->useful_ns);
    }
}

/* Where some processes have ranks, those without are no part of the MPI job. */
static void read_threads(Reading *reading, const LocationSet *chosen, UsefulTimes *times) {
    Query *query = reading->by_path.query;
    sqlite3_stmt *row = query_start(
        query,
        "SELECT process_index, id FROM locations WHERE kind = 'thread' AND states > 0 AND (rank IS "
        "NOT NULL OR NOT EXISTS (SELECT 1 FROM locations WHERE rank IS NOT NULL)) ORDER BY 1, 2",
        NULL, 0);
    Thread leader = {.own = {-1, -1, 0}};
    while (query_step(query, row)) {
        int64_t location = sqlite3_column_int64(row, 1);
        Thread thread = meet_thread(reading, sqlite3_column_int64(row, 0), (uint32_t)location);
        if (!location_set_has(chosen, location) || location_is_cut_off(query, (uint32_t)location)) {
            times->has_all = false;
            continue;
        }
        thread = read_thread(reading, thread);
        if (thread.is_in_team) {
            g_array_append_val(times->threads, thread.useful_ns);
        }
        if (thread.own.index != leader.own.index) {
            end_process(times, &leader);
            leader = thread;
        } else if (thread.own.mpi_ns > leader.own.mpi_ns) {
            leader = thread;
        }
    }
    end_process(times, &leader);
}

UsefulTimes useful_times_read(Query *query, const RegionRoles *roles, const LocationSet *chosen,
                              Window window) {
    UsefulTimes times = {g_array_new(FALSE, FALSE, sizeof(ProcessTime)),
                         g_array_new(FALSE, FALSE, sizeof(int64_t)), true};
    Reading reading = {
        .roles = roles,
        .process = -1,
        .team_process = -1,
        .window = window_intersect(window, (Window){0, query->duration_ns}),
        .by_path = window_totals_new(query, BY_PATH, roles->tree.count, window),
        .of_whole_trace = window_totals_new(query, BY_REGION, query->region_count,
                                            (Window){0, query->duration_ns + 1}),
    };
    if ((roles->has_mpi || roles->has_openmp) && !window_is_empty(reading.window)) {
        read_threads(&reading, chosen, &times);
    }
    window_totals_clear(&reading.by_path);
    window_totals_clear(&reading.of_whole_trace);
    return times;
}

void useful_times_clear(UsefulTimes *times) {
    g_array_unref(times->processes);
    g_array_unref(times->threads);
}
