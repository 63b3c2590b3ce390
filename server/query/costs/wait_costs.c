/* The costs of waiting. A straggler gets one line for all the waiting that goes back to it. The
 * remaining waits get a line for each kind. */
#include "server/query/costs/cost.h"
#include "server/query/costs/stragglers.h"
#include "server/query/costs/wording.h"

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
    [WAIT_EARLY_SCAN] = {"late for a scan", "Ranks wait for lower ranks in scans for "},
    [WAIT_AT_FENCE] = {"late at a fence", "Ranks wait for each other at fences for "},
    [WAIT_AT_IO] = {"late for collective I/O", "Ranks wait for each other in collective I/O for "},
    [WAIT_AT_CREATE] = {"late to make a communicator or window",
                        "Ranks wait for each other to make communicators and windows for "},
    [WAIT_AT_FINALIZE] = {"late to finish", "Ranks wait for each other to finish for "},
    [WAIT_UNRECORDED] = {"busy while they are in MPI", "Ranks wait in MPI for a busier one for "},
    [WAIT_AT_THREAD_BARRIER] = {"late at a barrier",
                                "Threads wait for each other at barriers for "},
    [WAIT_AT_JOIN] = {"late to end", "Threads wait for others to end for "},
    [WAIT_AT_TASKWAIT] = {"late with a task", "Threads wait for tasks for "},
    [WAIT_IDLE_WORKER] = {"idle worker threads",
                          "Worker threads are idle between parallel regions for "},
    [WAIT_FOR_LOCK] = {"holding a lock", "Threads wait for locks for "},
    [WAIT_FOR_SIGNAL] = {"late with a signal", "Threads wait for signals for "},
};

/* The waits of one line. Its classes have regions in place of call paths. */
typedef struct {
    WaitTotal total;
    WaitTotals by_place;    /* by kind and region */
    WaitTotals by_cause;    /* by the cause's region */
    WaitTotals by_location; /* of the cause */
    double of_work_ns;      /* that goes back to work, and not to parallel overhead */
    double of_mpi_ns;       /* that goes back to time in MPI */
    double inferred_ns;
} Line;

/* The class with the most time. There must be one. */
static const WaitTotal *largest_of(const WaitTotals *totals) {
    const WaitTotal *most = totals->items;
    for (guint i = 1; i < totals->count; i++) {
        most = totals->items[i].wait_ns > most->wait_ns ? &totals->items[i] : most;
    }
    return most;
}

/* Where the line has only a part of a wait, that is taken to be its end. */
static void set_worst(const Ledger *ledger, Cost *cost, const WaitCount *count) {
    WaitRow wait;
    if (count->count > 0 &&
        query_check(ledger->query, wait_read(ledger->query, count->worst_id, &wait), "waits")) {
        Window span = window_intersect(ledger->window, wait.span);
        span.from = MAX(span.from, span.to - MIN(count->worst_ns, cost->ns));
        cost->worst = (Instance){span, wait.location, wait.state};
        cost->worst_wait = wait.id;
    }
}

static Cost *add_wait_cost(const Ledger *ledger, GArray *costs, const char *kind,
                           const Line *line) {
    Cost *cost = costs_add(costs, kind, line->total.wait_ns);
    const WaitTotal *place = largest_of(&line->by_place);
    cost->pattern = WAIT_KIND_NAMES[place->class.kind];
    cost->region = id_of_region(ledger, place->class.call_path);
    cost->is_inferred = line->inferred_ns > (double)cost->ns / 2;
    return cost;
}

/* False if most of the waiting is in no call. */
static bool say_main_place(const Ledger *ledger, const Cost *cost, const Line *line) {
    if (cost->region == NO_ID || ledger->roles.of_region[cost->region] == ROLE_THREAD_BODY) {
        return false;
    }
    say_main_region(cost->sentence, ledger->query,
                    (TimeOf){cost->region, largest_of(&line->by_place)->wait_ns}, cost->ns);
    return true;
}

static void say_if_inferred(const Cost *cost) {
    if (cost->is_inferred) {
        g_string_append(cost->sentence, " This is inferred from the times of the calls, since the "
                                        "trace does not record whom they wait for.");
    }
}

static void say_straggler(const Ledger *ledger, GString *text, const Straggler *straggler) {
    (straggler->is_process ? say_process : say_location)(text, ledger->query, straggler->location);
}

static void say_waiters(const Ledger *ledger, GString *text, const Straggler *straggler,
                        int64_t ns) {
    const LocationAccount *account = &ledger->locations[straggler->location];
    Waiters waiters = straggler->is_process
                          ? ledger->locations[account->first_of_process].of_process
                          : account->of_location;
    if (straggler->stands_for) {
        g_string_append_printf(text, "%zu slow %s keep the rest waiting for ",
                               straggler->stands_for->count,
                               straggler->is_process ? "processes" : "threads");
        say_duration(text, ns);
        g_string_append(text, " in total");
        return;
    }
    say_straggler(ledger, text, straggler);
    g_string_append(text, " keeps ");
    if (waiters.count == 1) {
        say_location(text, ledger->query, waiters.last);
    } else if (waiters.count > 1) {
        g_string_append_printf(text, "%u others", waiters.count);
    } else {
        g_string_append(text, "others");
    }
    g_string_append(text, " waiting for ");
    say_sum(text, ns, waiters.count);
}

