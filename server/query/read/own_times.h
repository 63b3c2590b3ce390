/* A location's own time in a window, by region: its exclusive time less its waits and handoffs. */
#pragma once

#include "server/query/read/region_roles.h"
#include "server/query/read/wait_reader.h"
#include "server/query/read/window_totals.h"

typedef struct {
    const RegionRoles *roles;
    bool has_handoffs; /* on any location */
    WindowTotals totals;
    int64_t *waited_ns;        /* by region, with one more for the waits outside any state */
    GArray *waited_in;         /* uint32_t: the regions that have some */
    GArray *polled;            /* the waits in loops of polls, until the totals are read */
    int64_t outside_ns;        /* in no state and no wait */
    int64_t polled_outside_ns; /* waited between polls that are in no state */
    WaitSink sink;             /* may be set, to see each total of waits too */
    void *context;
} OwnTimes;

OwnTimes own_times_new(Query *query, const RegionRoles *roles, Window window);
void own_times_clear(OwnTimes *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OwnTimes, own_times_clear)

/* Replaces the times by those of one location. Its regions are the keys of `totals`. */
void own_times_read(OwnTimes *times, uint32_t location);

/* The region count stands for the time outside any state. */
static inline int64_t own_time_in(const OwnTimes *times, uint32_t region) {
    if (region == times->roles->region_count) {
        return times->outside_ns;
    }
    return MAX(times->totals.times[region].exclusive_ns - times->waited_ns[region], 0);
}
