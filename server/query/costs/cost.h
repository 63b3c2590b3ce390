/* The lines of the list of costs, and the finders that make them from a ledger. */
#pragma once

#include "server/query/costs/ledger.h"

/* A stretch of one location, cut to the window. */
typedef struct {
    Window span;
    int64_t location; /* this and `state` may be NO_ID */
    int64_t state;
} Instance;

#define NO_INSTANCE ((Instance){.location = NO_ID, .state = NO_ID})

typedef struct {
    const char *kind;
    GString *sentence;
    int64_t ns;
    bool is_loss;        /* else it is work */
    const char *pattern; /* the main kind of wait, or NULL */
    int64_t region;      /* where most of the time goes; this and the next two may be NO_ID */
    int64_t cause;
    int64_t cause_region; /* where the time is lost that the waits go back to */
    Instance worst;
    int64_t worst_wait;    /* that instance's id in `waits`, or NO_ID */
    int64_t gain_ns;       /* how much sooner the whole run would end without it, or NO_FIGURE */
    int64_t joint_gain_ns; /* the same without the slow ranks that it hides too */
    bool is_inferred;      /* no records name the partners of most of its waits */
    bool may_hide_waits;   /* so it is not known what there is to gain */
} Cost;

/* A slow worker is a cause too, but nobody waits for it. */
static inline bool cost_is_straggler(const Cost *cost) {
    return cost->cause != NO_ID && cost->pattern;
}

/* An array of Cost. */
GArray *costs_new(void);

/* Appends a loss with an empty sentence, which lasts until the next is added. */
Cost *costs_add(GArray *costs, const char *kind, int64_t ns);

/* Whether a sum over locations is more than noise. */
bool is_worth_a_line(const Ledger *ledger, int64_t ns);

/* NO_ID for the region that stands for the time outside any state. */
static inline int64_t id_of_region(const Ledger *ledger, uint32_t region) {
    return region < ledger->roles.region_count ? (int64_t)region : NO_ID;
}

/* Each appends its costs. */
void find_wait_costs(Ledger *ledger, GArray *costs);
void find_slow_workers(const Ledger *ledger, GArray *costs);
void find_region_costs(const Ledger *ledger, GArray *costs);
void find_gpu_costs(const Ledger *ledger, GArray *costs);

/* Whether streams have copies in the window that are activities, as Score-P's are, and so no work.
 */
bool gpus_hide_copies(const Ledger *ledger);