static void say_excess(const Ledger *ledger, GString *text, const Straggler *straggler) {
    const Excess *excess = &straggler->excess;
    g_string_append(text, straggler->stands_for ? " " : " It");
    if (straggler->stands_for) {
        say_straggler(ledger, text, straggler);
    }
    g_string_append(text, straggler->is_slow_at_times
                              ? " has slow phases, in which it spends about "
                              : " spends ");
    say_duration(text, excess->most.ns);
    g_string_append(text, excess->runs_alone ? " " : " more ");
    say_where(text, ledger, (uint32_t)excess->most.id);
    g_string_append(text, excess->runs_alone ? ", where its peers spend none" : " than its peers");
    enum {
        NOTABLE_PARTS = 10
    };
    if (excess->ns - excess->most.ns > excess->ns / NOTABLE_PARTS) {
        g_string_append(text, ", and ");
        say_duration(text, excess->ns - excess->most.ns);
        g_string_append(text, " more in other regions");
    }
    g_string_append_c(text, '.');
}

/* The work in all regions leaves out sleeps, and the time outside any region. */
static void say_if_made_up_for(const Ledger *ledger, GString *text, const Straggler *straggler) {
    const Excess *excess = &straggler->excess;
    bool is_work = excess->most.id < ledger->roles.region_count &&
                   ledger->roles.of_region[excess->most.id] != ROLE_IDLE;
    if (is_work && !straggler->is_slow_at_times && excess->net_ns > 0 &&
        excess->net_ns < excess->ns / 2) {
        g_string_append(text, " Elsewhere it spends less, so in all it works ");
        say_duration(text, excess->net_ns);
        g_string_append(text, " more.");
    }
}

/* Were the work that causes them shared, each worker would be spared its part of the waits. */
static int64_t gain_of_sharing(const Ledger *ledger, const Line *line) {
    return (int64_t)MIN(line->of_work_ns / ledger->workers, (double)ledger_window_ns(ledger));
}

/* Where the work rises from one location to the next, all the waiting goes back to the slowest, but
 * the run gains little from that one. */
static void say_if_graded(const Ledger *ledger, Cost *cost, const Straggler *straggler,
                          const Line *line) {
    static const double FACTOR = 1.25;
    int64_t gain_ns = MIN(gain_of_sharing(ledger, line), straggler->excess.ns);
    if (cost->gain_ns != NO_FIGURE && (double)gain_ns > FACTOR * (double)cost->gain_ns) {
        cost->joint_gain_ns = gain_ns;
        say_gain(
            cost->sentence, ledger,
            " Others would then hold it back. If all shared the work evenly, it could end up to ",
            gain_ns);
    }
}

static void add_straggler(const Ledger *ledger, GArray *costs, const Straggler *straggler,
                          const SlowGroup *group, const Line *line) {
    Cost *cost = add_wait_cost(ledger, costs, "straggler", line);
    cost->cause = straggler->location;
    cost->cause_region = id_of_region(ledger, (uint32_t)straggler->excess.most.id);
    cost->gain_ns = straggler->stands_for ? group->gain_ns : straggler->gain_ns;
    set_worst(ledger, cost, &line->total.of_cause);
    GString *text = cost->sentence;
    say_waiters(ledger, text, straggler, cost->ns);
    WaitKind kind = largest_of(&line->by_place)->class.kind;
    if (!say_main_place(ledger, cost, line)) {
        g_string_append(text, kind == WAIT_AT_FINALIZE ? ", once they have ended"
                                                       : ", much of it outside the recorded calls");
    }
    g_string_append_printf(text, " (%s).", WORDS[kind].label);
    say_excess(ledger, text, straggler);
    say_if_made_up_for(ledger, text, straggler);
    if (straggler->gains_alone) {
        say_gain(text, ledger, " Without that, the run would end ", cost->gain_ns);
    }
    if (group->count > 1 && slow_group_includes(ledger, group, straggler->location)) {
        cost->joint_gain_ns = group->gain_ns;
        say_slow_group(text, ledger, group, straggler->location);
    } else {
        say_if_graded(ledger, cost, straggler, line);
    }
    say_if_inferred(cost);
}

