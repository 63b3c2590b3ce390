/* One location's own times and waits in a window, as plain values that outlast their reader. */
#pragma once

#include "server/query/read/own_times.h"

typedef struct {
    uint32_t region;
    int64_t ns; /* its own */
    int64_t calls;
    int64_t wait_ns;
} TimesheetEntry;

typedef struct {
    uint32_t location;
    GArray *entries; /* TimesheetEntry: the regions that it runs */
    int64_t outside_ns;
    int64_t held_outside_ns;   /* its waits and handoffs in no state */
    int64_t polled_outside_ns; /* the part of that between polls, whose waits name a poll */
    GArray *waits; /* WaitTotal, of which several may have one class; the holder may clear it */
} Timesheet;

Timesheet *timesheet_read(OwnTimes *times, uint32_t location);
void timesheet_free(Timesheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timesheet, timesheet_free)

/* `take` gets the sheets of these uint32_t locations in order, and owns them. They are read on
 * several cores. */
typedef void (*TimesheetTaker)(void *context, Timesheet *sheet);
void timesheets_read(Query *query, const RegionRoles *roles, Window window, const GArray *locations,
                     TimesheetTaker take, void *context);
