/* Where a master hands out tasks as workers become free, a slow worker keeps nobody waiting: it
 * just gets fewer. So may one that draws large tasks. To tell them apart, its tasks are compared
 * with those that its peers begin next, which come from the same part of the master's queue. */
#include "schema/blame.h"
#include "schema/time_order.h"
#include "server/query/costs/cost.h"
#include "server/query/costs/wording.h"

#include <math.h>

enum {
    FEWEST_PEERS = 2,
    MOST_PEERS = 6,
    MOST_TASKS = 128,          /* of a suspect that are compared */
    MOST_STATES_READ = 400000, /* for all suspects */
};

/* Of the workers' receives, or of their sends: the master has the other end. */
static const double LEAST_WITH_MASTER = 0.9;

/* A slow worker's tasks take so many times as long as its peers', which do so many times as many.
 */
static const double LEAST_SLOWDOWN = 1.5;

/* In standard deviations. One sound worker in some hundred thousand is so far off by chance. */
static const double LEAST_EVIDENCE = 4.5;

typedef struct {
    uint32_t count;
    uint32_t ids[MOST_PEERS];
} Peers;

typedef struct {
    int64_t own_ns[MOST_TASKS];
    int64_t peers_ns[MOST_TASKS * MOST_PEERS];
    size_t own_count;
    size_t peers_count;
    size_t peers_before_last; /* those that were compared with earlier tasks than the last */
    double lead;              /* the peers' tasks that are shorter, beyond half of them */
    double variance;          /* of that, if the worker is like the rest */
} Trial;

static const Dealings *dealings_at(const Ledger *ledger, int64_t location) {
    return &ledger->locations[location].dealings;
}

static int64_t count_tasks(const Dealings *dealings) {
    return MIN(dealings->sends, dealings->receives);
}

/* The thread with the most calls, if they are the other ends of all the rest's. Else NO_ID. */
static int64_t find_master(const Ledger *ledger) {
    int64_t master = NO_ID;
    double most = 0;
    double sends = 0;
    double receives = 0;
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        const Dealings *own = dealings_at(ledger, id);
        sends += (double)own->sends;
        receives += (double)own->receives;
        if ((double)own->sends + (double)own->receives > most) {
            most = (double)own->sends + (double)own->receives;
            master = id;
        }
    }
    if (master == NO_ID) {
        return NO_ID;
    }
    double own_sends = (double)dealings_at(ledger, master)->sends;
    double own_receives = (double)dealings_at(ledger, master)->receives;
    bool serves_all = own_sends >= LEAST_WITH_MASTER * (receives - own_receives) ||
                      own_receives >= LEAST_WITH_MASTER * (sends - own_sends);
    return serves_all ? master : NO_ID;
}

static int compare_tasks(const void *first, const void *second, void *ledger) {
    int64_t a = count_tasks(dealings_at(ledger, *(const uint32_t *)first));
    int64_t b = count_tasks(dealings_at(ledger, *(const uint32_t *)second));
    return (a > b) - (a < b);
}

/* The one with the fewest tasks is first. */
static GArray *list_workers(const Ledger *ledger) {
    GArray *workers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    int64_t master = find_master(ledger);
    for (uint32_t id = 0; id < ledger->query->location_count && master != NO_ID; id++) {
        if (id != master && count_tasks(dealings_at(ledger, id)) > 0) {
            g_array_append_val(workers, id);
        }
    }
    g_array_sort_with_data(workers, compare_tasks, (void *)ledger); /* stable */
    return workers;
}

/* An even sample of those after the suspect that do the same kind of work, and far more tasks.
 * They must be most of the workers, or else it is they that stand out. */
static Peers choose_peers(const Ledger *ledger, const GArray *workers, guint suspect) {
    const uint32_t *ids = (const uint32_t *)workers->data;
    const Dealings *own = dealings_at(ledger, ids[suspect]);
    g_autoptr(GArray) alike = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = suspect + 1; i < workers->len; i++) {
        const Dealings *other = dealings_at(ledger, ids[i]);
        if (other->main_region == own->main_region &&
            (double)count_tasks(other) >= LEAST_SLOWDOWN * (double)count_tasks(own)) {
            g_array_append_val(alike, ids[i]);
        }
    }
    bool are_enough = alike->len >= FEWEST_PEERS && alike->len >= workers->len - alike->len;
    Peers peers = {.count = are_enough ? MIN(alike->len, MOST_PEERS) : 0};
    for (size_t i = 0; i < peers.count; i++) {
        peers.ids[i] = g_array_index(alike, uint32_t, (2 * i + 1) * alike->len / peers.count / 2);
    }
    return peers;
}

