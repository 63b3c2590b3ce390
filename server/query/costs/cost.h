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
    int64_t cause_region; /* what the cause does meanwhile */
    Instance worst;
} Cost;

/* An array of Cost. */
GArray *costs_new(void);

/* Appends a loss with an empty sentence, which lasts until the next is added. */
Cost *costs_add(GArray *costs, const char *kind, int64_t ns);

/* Whether a sum over locations is more than noise. */
bool is_worth_a_line(const Ledger *ledger, int64_t ns);

/* Whether a delay of one location is long enough to blame another for. */
bool is_worth_blame(const Ledger *ledger, int64_t ns);

/* Each appends its costs. */
void find_wait_costs(Ledger *ledger, GArray *costs);
void find_region_costs(const Ledger *ledger, GArray *costs);
void find_idle_costs(const Ledger *ledger, GArray *costs);
