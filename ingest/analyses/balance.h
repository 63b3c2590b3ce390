/* Shares one wait among its causes. Since they last met, the partner spent more time than the
 * waiter on some things, and the wait goes to those in proportion. Time that the partner spent
 * waiting itself goes on to the causes of those waits.
 *
 * Order of calls: add both sides' time to `spent`, then balance_settle. */
#pragma once

#include "ingest/analyses/path_facts.h"
#include "ingest/analyses/spending.h"
#include "ingest/base/vector.h"
#include "schema/waits.h"

enum {
    SIDE_PARTNER,
    SIDE_WAITER
};

/* A possible cause, and how much of the wait it explains. */
typedef struct {
    uint32_t location;
    uint32_t path;
    int account;
    bool is_alone; /* in a region that the waiter never entered */
    double ns;
} Suspect;

/* Of the paths that are compared as one. */
typedef struct {
    int64_t net_ns; /* the partner's time less the waiter's */
    int64_t waiter_ns;
    int64_t excess_ns; /* of those paths in which the partner spent more */
} GroupSums;

/* What a path is compared with. */
typedef struct {
    uint32_t group;
    uint8_t account;
    bool is_shared; /* its group has other paths */
} PathGroup;

typedef struct {
    Spending spent;
    PathGroup *group_of; /* by index_of_path */
    GroupSums *groups;   /* this and the rest are scratch */
    uint32_t *shared;    /* the groups of those that are in use */
    uint32_t *exceeding; /* the indexes of the paths in which the partner spent more */
    uint32_t *leaders;   /* by location: the index of its largest suspect, if that one names it */
    VECTOR(Suspect) suspects;
} Balance;

Balance balance_new(const Recording *recording, const PathFacts *paths);
void balance_clear(Balance *balance);

/* Takes all but work out of `spent`. */
void balance_keep_only_work(Balance *balance);

/* Empties `spent`. */
void balance_settle(Balance *balance, uint32_t partner, int64_t wait_ns, WaitCauses *causes);
