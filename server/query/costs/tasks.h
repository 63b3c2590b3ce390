/* The tasks of a worker to which a master hands out work. A task is the time from a blocking
 * receive to the next blocking send, so it is known even where only MPI calls are recorded. */
#pragma once

#include "server/query/costs/timesheet.h"

/* What a thread's sheet tells of its part in such a program. */
typedef struct {
    int64_t sends; /* calls that block */
    int64_t receives;
    int64_t work_ns;
    uint32_t main_region; /* with most of that; the region count for time outside any state */
} Dealings;

Dealings dealings_of(const RegionRoles *roles, const Timesheet *sheet);

typedef struct {
    Query *query;
    const RegionRoles *roles;
    int64_t states_left; /* that may be read, after which no more tasks are found */
} TaskReader;

/* The first task that lies wholly in the window. It is empty if there is none. */
Window task_first_in(TaskReader *reader, uint32_t location, Window window);
