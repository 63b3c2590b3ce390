/* The costs of OpenMP threads and GPUs that have nothing to do. */
#include "server/query/costs/cost.h"
#include "server/query/costs/wording.h"

enum {
    /* Gaps have no summaries, so the search for the longest ends after this many states. */
    MAX_STATES_SEARCHED = 50000,
    PERCENT = 100,
};

static void keep_longer(Window *longest, Window gap) {
    if (gap.to - gap.from > longest->to - longest->from) {
        *longest = gap;
    }
}

static Instance longest_gap(const Ledger *ledger, int64_t id, bool is_gpu) {
    Location location = location_read(ledger->query, (uint32_t)id);
    g_auto(StateCursor) cursor =
        state_cursor_open(ledger->query, &location, ledger->window, ANY_REGION);
    int64_t busy_until = ledger->window.from;
    Instance gap = {{busy_until, busy_until}, id, NO_ID};
    State state;
    for (int count = 0; state_cursor_next(&cursor, &state); count++) {
        if (count == MAX_STATES_SEARCHED) {
            return gap;
        }
        if (!is_gpu || use_keeps_gpu_busy(ledger->uses.of_region[state.region])) {
            keep_longer(&gap.span, (Window){busy_until, state.start});
            busy_until = MAX(busy_until, state.end);
        }
    }
    keep_longer(&gap.span, (Window){busy_until, ledger->window.to});
    return gap;
}

static void add_idle(const Ledger *ledger, GArray *costs, bool is_gpu) {
    const IdleAccount *account = is_gpu ? &ledger->idle_gpus : &ledger->idle_threads;
    if (!is_worth_a_line(ledger, account->ns)) {
        return;
    }
    Cost *cost = costs_add(costs, is_gpu ? "gpu_idle" : "idle_threads", account->ns);
    cost->worst = longest_gap(ledger, account->most.id, is_gpu);
    GString *text = cost->sentence;
    if (account->count == 1) {
        g_string_append(text, is_gpu ? "A GPU is" : "A worker thread is");
    } else {
        g_string_append_printf(text, "%u %s are", account->count,
                               is_gpu ? "GPUs" : "worker threads");
    }
    int percent =
        (int)(PERCENT * (double)cost->ns / account->count / (double)ledger_window_ns(ledger));
    g_string_append(text, " idle for at least ");
    say_sum(text, cost->ns, account->count);
    if (percent > 0) {
        g_string_append_printf(text, ", or %d%% of the window", percent);
    }
    g_string_append(text,
                    is_gpu ? ", with no kernel or copy to run." : ", outside parallel regions.");
}

void find_idle_costs(const Ledger *ledger, GArray *costs) {
    add_idle(ledger, costs, false);
    add_idle(ledger, costs, true);
}
