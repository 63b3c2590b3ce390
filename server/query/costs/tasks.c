#include "server/query/costs/tasks.h"

#include "schema/saturating.h"
#include "server/query/read/state_cursor.h"

static bool role_sends(Role role) {
    return role == ROLE_MPI_SEND || role == ROLE_MPI_SENDRECV;
}

static bool role_receives(Role role) {
    return role == ROLE_MPI_RECEIVE || role == ROLE_MPI_SENDRECV;
}

Dealings dealings_of(const RegionRoles *roles, const Timesheet *sheet) {
    Dealings dealings = {.work_ns = sheet->outside_ns, .main_region = roles->region_count};
    int64_t most_ns = sheet->outside_ns;
    for (guint i = 0; i < sheet->entries->len; i++) {
        const TimesheetEntry *entry = &g_array_index(sheet->entries, TimesheetEntry, i);
        Role role = roles->of_region[entry->region];
        add_saturating(&dealings.sends, role_sends(role) ? entry->calls : 0);
        add_saturating(&dealings.receives, role_receives(role) ? entry->calls : 0);
        int64_t work_ns = role_use(role) == USE_WORK ? entry->ns : 0;
        add_saturating(&dealings.work_ns, work_ns);
        if (work_ns > most_ns) {
            most_ns = work_ns;
            dealings.main_region = entry->region;
        }
    }
    return dealings;
}

/* Time in which the worker may wait for another rank is no task. */
Window task_first_in(TaskReader *reader, uint32_t location, Window window) {
    Location read = location_read(reader->query, location);
    g_auto(StateCursor) cursor = state_cursor_open(reader->query, &read, window, ANY_REGION);
    bool has_task = false;
    int64_t begun_ns = 0;
    for (State state; reader->states_left > 0 && state_cursor_next(&cursor, &state);
         reader->states_left--) {
        Role role = reader->roles->of_region[state.region];
        if (has_task && role_sends(role) && state.start > begun_ns) {
            return (Window){begun_ns, state.start};
        }
        if (role_blocks_for_ranks(role) && role != ROLE_MPI_TEST) {
            has_task = role_receives(role);
            begun_ns = state.end;
        }
    }
    return (Window){0};
}
