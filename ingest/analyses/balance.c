#include "ingest/analyses/balance.h"

/* Each kind of time is netted by itself: a partner that worked less than the waiter, and waited
 * more, is not to blame for any of its work. */
enum {
    ACCOUNT_WORK,
    ACCOUNT_OVERHEAD,
    ACCOUNT_WAITING,
    ACCOUNT_COUNT,
    ACCOUNTS_OF_OWN_TIME = ACCOUNT_WAITING,
};

/* Smaller parts of a wait are noise, and would each cost a row. */
static const double LEAST_OF_A_PATH = 0.1;
static const double LEAST_OF_A_LOCATION = 0.05;

typedef struct {
    int64_t net_ns;      /* the partner's time less the waiter's */
    int64_t alone_ns[2]; /* by side: in regions that the other never entered */
    double suspected_ns; /* of its suspects together */
} Account;

/* Own time is compared by region and account, since threads reach the same code by different paths.
 * Returns a new array by index_of_path. */
static PathGroup *group_paths(const PathFacts *paths, uint32_t indexes, size_t groups) {
    PathGroup *all = g_new(PathGroup, indexes);
    g_autofree uint32_t *members = g_new0(uint32_t, groups);
    for (uint32_t index = 0; index < indexes; index++) {
        uint8_t account = paths[index].is_overhead ? ACCOUNT_OVERHEAD : ACCOUNT_WORK;
        all[index] =
            (PathGroup){paths[index].region * ACCOUNTS_OF_OWN_TIME + account, .account = account};
        members[all[index].group]++;
    }
    for (uint32_t index = 0; index < indexes; index++) {
        all[index].is_shared = members[all[index].group] > 1;
    }
    return all;
}

Balance balance_new(const Recording *recording, const PathFacts *paths) {
    size_t groups = ((size_t)recording_region_count(recording) + 1) * ACCOUNTS_OF_OWN_TIME;
    uint32_t path_count = recording->paths.in_file->len;
    return (Balance){
        .spent = spending_new(path_count),
        .group_of = group_paths(paths, path_count + 1, groups),
        .groups = g_new0(GroupSums, groups),
        .shared = g_new(uint32_t, path_count + 1),
        .exceeding = g_new(uint32_t, path_count + 1),
        .leaders = g_new0(uint32_t, recording_location_count(recording)),
    };
}

void balance_clear(Balance *balance) {
    spending_clear(&balance->spent);
    g_free(balance->group_of);
    g_free(balance->shared);
    g_free(balance->exceeding);
    g_free(balance->groups);
    g_free(balance->leaders);
    g_free(balance->suspects.items);
}

static int64_t net_of(const int64_t *ns) {
    return ns[SIDE_PARTNER] - ns[SIDE_WAITER];
}

void balance_keep_only_work(Balance *balance) {
    const OwnTimes own = balance->spent.own;
    for (const uint32_t *index = own.used; index < own.used + own.count; index++) {
        if (balance->group_of[*index].account != ACCOUNT_WORK) {
            own.times[*index].ns[SIDE_PARTNER] = own.times[*index].ns[SIDE_WAITER] = 0;
        }
    }
    sums_empty(&balance->spent.waiting);
}

static inline void note_if_alone(int64_t partner_ns, int64_t waiter_ns, Account *account) {
    if (G_UNLIKELY(partner_ns == 0 || waiter_ns == 0)) {
        account->alone_ns[SIDE_PARTNER] += partner_ns;
        account->alone_ns[SIDE_WAITER] += waiter_ns;
    }
}

/* How many entries the balance's lists have. */
typedef struct {
    size_t shared;
    size_t exceeding;
} Listed;

/* Each path is listed, and counted only if it exceeds, since the CPU could not foresee a branch on
 * that. */