static void say_cause_region(const Ledger *ledger, Cost *cost, const Line *line) {
    const WaitTotal *cause = largest_of(&line->by_cause);
    uint32_t region = cause->class.cause_path;
    GString *text = cost->sentence;
    if (use_of_region(&ledger->roles, region) == USE_MPI_STARTUP) {
        g_string_append(text, " Some ranks end their start-up later than others.");
        return;
    }
    cost->cause_region = id_of_region(ledger, region);
    g_string_append(text, cause->wait_ns > cost->ns / 2 ? " That goes back mostly to time "
                                                        : " The largest part goes back to time ");
    say_where(text, ledger, region);
    bool is_spread = largest_of(&line->by_location)->wait_ns <= cost->ns / 2;
    g_string_append(text, is_spread ? ", and not to one slow location." : ".");
}

static void add_spread_waits(const Ledger *ledger, GArray *costs, WaitKind kind, const Line *line,
                             bool has_stragglers) {
    const char *name = kind == WAIT_IDLE_WORKER ? "idle_threads" : WAIT_KIND_NAMES[kind];
    Cost *cost = add_wait_cost(ledger, costs, name, line);
    set_worst(ledger, cost, has_stragglers ? &line->total.of_cause : &line->total.whole);
    g_string_append(cost->sentence, WORDS[kind].opening);
    g_string_append(cost->sentence, has_stragglers ? "a further " : "");
    say_duration(cost->sentence, cost->ns);
    g_string_append(cost->sentence, line->total.whole.count > 1 ? " in total" : "");
    say_main_place(ledger, cost, line);
    g_string_append_c(cost->sentence, '.');
    if (run_has_wrong_clocks(ledger->query)) {
        g_string_append(cost->sentence, " The clocks disagree, so this may be their error.");
        return;
    }
    say_cause_region(ledger, cost, line);
    if (line->of_mpi_ns > line->of_work_ns &&
        (run_hides_waits(ledger->query) || run_lacks_ranks(ledger->query))) {
        cost->may_hide_waits = true;
        g_string_append(
            cost->sentence,
            " The time in MPI may be waiting that the trace can't show, so the gain is not known.");
    } else if (ledger->is_whole_run) {
        cost->gain_ns = gain_of_sharing(ledger, line);
        say_gain(cost->sentence, ledger,
                 " If all could work during that time, the run could end up to ", cost->gain_ns);
    }
    say_if_inferred(cost);
}

/* The lines of the kinds come first, and then those of the stragglers, who answer for their work
 * alone. */
static size_t line_index(const Ledger *ledger, const Stragglers *stragglers, WaitClass class) {
    if (path_is_parallel_overhead(&ledger->roles, class.cause_path)) {
        return class.kind;
    }
    for (size_t i = 0; i < stragglers->count; i++) {
        if (straggler_includes(ledger, &stragglers->items[i], class.cause)) {
            return WAIT_KIND_COUNT + i;
        }
    }
    return class.kind;
}

static void add_to_line(const Ledger *ledger, Line *line, WaitTotal part) {
    const WaitClass class = part.class;
    wait_total_add(&line->total, &part);
    line->inferred_ns += ledger->is_inferred[class.kind] ? (double)part.wait_ns : 0;
    line->of_work_ns +=
        path_is_parallel_overhead(&ledger->roles, class.cause_path) ? 0 : (double)part.wait_ns;
    bool is_of_mpi = class.cause_path != WAIT_NO_PATH && ledger->roles.is_in_mpi[class.cause_path];
    line->of_mpi_ns += is_of_mpi ? (double)part.wait_ns : 0;
    part.class =
        (WaitClass){class.kind, .call_path = region_of_path(&ledger->roles, class.call_path)};
    wait_totals_add(&line->by_place, &part);
    part.class = (WaitClass){.cause_path = region_of_path(&ledger->roles, class.cause_path)};
    wait_totals_add(&line->by_cause, &part);
    part.class = (WaitClass){.cause = class.cause};
    wait_totals_add(&line->by_location, &part);
}

void find_wait_costs(Ledger *ledger, GArray *costs) {
    SlowGroup group = slow_group_read(ledger);
    Stragglers stragglers = stragglers_find(ledger, &group);
    Line lines[WAIT_KIND_COUNT + MAX_STRAGGLERS] = {0};
    bool has_straggler[WAIT_KIND_COUNT] = {0};
    for (guint i = 0; i < ledger->waits.count; i++) {
        const WaitTotal *part = &ledger->waits.items[i];
        size_t index = line_index(ledger, &stragglers, part->class);
        has_straggler[part->class.kind] |= index >= WAIT_KIND_COUNT;
        add_to_line(ledger, &lines[index], *part);
    }
    for (size_t i = 0; i < stragglers.count; i++) {
        add_straggler(ledger, costs, &stragglers.items[i], &group, &lines[WAIT_KIND_COUNT + i]);
    }
    for (WaitKind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        if (is_worth_a_line(ledger, lines[kind].total.wait_ns)) {
            add_spread_waits(ledger, costs, kind, &lines[kind], has_straggler[kind]);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        wait_totals_clear(&lines[i].by_place);
        wait_totals_clear(&lines[i].by_cause);
        wait_totals_clear(&lines[i].by_location);
    }
}
