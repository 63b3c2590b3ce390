/* Where the time of the chosen locations goes in a window, read in one pass over them. Each
 * instant of a thread is booked once: as a wait, as the rest of a region, or as idle. */
#pragma once

#include "schema/saturating.h"
#include "schema/waits.h"
#include "server/query/costs/region_uses.h"
#include "server/query/read/call_tree.h"
#include "server/query/read/window_totals.h"

enum {
    NO_ID = -1
};

/* A time, and the location or region that has it. */
typedef struct {
    int64_t id;
    int64_t ns;
} Holder;

/* Exclusive times. Only `wait_ns` and `main_threads_ns` include waits. */
typedef struct {
    int64_t ns;
    int64_t wait_ns;
    int64_t main_threads_ns;
    uint32_t locations;
    Holder most;
    Holder least;
    int64_t second_least_ns;
} RegionAccount;

typedef struct {
    int64_t ns;
    uint32_t count; /* of the threads or GPUs that are ever idle */
    Holder most;
} IdleAccount;

/* A location's part in the waits. */
typedef struct {
    int64_t caused_ns;
    uint32_t waiters; /* that it keeps waiting */
    uint32_t last_waiter;
    bool waits;
    bool is_main_thread; /* the first of its process, and chosen */
} Party;

typedef struct {
    Query *query;
    Window window; /* within the trace */
    CallTree tree;
    RegionUses uses;
    WindowTotals totals; /* of any one location */

    uint32_t workers; /* the threads and GPUs whose time is booked */
    uint32_t main_threads;
    WaitTotals waits;
    Party *parties;         /* by location */
    RegionAccount *regions; /* by region */
    IdleAccount idle_threads;
    IdleAccount idle_gpus;
} Ledger;

Ledger ledger_read(Query *query, const LocationSet *locations, Window window);
void ledger_clear(Ledger *ledger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ledger, ledger_clear)

static inline int64_t ledger_window_ns(const Ledger *ledger) {
    return MAX(ledger->window.to - ledger->window.from, 0);
}

static inline double ledger_available_ns(const Ledger *ledger) {
    return (double)ledger_window_ns(ledger) * ledger->workers;
}

static inline void keep_most(Holder *most, Holder other) {
    if (other.ns > most->ns) {
        *most = other;
    }
}