static Listed add_up_groups(Balance *balance, Account *accounts) {
    const OwnTimes own = balance->spent.own;
    Listed listed = {0};
    for (const uint32_t *index = own.used; index < own.used + own.count; index++) {
        const PathGroup *path = &balance->group_of[*index];
        const int64_t *ns = own.times[*index].ns;
        int64_t net_ns = net_of(ns);
        if (path->is_shared) {
            GroupSums *sums = &balance->groups[path->group];
            *sums = (GroupSums){sums->net_ns + net_ns, sums->waiter_ns + ns[SIDE_WAITER],
                                sums->excess_ns + MAX(net_ns, 0)};
            balance->shared[listed.shared++] = path->group;
        } else {
            note_if_alone(ns[SIDE_PARTNER], ns[SIDE_WAITER], &accounts[path->account]);
        }
        accounts[path->account].net_ns += net_ns;
        balance->exceeding[listed.exceeding] = *index;
        listed.exceeding += net_ns > 0;
    }
    return listed;
}

/* A path keeps the part of its excess that is left once the paths of its region are netted. */
static void suspect_path(Balance *balance, uint32_t index, const Account *accounts) {
    PathGroup path = balance->group_of[index];
    const PathTime *time = &balance->spent.own.times[index];
    int64_t net_ns = net_of(time->ns);
    GroupSums sums = path.is_shared ? balance->groups[path.group]
                                    : (GroupSums){net_ns, time->ns[SIDE_WAITER], net_ns};
    if (sums.net_ns > 0 && accounts[path.account].net_ns > 0) {
        double part =
            sums.net_ns < sums.excess_ns ? (double)sums.net_ns / (double)sums.excess_ns : 1;
        *VECTOR_PUSH(balance->suspects) =
            (Suspect){time->where, path_of_index(index), path.account,
                      .is_alone = sums.waiter_ns == 0, .ns = (double)net_ns * part};
    }
}

static void suspect_own_time(Balance *balance, Account *accounts) {
    Listed listed = add_up_groups(balance, accounts);
    for (size_t i = 0; i < listed.exceeding; i++) {
        suspect_path(balance, balance->exceeding[i], accounts);
    }
    /* A group that is listed again is empty by then. */
    for (const uint32_t *group = balance->shared; group < balance->shared + listed.shared;
         group++) {
        GroupSums *sums = &balance->groups[*group];
        note_if_alone(sums->net_ns + sums->waiter_ns, sums->waiter_ns,
                      &accounts[*group % ACCOUNTS_OF_OWN_TIME]);
        *sums = (GroupSums){0};
    }
}

static void suspect_waiting(Balance *balance, Account *account) {
    const KeySums *items = balance->spent.waiting.items;
    uint32_t count = balance->spent.waiting.count;
    for (uint32_t i = 0; i < count; i++) {
        account->net_ns += net_of(items[i].sums);
    }
    for (uint32_t i = 0; i < count && account->net_ns > 0; i++) {
        if (net_of(items[i].sums) > 0) {
            *VECTOR_PUSH(balance->suspects) =
                (Suspect){key_high(items[i].key), key_low(items[i].key), ACCOUNT_WAITING,
                          .ns = (double)net_of(items[i].sums)};
        }
    }
}

/* The work that only the partner does is set against the work that only the waiter does. */
static void net_time_alone(Balance *balance, Account *accounts) {
    size_t kept = 0;
    for (size_t i = 0; i < balance->suspects.count; i++) {
        Suspect *suspect = &balance->suspects.items[i];
        Account *account = &accounts[suspect->account];
        if (suspect->is_alone) {
            suspect->ns *= 1 - (double)account->alone_ns[SIDE_WAITER] /
                                   (double)account->alone_ns[SIDE_PARTNER];
        }
        if (suspect->ns > 0) {
            account->suspected_ns += suspect->ns;
            if (kept++ < i) {
                balance->suspects.items[kept - 1] = *suspect;
            }
        }
    }
    balance->suspects.count = kept;
}

