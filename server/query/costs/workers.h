/* Counts the threads among which a loss is shared. Helpers are left out, since a run would else
 * seem to lose less for each idle thread that a library starts. */
#pragma once

#include "server/query/costs/timesheet.h"

typedef struct {
    uint32_t process;    /* any number that its threads share */
    int64_t busy_ns;     /* in which it works or waits, as far as the trace shows */
    bool is_handed_work; /* it takes turns with another thread, as autograd's does */
} ThreadLoad;

/* The sheet must still have its waits. */
ThreadLoad thread_load_of(const RegionRoles *roles, const Timesheet *sheet, uint32_t process);

/* `loads` has the ThreadLoads of each process in a row. */
uint32_t count_working_threads(const GArray *loads, int64_t window_ns);
