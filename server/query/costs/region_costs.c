/* The costs that lie in regions: a line for each kind of overhead, and the hottest work. */
#include "server/query/costs/cost.h"
#include "server/query/costs/wording.h"
#include "server/query/read/longest_search.h"

enum {
    UNEVEN_PARTS = 5 /* work is uneven if one location has a fifth more than the mean */
};

static const struct {
    const char *kind;
    const char *opening;
} WORDS[USE_COUNT] = {
    [USE_MPI] = {"mpi", "MPI calls take "},
    [USE_MPI_STARTUP] = {"mpi_startup", "Starting and ending MPI takes "},
    [USE_OPENMP_SYNC] = {"openmp_sync", "OpenMP threads wait for each other for "},
    [USE_THREAD_SYNC] = {"thread_sync", "Threads wait for locks or for each other for "},
    [USE_GPU_SYNC] = {"gpu_sync", "The host waits for the GPU for "},
    [USE_GPU_COPY] = {"gpu_copy", "The host's calls to copy GPU memory take "},
    [USE_GPU_API] = {"gpu_api", "Kernel launches and other calls to the GPU's runtime take "},
    [USE_GPU_COLLECTIVE] = {"gpu_collective", "Communication between GPUs takes "},
    [USE_IO] = {"io", "I/O takes "},
    [USE_MEMORY] = {"memory", "Allocating and freeing memory takes "},
    [USE_TRACING] = {"tracing", "The tracing itself takes "},
    [USE_WORK] = {"hot_region", "The hottest region is "},
    [USE_GPU_WORK] = {"hot_kernel", "The hottest work on the GPU is "},
};

/* The regions of one use. */
typedef struct {
    int64_t ns;
    int64_t wait_ns;
    Holder top;
} UseTotal;

/* The region's longest call on the location that spends most time in it. */
static Instance worst_call(const Ledger *ledger, int64_t region) {
    uint32_t location = (uint32_t)ledger->regions[region].most.id;
    CallSearch wanted = {location, ledger->totals.window, region, ANY_PATH};
    State longest;
    if (!longest_call_find(ledger->query, wanted, &longest)) {
        return NO_INSTANCE;
    }
    return (Instance){window_intersect(ledger->window, (Window){longest.start, longest.end}),
                      location, longest.id};
}

static Cost *add_region_cost(const Ledger *ledger, GArray *costs, RegionUse use, Holder top) {
    Cost *cost = costs_add(costs, WORDS[use].kind, top.ns);
    cost->region = top.id;
    cost->worst = worst_call(ledger, top.id);
    g_string_append(cost->sentence, WORDS[use].opening);
    return cost;
}

static bool shows_all_waits(Query *query) {
    return !query_step(
        query,
        query_start(query, "SELECT 1 FROM wait_patterns WHERE coverage != 'complete'", NULL, 0));
}

/* Where all meet, the one that the others wait for is the one that hardly waits. */
static void name_suspect(const Ledger *ledger, Cost *cost) {
    const RegionAccount *account = &ledger->regions[cost->region];
    if (account->locations < 2 || account->wait_ns > 0 ||
        account->least.ns > account->second_least_ns / 2 ||
        !is_worth_blame(ledger, account->second_least_ns - account->least.ns)) {
        return;
    }
    cost->cause = account->least.id;
    g_string_append_c(cost->sentence, ' ');
    say_location(cost->sentence, ledger->query, cost->cause);
    g_string_append(cost->sentence, " spends least there (");
    say_duration(cost->sentence, account->least.ns);
    g_string_append(cost->sentence, "), so the others probably wait for it.");
}

static void add_overhead(const Ledger *ledger, GArray *costs, RegionUse use,
                         const UseTotal *total) {
    Cost *cost = add_region_cost(ledger, costs, use, total->top);
    cost->ns = total->ns;
    say_duration(cost->sentence, cost->ns);
    g_string_append(cost->sentence, ledger->regions[cost->region].locations > 1 ? " in total" : "");
    g_string_append(cost->sentence, total->wait_ns > 0 ? " besides the measured waits" : "");
    say_main_region(cost->sentence, ledger->query, total->top, cost->ns);
    g_string_append_c(cost->sentence, '.');
    bool hides_waits = use == USE_MPI && !shows_all_waits(ledger->query);
    if (hides_waits) {
        g_string_append(cost->sentence, " This may include waits that the trace can't show.");
    }
    if (hides_waits || use == USE_MPI_STARTUP || use == USE_OPENMP_SYNC) {
        name_suspect(ledger, cost);
    }
}

static void add_hottest(const Ledger *ledger, GArray *costs, RegionUse use, Holder top) {
    const RegionAccount *account = &ledger->regions[top.id];
    Cost *cost = add_region_cost(ledger, costs, use, top);
    cost->is_loss = false;
    GString *text = cost->sentence;
    say_region(text, ledger->query, top.id);
    g_string_append(text, ", with ");
    say_sum(text, top.ns, account->locations);
    int64_t mean_ns = top.ns / account->locations;
    if (account->most.ns - mean_ns > mean_ns / UNEVEN_PARTS) {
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
        UseTotal *total = &totals[ledger->uses.of_region[region]];
        add_saturating(&total->ns, account->ns);
        add_saturating(&total->wait_ns, account->wait_ns);
        keep_most(&total->top, (Holder){region, account->ns});
    }
    for (RegionUse use = 0; use < USE_COUNT; use++) {
        if (!WORDS[use].kind || !is_worth_a_line(ledger, totals[use].ns)) {
            continue;
        }
        if (use < OVERHEAD_COUNT) {
            add_overhead(ledger, costs, use, &totals[use]);
        } else {
            add_hottest(ledger, costs, use, totals[use].top);
        }
    }
}