/* Returns their sum. */
static double find_suspects(Balance *balance) {
    Account accounts[ACCOUNT_COUNT];
    for (int i = 0; i < ACCOUNT_COUNT; i++) {
        accounts[i] = (Account){0};
    }
    balance->suspects.count = 0;
    suspect_own_time(balance, accounts);
    suspect_waiting(balance, &accounts[ACCOUNT_WAITING]);
    net_time_alone(balance, accounts);
    double sum_ns = 0;
    for (size_t i = 0; i < balance->suspects.count; i++) {
        Suspect *suspect = &balance->suspects.items[i];
        const Account *account = &accounts[suspect->account];
        suspect->ns *= (double)account->net_ns / account->suspected_ns;
        sum_ns += suspect->ns;
    }
    return sum_ns;
}

/* A location's small suspects go to its largest, so that it keeps its part of the wait. So does a
 * second one of the same path, as where the partner caused its own earlier wait. */
static void join_small_suspects(Balance *balance, double least_ns) {
    Suspect *suspects = balance->suspects.items;
    uint32_t count = (uint32_t)balance->suspects.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *leader = &balance->leaders[suspects[i].location];
        if (*leader >= i || suspects[*leader].location != suspects[i].location ||
            suspects[i].ns > suspects[*leader].ns) {
            *leader = i;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        Suspect *leader = &suspects[balance->leaders[suspects[i].location]];
        if (leader != &suspects[i] &&
            (suspects[i].ns < least_ns || suspects[i].path == leader->path)) {
            leader->ns += suspects[i].ns;
            suspects[i].ns = 0;
        }
    }
}

/* Moves the largest to the front, and returns how many of them count. */
static int choose_largest(Balance *balance, double least_ns) {
    Suspect *suspects = balance->suspects.items;
    size_t count = 0;
    for (; count < MIN(balance->suspects.count, MAX_CAUSE_SHARES); count++) {
        size_t largest = count;
        for (size_t i = count + 1; i < balance->suspects.count; i++) {
            largest = suspects[i].ns > suspects[largest].ns ? i : largest;
        }
        if (count > 0 && suspects[largest].ns < least_ns) {
            break;
        }
        Suspect other = suspects[count];
        suspects[count] = suspects[largest];
        suspects[largest] = other;
    }
    return (int)count;
}

static void share_out(const Suspect *suspects, int count, int64_t wait_ns, WaitCauses *causes) {
    double sum_ns = 0;
    for (int i = 0; i < count; i++) {
        sum_ns += suspects[i].ns;
    }
    causes->count = 1;
    causes->shares[0] = (CauseShare){suspects[0].location, suspects[0].path, wait_ns};
    for (int i = 1; i < count; i++) {
        int64_t ns = (int64_t)((double)wait_ns * suspects[i].ns / sum_ns);
        if (ns > 0) {
            causes->shares[causes->count++] =
                (CauseShare){suspects[i].location, suspects[i].path, ns};
            causes->shares[0].ns -= ns;
        }
    }
}

/* For a wait that the histories don't explain, as where the partner is in a wait of its own. */
static Suspect longest_of_partner(const Balance *balance, uint32_t partner, int64_t wait_ns) {
    Suspect longest = {partner, NO_ID, ACCOUNT_WORK, .ns = (double)wait_ns};
    int64_t longest_ns = 0;
    const OwnTimes *own = &balance->spent.own;
    for (const uint32_t *index = own->used; index < own->used + own->count; index++) {
        const PathTime *time = &own->times[*index];
        if (time->ns[SIDE_PARTNER] > longest_ns) {
            longest.location = time->where;
            longest.path = path_of_index(*index);
            longest_ns = time->ns[SIDE_PARTNER];
        }
    }
    return longest;
}

void balance_settle(Balance *balance, uint32_t partner, int64_t wait_ns, WaitCauses *causes) {
    double sum_ns = find_suspects(balance);
    if (balance->suspects.count == 0) {
        sum_ns = (double)wait_ns;
        *VECTOR_PUSH(balance->suspects) = longest_of_partner(balance, partner, wait_ns);
    }
    if (balance->suspects.count > 1) {
        join_small_suspects(balance, LEAST_OF_A_PATH * sum_ns);
    }
    int count = choose_largest(balance, LEAST_OF_A_LOCATION * sum_ns);
    spending_empty(&balance->spent);
    share_out(balance->suspects.items, count, wait_ns, causes);
}