/* By chance, a task's place among k others is uniform, with a variance of k (k + 2) / 12. */
static void compare_task(Trial *trial, TaskReader *reader, const Peers *peers, Window task,
                         int64_t end_ns) {
    static const double UNIFORM_VARIANCE = 1.0 / 12;
    int64_t own_ns = task.to - task.from;
    double compared = 0;
    for (size_t i = 0; i < peers->count; i++) {
        Window other = task_first_in(reader, peers->ids[i], (Window){task.from, end_ns});
        int64_t ns = other.to - other.from;
        if (ns > 0) {
            trial->peers_ns[trial->peers_count++] = ns;
            trial->lead += (double)((ns < own_ns) - (ns > own_ns)) / 2;
            compared++;
        }
    }
    if (compared > 0) {
        trial->own_ns[trial->own_count++] = own_ns;
        trial->peers_before_last = trial->peers_count - (size_t)compared;
        trial->variance += UNIFORM_VARIANCE * compared * (compared + 2);
    }
}

/* Takes the suspect's next task after each of some evenly spread times. */
static void run_trial(Trial *trial, TaskReader *reader, uint32_t suspect, const Peers *peers,
                      Window window) {
    int64_t spacing_ns = (window.to - window.from) / MOST_TASKS;
    int64_t now_ns = window.from;
    for (int64_t i = 0; i < MOST_TASKS && query_may_go_on(reader->query); i++) {
        now_ns = MAX(now_ns, window.from + i * spacing_ns);
        Window task = task_first_in(reader, suspect, (Window){now_ns, window.to});
        if (window_is_empty(task)) {
            return;
        }
        compare_task(trial, reader, peers, task, window.to);
        now_ns = task.to;
    }
}

/* The replay keeps each task with its worker, so it can't tell the gain. */
static void add_slow_worker(const Ledger *ledger, GArray *costs, uint32_t worker, int64_t own_ns,
                            int64_t usual_ns) {
    const Dealings *dealings = dealings_at(ledger, worker);
    double busy_ns = MIN((double)count_tasks(dealings) * (double)own_ns, (double)dealings->work_ns);
    int64_t extra_ns = (int64_t)(busy_ns * (1 - (double)usual_ns / (double)own_ns));
    if (extra_ns <= 0) {
        return;
    }
    Cost *cost = costs_add(costs, "slow_worker", extra_ns);
    cost->cause = worker;
    cost->cause_region = cost->region = id_of_region(ledger, dealings->main_region);
    GString *text = cost->sentence;
    say_location(text, ledger->query, worker);
    g_string_append(text, " usually takes ");
    say_duration(text, own_ns);
    g_string_append(text, " for a task, where the other workers take ");
    say_duration(text, usual_ns);
    g_string_append(text, ", and so does fewer. Unless it is given larger tasks, it loses about ");
    say_duration(text, extra_ns);
    g_string_append(text, ", mainly ");
    say_where(text, ledger, dealings->main_region);
    g_string_append_c(text, '.');
}

static void examine(const Ledger *ledger, GArray *costs, TaskReader *reader, uint32_t suspect,
                    const Peers *peers) {
    Trial trial = {0};
    run_trial(&trial, reader, suspect, peers, ledger->window);
    if (trial.lead <= LEAST_EVIDENCE * sqrt(trial.variance)) {
        return;
    }
    /* Where the largest tasks come first, the earlier of two is always the longer. So for the
     * medians it is the peers whose tasks are the earlier. */
    int64_t own_ns = sort_for_median(trial.own_ns + 1, trial.own_count - 1);
    int64_t usual_ns = sort_for_median(trial.peers_ns, trial.peers_before_last);
    if ((double)own_ns >= LEAST_SLOWDOWN * (double)usual_ns) {
        add_slow_worker(ledger, costs, suspect, own_ns, usual_ns);
    }
}

void find_slow_workers(const Ledger *ledger, GArray *costs) {
    g_autoptr(GArray) workers = list_workers(ledger);
    TaskReader reader = {ledger->query, &ledger->roles, MOST_STATES_READ};
    for (guint i = 0; i < MIN(workers->len, MAX_STRAGGLERS); i++) {
        Peers peers = choose_peers(ledger, workers, i);
        if (peers.count > 0) {
            examine(ledger, costs, &reader, g_array_index(workers, uint32_t, i), &peers);
        }
    }
}
