#include "server/query/costs/ranking.h"

/* What a loss is ranked by. Without a gain, that is what each worker loses. MPI time that may hide
 * waits is likely to be more of the same, so it never goes above a straggler. */
static int64_t weigh(const Ledger *ledger, const Cost *cost, int64_t least_straggler_ns) {
    if (!ledger->is_whole_run) {
        return cost->ns;
    }
    int64_t gain_ns = MAX(cost->gain_ns, cost->joint_gain_ns);
    int64_t ns = gain_ns != NO_FIGURE ? gain_ns : cost->ns / MAX(ledger->workers, 1);
    return cost->may_hide_waits ? MIN(ns, least_straggler_ns) : ns;
}

typedef struct {
    const Ledger *ledger;
    int64_t least_straggler_ns;
} Ranking;

/* Losses come before work, however hot that is. */
static int compare_costs(const void *first, const void *second, void *context) {
    const Cost *a = first;
    const Cost *b = second;
    if (a->is_loss != b->is_loss) {
        return a->is_loss ? -1 : 1;
    }
    const Ranking *ranking = context;
    int64_t a_ns = weigh(ranking->ledger, a, ranking->least_straggler_ns);
    int64_t b_ns = weigh(ranking->ledger, b, ranking->least_straggler_ns);
    return (a_ns < b_ns) - (a_ns > b_ns);
}

static void rank_costs(const Ledger *ledger, GArray *costs) {
    Ranking ranking = {ledger, INT64_MAX};
    for (guint i = 0; i < costs->len; i++) {
        const Cost *cost = &g_array_index(costs, Cost, i);
        if (cost_is_straggler(cost)) {
            ranking.least_straggler_ns =
                MIN(ranking.least_straggler_ns, weigh(ledger, cost, INT64_MAX));
        }
    }
    g_array_sort_with_data(costs, compare_costs, &ranking); /* stable */
}

GArray *costs_rank(Ledger *ledger) {
    GArray *costs = costs_new();
    if (!ledger->query->error) {
        find_wait_costs(ledger, costs);
        find_slow_workers(ledger, costs);
        find_region_costs(ledger, costs);
        find_gpu_costs(ledger, costs);
    }
    rank_costs(ledger, costs);
    return costs;
}

double costs_lost_share(const Ledger *ledger, const GArray *costs) {
    double lost_ns = 0;
    for (guint i = 0; i < costs->len; i++) {
        const Cost *cost = &g_array_index(costs, Cost, i);
        lost_ns += cost->is_loss ? (double)cost->ns : 0;
    }
    return lost_ns / ledger_available_ns(ledger);
}
