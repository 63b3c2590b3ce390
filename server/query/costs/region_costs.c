/* The costs that lie in regions: a line for each kind of overhead, and the hottest work. */
#include "server/query/costs/wording.h"
#include "server/query/costs/worst_call.h"

enum {
    UNEVEN_PARTS = 5 /* work is uneven if one location has a fifth more than the mean */
};

static const char *const OPENINGS[USE_COUNT] = {
    [USE_MPI] = "MPI calls take ",
    [USE_MPI_STARTUP] = "Starting and ending MPI takes ",
    [USE_OPENMP_SYNC] = "Synchronising OpenMP threads takes ",
    [USE_THREAD_SYNC] = "Synchronising threads takes ",
    [USE_GPU_SYNC] = "Synchronising with the GPU takes ",
    [USE_GPU_COPY] = "The host's calls to copy GPU memory take ",
    [USE_GPU_API] = "Kernel launches and other calls to the GPU's runtime take ",
    [USE_GPU_COLLECTIVE] = "Communication between the ranks takes ",
    [USE_IO] = "I/O takes ",
    [USE_MEMORY] = "Allocating and freeing memory takes ",
    [USE_TRACING] = "The tracing itself takes ",
    [USE_WORK] = "The hottest region is ",
    [USE_GPU_WORK] = "The hottest kernel is ",
    [USE_GPU_TRANSFER] = "Copies and fills on the GPU take ",
};

/* The regions of one use. */
typedef struct {
    int64_t ns;
    int64_t wait_ns;
    TimeOf top;
} UseTotal;

static Cost *add_region_cost(const Ledger *ledger, GArray *costs, Use use, TimeOf top) {
    Cost *cost = costs_add(costs, use_name(use), top.ns);
    cost->region = top.id;
    cost->worst = worst_call_find(ledger, (uint32_t)top.id);
    g_string_append(cost->sentence, OPENINGS[use]);
    return cost;
}

static const char *besides(const Ledger *ledger, Use use) {
    if (use != USE_GPU_SYNC && use != USE_GPU_COPY && use != USE_GPU_API) {
        return " besides the measured waits";
    }
    return use != USE_GPU_API && gpus_hide_copies(ledger)
               ? " (with waiting for copies, but not for kernels)"
               : " besides waiting for the GPU's work";
}

/* A replay keeps the waits that it can't see as long as they were, so it may be out by as much as
 * they take of a worker's time. A smaller gain tells nothing. */
static int64_t known_gain(const Ledger *ledger, Use use, int64_t mpi_ns) {
    int64_t gain_ns = run_gain(ledger->query, use_name(use), NO_FIGURE);
    bool is_in_doubt = gain_ns < mpi_ns / MAX(ledger->workers, 1) && run_hides_waits(ledger->query);
    return is_in_doubt ? NO_FIGURE : gain_ns;
}

static void add_overhead(const Ledger *ledger, GArray *costs, Use use, const UseTotal *totals) {
    const UseTotal *total = &totals[use];
    Cost *cost = add_region_cost(ledger, costs, use, total->top);
    cost->ns = total->ns;
    say_duration(cost->sentence, cost->ns);
    g_string_append(cost->sentence, ledger->regions[cost->region].locations > 1 ? " in total" : "");
    g_string_append(cost->sentence, total->wait_ns > 0 ? besides(ledger, use) : "");
    say_main_region(cost->sentence, ledger->query, total->top, cost->ns);
    g_string_append_c(cost->sentence, '.');
    if ((use == USE_MPI || use == USE_GPU_COLLECTIVE) && run_lacks_ranks(ledger->query)) {
        cost->may_hide_waits = true;
        g_string_append(cost->sentence,
                        " This may be waiting for ranks that are not in the trace.");
    } else if (use == USE_MPI && run_hides_waits(ledger->query)) {
        cost->may_hide_waits = true;
        g_string_append(cost->sentence, " This may include waits that the trace can't show.");
    } else if (ledger->is_whole_run && !run_has_wrong_clocks(ledger->query)) {
        cost->gain_ns = known_gain(ledger, use, totals[USE_MPI].ns);
        say_gain(cost->sentence, ledger, " If that took no time, the run would end ",
                 cost->gain_ns);
    }
}

static void add_hottest(const Ledger *ledger, GArray *costs, Use use, TimeOf top) {
    const RegionAccount *account = &ledger->regions[top.id];
    Cost *cost = add_region_cost(ledger, costs, use, top);
    cost->is_loss = false;
    GString *text = cost->sentence;
    if (is_outside_calls(ledger, (uint32_t)top.id)) {
        g_string_assign(text, "Most work is outside the recorded calls");
    } else {
        say_family(text, ledger, (uint32_t)top.id);
    }
    g_string_append(text, ", with ");
    /* A thread that only starts others has a body too, but does none of the work. */
    bool is_body = ledger->roles.of_region[top.id] == ROLE_THREAD_BODY;
    uint32_t sharers = is_body ? CLAMP(ledger->workers, 1, account->locations) : account->locations;
    say_sum(text, top.ns, sharers);
    int64_t mean_ns = top.ns / sharers;
    if (account->numbering == NOT_NUMBERED && account->most.ns - mean_ns > mean_ns / UNEVEN_PARTS) {
        g_string_append(text, ". It is uneven: ");
        say_location(text, ledger->query, account->most.id);
        g_string_append(text, " has ");
        say_duration(text, account->most.ns);
    }
    g_string_append_c(text, '.');
}

void find_region_costs(const Ledger *ledger, GArray *costs) {
    UseTotal totals[USE_COUNT] = {0};
    for (uint32_t region = 0; region < ledger->query->region_count; region++) {
        const RegionAccount *account = &ledger->regions[region];
        UseTotal *total = &totals[use_of_region(&ledger->roles, region)];
        add_saturating(&total->ns, account->ns);
        add_saturating(&total->wait_ns, account->wait_ns);
        keep_most(&total->top, (TimeOf){region, account->ns});
    }
    for (Use use = 0; use < USE_COUNT; use++) {
        /* The first ranks are in their shut-down already while the last still works. */
        bool is_left_out = use == USE_MPI_STARTUP && !parameter_has_window(ledger->query);
        if (!OPENINGS[use] || is_left_out || !is_worth_a_line(ledger, totals[use].ns)) {
            continue;
        }
        if (use < OVERHEAD_COUNT || use == USE_GPU_TRANSFER) {
            add_overhead(ledger, costs, use, totals);
        } else {
            add_hottest(ledger, costs, use, totals[use].top);
        }
    }
}
