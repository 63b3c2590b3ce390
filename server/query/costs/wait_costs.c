/* The costs of waiting. A location that causes far more of it than the others is a straggler, and
 * gets one line for all that it causes. The remaining waits get a line for each kind. */
#include "server/query/costs/cost.h"
#include "server/query/costs/wording.h"

enum {
    MAX_STRAGGLERS = 4,
    STRAGGLER_FACTOR = 3,  /* times what the rest cause on average */
    MAX_EXCESS_FACTOR = 4, /* an excess explains a delay up to this many times as long */
};

/* Parts of all waiting. */
static const double LEAST_OF_A_STRAGGLER = 0.05;
static const double NEARLY_ALL = 0.9;

static const struct {
    const char *label;
    const char *opening;
} WORDS[WAIT_KIND_COUNT] = {
    [WAIT_LATE_SENDER] = {"late sender", "Receivers wait for late senders for "},
    [WAIT_LATE_RECEIVER] = {"late receiver", "Senders wait for late receivers for "},
    [WAIT_AT_BARRIER] = {"late at a barrier", "Ranks wait for each other at barriers for "},
    [WAIT_AT_NXN] = {"late at a collective", "Ranks wait for each other in collectives for "},
    [WAIT_EARLY_REDUCE] = {"late for a reduction", "Roots wait for their contributions for "},
    [WAIT_LATE_BROADCAST] = {"late root", "Ranks wait for late roots for "},
};

/* The waits of one line. */
typedef struct {
    WaitTotal total;
    WaitTotals by_place; /* by kind and, in place of the call path, region */
} Tally;

static int compare_holders(const void *first, const void *second) {
    const Holder *a = first;
    const Holder *b = second;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

/* Returns a Holder for each straggler, the worst first. */
static GArray *find_stragglers(const Ledger *ledger) {
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Holder));
    double all_ns = 0;
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        Holder cause = {id, ledger->parties[id].caused_ns};
        if (cause.ns > 0 || ledger->parties[id].waits) {
            g_array_append_val(causes, cause);
            all_ns += (double)cause.ns;
        }
    }
    g_array_sort(causes, compare_holders); /* stable */
    double rest_ns = all_ns;
    guint count = 0;
    for (guint i = 0; i < MIN(causes->len / 2, MAX_STRAGGLERS); i++) {
        Holder cause = g_array_index(causes, Holder, i);
        double ns = (double)cause.ns;
        rest_ns -= ns;
        if (cause.ns == 0 || ns < LEAST_OF_A_STRAGGLER * all_ns) {
            break;
        }
        bool matters = (ns >= NEARLY_ALL * all_ns && is_worth_a_line(ledger, cause.ns)) ||
                       is_worth_blame(ledger, cause.ns / ledger->parties[cause.id].waiters);
        if (matters && ns >= STRAGGLER_FACTOR * rest_ns / (causes->len - i - 1)) {
            count = i + 1;
        }
    }
    return g_array_set_size(causes, count);
}

