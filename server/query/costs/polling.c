#include "server/query/costs/polling.h"

#include "schema/saturating.h"

/* With so many polls for each other MPI call, most of them must have found nothing. */
enum {
    POLLS_PER_CALL = 8
};

Polling polling_of(const RegionRoles *roles, const Timesheet *sheet) {
    Polling polling = {0};
    int64_t wait_ns = 0;
    int64_t other_calls = 0;
    for (guint i = 0; i < sheet->entries->len; i++) {
        const TimesheetEntry *entry = &g_array_index(sheet->entries, TimesheetEntry, i);
        Role role = roles->of_region[entry->region];
        if (role == ROLE_MPI_TEST) {
            add_saturating(&polling.ns, entry->ns);
            add_saturating(&polling.count, entry->calls);
            add_saturating(&wait_ns, entry->wait_ns);
        } else if (role_is_mpi(role)) {
            add_saturating(&other_calls, entry->calls);
        }
    }
    bool is_open = polling.count / POLLS_PER_CALL > other_calls && polling.ns > wait_ns;
    return (Polling){polling.ns, is_open ? polling.count : 0};
}
