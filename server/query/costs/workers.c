#include "server/query/costs/workers.h"

#include "schema/saturating.h"
#include "server/query/costs/polling.h"

#include <math.h>

/* A helper is busy for less than one in so many parts of the time of its process's busiest thread.
 */
enum {
    PARTS_OF_A_HELPER = 10
};

/* A thread that makes such calls runs the program, and is taken to work between them. */
static bool shows_program(Role role) {
    return (role_is_mpi(role) && role != ROLE_MPI_TEST) || role_is_of_threads(role) ||
           role == ROLE_GPU_LAUNCH;
}

/* Without the handoffs. The region count stands for the time outside any state. */
static int64_t waits_in(const RegionRoles *roles, const Timesheet *sheet, uint32_t region) {
    int64_t ns = 0;
    for (guint i = 0; i < sheet->waits->len; i++) {
        const WaitTotal *total = &g_array_index(sheet->waits, WaitTotal, i);
        bool is_in_it = region_of_path(roles, total->class.call_path) == region;
        add_saturating(&ns, is_in_it ? total->wait_ns : 0);
    }
    return ns;
}

ThreadLoad thread_load_of(const RegionRoles *roles, const Timesheet *sheet, uint32_t process) {
    int64_t waited_ns = waits_in(roles, sheet, roles->region_count);
    add_saturating(&waited_ns, sheet->polled_outside_ns);
    ThreadLoad load = {process, waited_ns, sheet->held_outside_ns > waited_ns};
    int64_t in_body_ns = 0;
    bool runs_program = false;
    bool only_polls = polling_of(roles, sheet).count > 0;
    for (guint i = 0; i < sheet->entries->len; i++) {
        const TimesheetEntry *entry = &g_array_index(sheet->entries, TimesheetEntry, i);
        Role role = roles->of_region[entry->region];
        bool is_body = role == ROLE_THREAD_BODY;
        add_saturating(is_body ? &in_body_ns : &load.busy_ns, role == ROLE_IDLE ? 0 : entry->ns);
        /* A thread that only starts others has handed all its work to them. */
        add_saturating(&load.busy_ns, role == ROLE_THREAD_JOIN
                                          ? waits_in(roles, sheet, entry->region)
                                          : entry->wait_ns);
        runs_program |= shows_program(role);
        only_polls &= is_body || role == ROLE_MPI_TEST;
    }
    add_saturating(&load.busy_ns, only_polls ? 0 : in_body_ns);
    add_saturating(&load.busy_ns, runs_program ? sheet->outside_ns : 0);
    return load;
}

/* Adds the helpers' busy time to `helped_ns`. */
static uint32_t count_in_process(const ThreadLoad *first, const ThreadLoad *end,
                                 double *helped_ns) {
    const ThreadLoad *busiest = first;
    for (const ThreadLoad *load = first; load < end; load++) {
        busiest = load->busy_ns > busiest->busy_ns ? load : busiest;
    }
    uint32_t count = 0;
    for (const ThreadLoad *load = first; load < end; load++) {
        if (load != busiest && load->is_handed_work) {
            continue;
        }
        bool is_helper = load->busy_ns < busiest->busy_ns / PARTS_OF_A_HELPER;
        *helped_ns += is_helper ? (double)load->busy_ns : 0;
        count += !is_helper;
    }
    return count;
}

/* Many threads that are each seldom busy count for as many as their time would fill. */
uint32_t count_working_threads(const GArray *loads, int64_t window_ns) {
    const ThreadLoad *all = (const ThreadLoad *)loads->data;
    uint32_t count = 0;
    double helped_ns = 0;
    for (guint first = 0, end = 0; first < loads->len; first = end) {
        while (end < loads->len && all[end].process == all[first].process) {
            end++;
        }
        count += count_in_process(all + first, all + end, &helped_ns);
    }
    return count + (uint32_t)lround(MIN(helped_ns / (double)window_ns, loads->len - count));
}
