/* Decides whom to name. That waits go back to a location is not enough: of equal workers one is
 * always the last. A straggler also spends more time than its peers where it causes them, the run
 * would gain without that, and it causes far more waiting than the rest do. */
#pragma once

#include "server/query/costs/excess.h"
#include "server/query/costs/slow_group.h"

typedef struct {
    uint32_t location; /* of a process, the thread that causes most */
    bool is_process;   /* all of its threads are slow alike */
    int64_t blamed_ns; /* the waiting that goes back to its work */
    Excess excess;
    bool is_slow_at_times; /* and fast at others; its excess is then that of the slow times */
    int64_t gain_ns;  /* NO_FIGURE where only its group's is known, and for a part of the run */
    bool gains_alone; /* notably; else it is named for the gain of its group */
    const SlowGroup *stands_for; /* a group that is too large for a line each, or NULL */
} Straggler;

typedef struct {
    size_t count;
    Straggler items[MAX_STRAGGLERS]; /* the one that causes most is first */
} Stragglers;

/* Empties the group unless it causes most of the waiting, and the run would gain from it. */
Stragglers stragglers_find(Ledger *ledger, SlowGroup *group);

bool straggler_includes(const Ledger *ledger, const Straggler *straggler, uint32_t location);