static Instance worst_wait(const Ledger *ledger, const WaitTotal *total) {
    Query *query = ledger->query;
    sqlite3_stmt *row =
        query_row(query, "SELECT start_ns, duration_ns, location, state FROM waits WHERE id = ?1",
                  total->worst_id, "waits");
    if (!row) {
        return NO_INSTANCE;
    }
    RowRange span = query_column_range(query, row, 0, "waits");
    return (Instance){window_intersect(ledger->window, (Window){span.first, span.end}),
                      sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
}

/* The kind and region with the most time. The tally must have some. */
static const WaitTotal *main_place(const Tally *tally) {
    const WaitTotal *most = wait_totals_at(&tally->by_place, 0);
    for (guint i = 1; i < tally->by_place.items->len; i++) {
        const WaitTotal *place = wait_totals_at(&tally->by_place, i);
        most = place->wait_ns > most->wait_ns ? place : most;
    }
    return most;
}

static Cost *add_wait_cost(const Ledger *ledger, GArray *costs, const char *kind,
                           const Tally *tally) {
    Cost *cost = costs_add(costs, kind, tally->total.wait_ns);
    cost->pattern = WAIT_KIND_NAMES[main_place(tally)->class.kind];
    cost->region = main_place(tally)->class.call_path;
    cost->worst = worst_wait(ledger, &tally->total);
    return cost;
}

static void say_main_place(const Ledger *ledger, const Cost *cost, const Tally *tally) {
    say_main_region(cost->sentence, ledger->query,
                    (Holder){cost->region, main_place(tally)->wait_ns}, cost->ns);
}

/* The region outside MPI in which a location most exceeds the other processes' main threads. */
static Holder find_excess(Ledger *ledger, uint32_t location) {
    Holder most = {NO_ID, 0};
    bool is_counted = ledger->parties[location].is_main_thread;
    uint32_t others = ledger->main_threads - is_counted;
    window_totals_of_one(&ledger->totals, location);
    for (guint i = 0; i < ledger->totals.keys->len && others > 0; i++) {
        uint32_t region = g_array_index(ledger->totals.keys, uint32_t, i);
        int64_t own_ns = ledger->totals.times[region].exclusive_ns;
        int64_t others_ns = ledger->regions[region].main_threads_ns - (is_counted ? own_ns : 0);
        if (ledger->uses.of_region[region] != USE_MPI) {
            keep_most(&most, (Holder){region, own_ns - others_ns / others});
        }
    }
    return most;
}

static void add_straggler(Ledger *ledger, GArray *costs, uint32_t location, const Tally *tally) {
    Query *query = ledger->query;
    const Party *party = &ledger->parties[location];
    Cost *cost = add_wait_cost(ledger, costs, "straggler", tally);
    cost->cause = location;
    GString *text = cost->sentence;
    say_location(text, query, location);
    g_string_append(text, " keeps ");
    if (party->waiters == 1) {
        say_location(text, query, party->last_waiter);
    } else {
        g_string_append_printf(text, "%u others", party->waiters);
    }
    g_string_append(text, " waiting for ");
    say_sum(text, cost->ns, party->waiters);
    say_main_place(ledger, cost, tally);
    g_string_append_printf(text, " (%s).", WORDS[main_place(tally)->class.kind].label);

    Holder excess = find_excess(ledger, location);
    if (excess.ns > cost->ns / party->waiters / MAX_EXCESS_FACTOR) {
        cost->cause_region = excess.id;
        g_string_append(text, " It spends ");
        say_duration(text, excess.ns);
        g_string_append(text, " more in ");
        say_region(text, query, excess.id);
        g_string_append(text, " than the others do on average.");
    }
}

static void add_spread_waits(const Ledger *ledger, GArray *costs, WaitKind kind, const Tally *tally,
                             bool has_stragglers) {
    Cost *cost = add_wait_cost(ledger, costs, WAIT_KIND_NAMES[kind], tally);
    g_string_append(cost->sentence, WORDS[kind].opening);
    g_string_append(cost->sentence, has_stragglers ? "a further " : "");
    say_duration(cost->sentence, cost->ns);
    g_string_append(cost->sentence, tally->total.count > 1 ? " in total" : "");
    say_main_place(ledger, cost, tally);
    g_string_append(cost->sentence, ". No one rank stands out as the cause.");
}

/* The tallies of the kinds come first, and then those of the stragglers. */
static guint tally_index(const GArray *stragglers, WaitClass class) {
    for (guint i = 0; i < stragglers->len; i++) {
        if (g_array_index(stragglers, Holder, i).id == class.cause) {
            return WAIT_KIND_COUNT + i;
        }
    }
    return class.kind;
}

void find_wait_costs(Ledger *ledger, GArray *costs) {
    g_autoptr(GArray) stragglers = find_stragglers(ledger);
    Tally tallies[WAIT_KIND_COUNT + MAX_STRAGGLERS];
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
        tallies[i] = (Tally){.by_place = wait_totals_new()};
    }
    for (guint i = 0; i < ledger->waits.items->len; i++) {
        WaitTotal part = *wait_totals_at(&ledger->waits, i);
        Tally *tally = &tallies[tally_index(stragglers, part.class)];
        part.class =
            (WaitClass){part.class.kind, ledger->tree.nodes[part.class.call_path].region, 0};
        wait_total_add(&tally->total, &part);
        wait_totals_add(&tally->by_place, &part);
    }
    for (guint i = 0; i < stragglers->len; i++) {
        add_straggler(ledger, costs, (uint32_t)g_array_index(stragglers, Holder, i).id,
                      &tallies[WAIT_KIND_COUNT + i]);
    }
    for (WaitKind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        if (is_worth_a_line(ledger, tallies[kind].total.wait_ns)) {
            add_spread_waits(ledger, costs, kind, &tallies[kind], stragglers->len > 0);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
        wait_totals_clear(&tallies[i].by_place);
    }
}
