/* Where the time of the chosen locations goes in a window, read in one pass over them. Each
 * instant of a thread is booked once: as a wait, or as the rest of a region. */
#pragma once

#include "schema/saturating.h"
#include "server/query/costs/tasks.h"
#include "server/query/read/run.h"

enum {
    NO_ID = -1
};

/* A location or a region, and a time that it has. */
typedef struct {
    int64_t id;
    int64_t ns;
} TimeOf;

typedef enum {
    NOT_NUMBERED,
    NUMBERED_RANGE,
    NUMBERED_STEP, /* whose own time is what a step spends outside its recorded calls */
} Numbering;

/* Exclusive times. Only `wait_ns` has the waits. */
typedef struct {
    int64_t ns;
    int64_t wait_ns;
    uint32_t locations;
    int64_t calls;
    int64_t blamed_ns; /* the waiting that goes back to it */
    TimeOf most;       /* the location with most of the region's own time */
    Numbering numbering;
    uint32_t leader; /* a numbered region's: the one whose `ns` is that of its whole family */
} RegionAccount;

/* The others that a location, or a process, keeps waiting. */
typedef struct {
    uint32_t count;
    uint32_t last;
} Waiters;

typedef struct {
    uint32_t first_of_process; /* its process's first location */
    bool is_thread;            /* that has states */
    bool is_stream;            /* likewise */
    uint32_t first_of_gpu;     /* a stream's: the first of its GPU */
    Waiters of_location;
    Waiters of_process; /* set at that first location, and without the process's own threads */
    Dealings dealings;  /* zeros unless it is a chosen thread */
    Timesheet *sheet;   /* without its waits; NULL unless it was read and there was room for it */
} LocationAccount;

typedef struct {
    Query *query;
    const LocationSet *chosen;
    Window window;     /* within the trace */
    bool is_whole_run; /* the window and the choice cover it, so the replays apply */
    RegionRoles roles;
    OwnTimes times; /* of any one location */
    uint64_t kept_entries;

    GArray *loads;    /* ThreadLoad: of the threads whose time is booked */
    uint32_t workers; /* those, but for helpers, and the GPUs */
    bool has_streams; /* the trace, whatever is chosen */
    uint32_t pollers; /* the threads with loops of polls that no waits explain */
    WaitTotals waits;
    int64_t blamed_ns;                 /* their sum */
    bool is_inferred[WAIT_KIND_COUNT]; /* no records name the partners of most such calls */
    LocationAccount *locations;
    RegionAccount *regions;
    GArray *devices; /* Device: the chosen GPUs that run kernels */
} Ledger;

Ledger *ledger_read(Query *query, const LocationSet *chosen, Window window);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

static inline int64_t ledger_window_ns(const Ledger *ledger) {
    return MAX(ledger->window.to - ledger->window.from, 0);
}

static inline double ledger_available_ns(const Ledger *ledger) {
    return (double)ledger_window_ns(ledger) * ledger->workers;
}

/* The region that stands for this one. The region count stands for the time outside any state. */
static inline uint32_t ledger_leader_of(const Ledger *ledger, uint32_t region) {
    bool is_numbered =
        region < ledger->roles.region_count && ledger->regions[region].numbering != NOT_NUMBERED;
    return is_numbered ? ledger->regions[region].leader : region;
}

static inline void keep_most(TimeOf *most, TimeOf other) {
    if (other.ns > most->ns) {
        *most = other;
    }
}
