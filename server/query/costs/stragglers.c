#include "server/query/costs/stragglers.h"

#include "server/query/costs/chance.h"

enum {
    STRAGGLER_FACTOR = 4, /* times the waiting that each of the rest causes on average */
    SCATTER_FACTOR = 5,   /* over three standard deviations, for normal noise */
    CHANCE_FACTOR = 4,    /* standard deviations, which the slowest of equal peers seldom reaches */
    MOST_SUSPECTS = 2 * MAX_STRAGGLERS,
};

/* As LEAST_GAIN, for a group, for what may be chance, and where waits are inferred or hidden, so
 * that the replay is rough.
 */
static const double LEAST_ROUGH_GAIN = 0.05;

/* The waiting that goes back to work, and not to parallel overhead. */
typedef struct {
    int64_t *of_location;
    int64_t *of_process; /* at its first location */
    double all_ns;
    const SlowGroup *group;
} Blame;

static Blame add_up_blame(const Ledger *ledger, const SlowGroup *group) {
    uint32_t count = ledger->query->location_count;
    Blame blame = {g_new0(int64_t, count), g_new0(int64_t, count), 0, group};
    for (guint i = 0; i < ledger->waits.count; i++) {
        const WaitTotal *total = &ledger->waits.items[i];
        uint32_t cause = total->class.cause;
        if (!path_is_parallel_overhead(&ledger->roles, total->class.cause_path)) {
            add_saturating(&blame.of_location[cause], total->wait_ns);
            add_saturating(&blame.of_process[ledger->locations[cause].first_of_process],
                           total->wait_ns);
            blame.all_ns += (double)total->wait_ns;
        }
    }
    return blame;
}

bool straggler_includes(const Ledger *ledger, const Straggler *straggler, uint32_t location) {
    if (straggler->stands_for) {
        return slow_group_includes(ledger, straggler->stands_for, location);
    }
    const LocationAccount *all = ledger->locations;
    return location == straggler->location ||
           (straggler->is_process &&
            all[location].first_of_process == all[straggler->location].first_of_process);
}

static int compare_largest_first(const void *first, const void *second) {
    const TimeOf *a = first;
    const TimeOf *b = second;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

/* A new array of the largest times that reach `least_ns`, with their indexes. */
static GArray *list_largest(const int64_t *times, size_t count, double least_ns, guint most) {
    GArray *largest = g_array_new(FALSE, FALSE, sizeof(TimeOf));
    for (size_t id = 0; id < count; id++) {
        if (times[id] > 0 && (double)times[id] >= least_ns) {
            g_array_append_val(largest, ((TimeOf){(int64_t)id, times[id]}));
        }
    }
    g_array_sort(largest, compare_largest_first); /* stable */
    return g_array_set_size(largest, MIN(largest->len, most));
}

/* Compares the suspect in the regions where it causes waits. */
static Comparison compare(Ledger *ledger, const SlowGroup *group, const Straggler *suspect) {
    size_t count = (size_t)ledger->roles.region_count + 1;
    g_autofree int64_t *by_region = g_new0(int64_t, count);
    for (guint i = 0; i < ledger->waits.count; i++) {
        const WaitTotal *total = &ledger->waits.items[i];
        if (straggler_includes(ledger, suspect, total->class.cause) &&
            !path_is_parallel_overhead(&ledger->roles, total->class.cause_path)) {
            uint32_t region = region_of_path(&ledger->roles, total->class.cause_path);
            add_saturating(&by_region[ledger_leader_of(ledger, region)], total->wait_ns);
        }
    }
    g_autoptr(GArray) largest = list_largest(
        by_region, count, LEAST_OF_A_REGION * (double)suspect->blamed_ns, MAX_COMPARED_REGIONS);
    uint32_t regions[MAX_COMPARED_REGIONS];
    for (guint i = 0; i < largest->len; i++) {
        regions[i] = (uint32_t)g_array_index(largest, TimeOf, i).id;
    }
    return compare_with_peers(ledger, group, suspect->location, regions, largest->len);
}

static int64_t replayed_gain(const Ledger *ledger, const Straggler *suspect) {
    int64_t gain_ns = NO_FIGURE;
    if (!suspect->is_process) {
        gain_ns = run_gain(ledger->query, "location", suspect->location);
    }
    uint32_t first = ledger->locations[suspect->location].first_of_process;
    bool is_alone =
        suspect->location == first && (first + 1 == ledger->query->location_count ||
                                       ledger->locations[first + 1].first_of_process != first);
    return suspect->is_process || is_alone ? run_gain(ledger->query, "process", first) : gain_ns;
}

/* The waiting that goes back to a suspect and is inferred. */
typedef struct {
    double ns;
    bool is_unrecorded; /* some of it since the suspect is far busier than the rest */
} Inferred;

static Inferred add_up_inferred(const Ledger *ledger, const Straggler *suspect) {
    Inferred inferred = {0};
    for (guint i = 0; i < ledger->waits.count; i++) {
        const WaitTotal *total = &ledger->waits.items[i];
        if (ledger->is_inferred[total->class.kind] &&
            straggler_includes(ledger, suspect, total->class.cause)) {
            inferred.ns += (double)total->wait_ns;
            inferred.is_unrecorded |= total->class.kind == WAIT_UNRECORDED;
        }
    }
    return inferred;
}

static int64_t loss_of_each_waiter(const Ledger *ledger, TimeOf blamed) {
    return blamed.ns / MAX(ledger->locations[blamed.id].of_location.count, 1);
}

/* The replay says what the run gains if the suspect is as fast as its peers ever are, and it can't
 * gain more than the excess. A part of the run has no replay, and goes by what each waiter loses.
 * With no records, a replay misses the waits that are handed on, so the excess is the better guess.
 */
static int64_t gain_alone(const Ledger *ledger, const Straggler *suspect, Inferred inferred) {
    if (!ledger->is_whole_run) {
        TimeOf blamed = {suspect->location, suspect->blamed_ns};
        return MIN(loss_of_each_waiter(ledger, blamed), suspect->excess.ns);
    }
    return inferred.is_unrecorded ? suspect->excess.ns
                                  : MIN(replayed_gain(ledger, suspect), suspect->excess.ns);
}

static bool is_notable(const Ledger *ledger, int64_t ns, double least) {
    Window span = ledger->is_whole_run ? run_span_read(ledger->query) : ledger->window;
    return ns > 0 && (double)ns >= least * (double)(span.to - span.from);
}

/* A wait's small shares go to its largest, so the waits don't show all the regions of a location
 * that is slow in everything, as on a throttled CPU. Its whole work does. */
static bool is_slow_throughout(const Ledger *ledger, const SlowGroup *group,
                               const Straggler *suspect, int64_t all_work_ns) {
    static const double FACTOR = 1.1;
    return (!ledger->is_whole_run || slow_group_includes(ledger, group, suspect->location)) &&
           (double)all_work_ns > FACTOR * (double)suspect->excess.ns && suspect->excess.ns > 0;
}

static bool is_most(const Blame *blame, int64_t blamed_ns) {
    return (double)blamed_ns > blame->all_ns / 2;
}

/* Where all differ by chance, one is still the slowest, but it causes only a part of the waiting.
 */
static bool may_be_chance(const Blame *blame, const Straggler *suspect) {
    return !is_most(blame, suspect->blamed_ns) &&
           suspect->excess.most.ns / SCATTER_FACTOR < suspect->excess.scatter_ns;
}

/* Where others cause waits too, a thread's excess must stand out from what its peers differ by. In
 * a part of the run, the question is who was slow there, for whatever reason. Many are not slow
 * together by chance, and a GPU's streams can't be cut at the same calls. */
static bool is_chance(Ledger *ledger, const Blame *blame, const Straggler *suspect) {
    static const double NEARLY_ALL = 0.9;
    const Excess *excess = &suspect->excess;
    bool is_one = !suspect->stands_for && !ledger->locations[suspect->location].is_stream;
    if (!ledger->is_whole_run || !is_one ||
        (double)suspect->blamed_ns > NEARLY_ALL * blame->all_ns) {
        return false;
    }
    Chance chance = chance_among_peers(ledger, suspect->location, suspect->is_process,
                                       (uint32_t)excess->most.id);
    return excess->most.ns / CHANCE_FACTOR < chance.of_region_ns &&
           excess->net_ns / CHANCE_FACTOR <= chance.of_work_ns;
}

/* Its total hides that a location is slow in some steps, if it is fast in others. It takes both
 * the replay and several waiters to show that. */
static void note_if_slow_at_times(const Ledger *ledger, Straggler *suspect) {
    static const double FACTOR = 1.5;
    int64_t lost_ns = loss_of_each_waiter(ledger, (TimeOf){suspect->location, suspect->blamed_ns});
    int64_t ns = MIN(lost_ns, replayed_gain(ledger, suspect));
    Excess *excess = &suspect->excess;
    bool has_witnesses = ledger->locations[suspect->location].of_location.count > 1;
    if (has_witnesses && excess->most.id != NO_ID && (double)ns > FACTOR * (double)excess->ns) {
        suspect->is_slow_at_times = true;
        excess->ns = excess->most.ns = ns;
    }
}

static void admit_if_worth_it(Ledger *ledger, const Blame *blame, Straggler suspect,
                              int64_t all_work_ns, GArray *admitted) {
    const SlowGroup *group = blame->group;
    Inferred inferred = add_up_inferred(ledger, &suspect);
    bool is_rough = run_hides_waits(ledger->query) || inferred.ns > (double)suspect.blamed_ns / 2;
    double least = is_rough || may_be_chance(blame, &suspect) ? LEAST_ROUGH_GAIN : LEAST_GAIN;
    bool has_company = group->count > 1 && slow_group_includes(ledger, group, suspect.location);
    bool is_throughout = is_slow_throughout(ledger, group, &suspect, all_work_ns);
    if (is_throughout) {
        suspect.excess.ns = all_work_ns;
    } else if (ledger->is_whole_run && !is_rough && !has_company &&
               is_most(blame, suspect.blamed_ns)) {
        note_if_slow_at_times(ledger, &suspect);
    }
    int64_t gain_ns = is_throughout && ledger->is_whole_run && !inferred.is_unrecorded
                          ? MIN(group->gain_ns, all_work_ns)
                          : gain_alone(ledger, &suspect, inferred);
    bool is_only_joint =
        has_company && (suspect.stands_for || is_throughout || inferred.is_unrecorded);
    suspect.gains_alone = !is_only_joint && is_notable(ledger, gain_ns, least);
    suspect.gain_ns = ledger->is_whole_run && !is_only_joint ? gain_ns : NO_FIGURE;
    bool is_worth_it =
        suspect.gains_alone || (has_company && is_notable(ledger, suspect.excess.ns, least));
    if (is_worth_it && !is_chance(ledger, blame, &suspect)) {
        g_array_append_val(admitted, suspect);
    }
}

/* Returns what goes back to the whole group, and sets the member's thread that causes most. */
static int64_t blame_of_group(const Ledger *ledger, const Blame *blame, TimeOf *leader) {
    int64_t sum_ns = 0;
    for (uint32_t id = 0; id < ledger->query->location_count && blame->group->count > 0; id++) {
        if (slow_group_includes(ledger, blame->group, id)) {
            add_saturating(&sum_ns, blame->of_location[id]);
            keep_most(leader, (TimeOf){id, blame->of_location[id]});
        }
    }
    return sum_ns;
}

static void examine_group(Ledger *ledger, const Blame *blame, SlowGroup *group, GArray *admitted) {
    TimeOf leader = {0};
    int64_t blamed_ns = blame_of_group(ledger, blame, &leader);
    if (!is_most(blame, blamed_ns) || !is_notable(ledger, group->gain_ns, LEAST_ROUGH_GAIN)) {
        group->count = 0;
    } else if (group->count > MAX_STRAGGLERS) {
        Straggler all = {(uint32_t)leader.id, group->is_of_processes, blamed_ns,
                         .stands_for = group};
        Comparison comparison = compare(ledger, group, &all);
        all.excess = all.is_process ? comparison.over_others : comparison.over_siblings;
        admit_if_worth_it(ledger, blame, all, comparison.over_others.net_ns, admitted);
    }
}

/* Spares the comparison with its peers, which may read them all again, where it would not matter.
 */
static bool may_be_notable(const Ledger *ledger, TimeOf blamed) {
    return ledger->is_whole_run ||
           is_notable(ledger, loss_of_each_waiter(ledger, blamed), LEAST_GAIN);
}

/* A process is slow as a whole if its leading thread is hardly slower than its siblings. */
static void examine_process(Ledger *ledger, const Blame *blame, TimeOf process, GArray *admitted) {
    uint32_t first = (uint32_t)process.id;
    uint32_t end = first + 1;
    while (end < ledger->query->location_count &&
           ledger->locations[end].first_of_process == first) {
        end++;
    }
    g_autoptr(GArray) threads =
        list_largest(blame->of_location + first, end - first, 0, MAX_STRAGGLERS);
    for (guint i = 0; i < threads->len; i++) {
        TimeOf thread = g_array_index(threads, TimeOf, i);
        bool is_large = (double)thread.ns >= LEAST_OF_A_STRAGGLER * blame->all_ns;
        TimeOf at_most = {first + thread.id, i == 0 ? process.ns : thread.ns};
        if ((i > 0 && !is_large) || !may_be_notable(ledger, at_most)) {
            return;
        }
        Straggler suspect = {first + (uint32_t)thread.id, .blamed_ns = thread.ns};
        Comparison comparison = compare(ledger, blame->group, &suspect);
        if (i == 0 && comparison.over_siblings.ns < comparison.over_others.ns / 2) {
            Straggler whole = {suspect.location, true, process.ns,
                               .excess = comparison.over_others};
            admit_if_worth_it(ledger, blame, whole, comparison.over_others.net_ns, admitted);
            return;
        }
        suspect.excess = comparison.over_siblings;
        if (is_large) {
            admit_if_worth_it(ledger, blame, suspect, comparison.over_others.net_ns, admitted);
        }
    }
}

static int compare_blame(const void *first, const void *second) {
    const Straggler *a = first;
    const Straggler *b = second;
    return (a->blamed_ns < b->blamed_ns) - (a->blamed_ns > b->blamed_ns);
}

/* In a trace of GPUs alone, they take the place of threads. */
static uint32_t count_threads(const Ledger *ledger, const Straggler *straggler) {
    uint32_t threads = 0;
    uint32_t gpus = 0;
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        const LocationAccount *account = &ledger->locations[id];
        if (!straggler || straggler_includes(ledger, straggler, id)) {
            threads += account->is_thread;
            gpus += account->is_stream && account->first_of_gpu == id;
        }
    }
    return threads > 0 ? threads : MAX(gpus, 1);
}

static bool has_suspect_in(const Ledger *ledger, const GArray *admitted, uint32_t first) {
    bool is_found = false;
    for (guint i = 0; i < admitted->len; i++) {
        const Straggler *suspect = &g_array_index(admitted, Straggler, i);
        is_found |= ledger->locations[suspect->location].first_of_process == first ||
                    straggler_includes(ledger, suspect, first);
    }
    return is_found;
}

/* The waiting that goes back to acquitted processes, and would stay without them. Someone must be
 * the first worker that a master waits for, and that says nothing about who else is slow. */
static double unavoidable_ns(const Ledger *ledger, const GArray *processes,
                             const GArray *admitted) {
    double sum_ns = 0;
    for (guint i = 0; i < processes->len && ledger->is_whole_run; i++) {
        TimeOf process = g_array_index(processes, TimeOf, i);
        int64_t gain_ns = run_gain(ledger->query, "process", process.id);
        if (gain_ns != NO_FIGURE && !has_suspect_in(ledger, admitted, (uint32_t)process.id)) {
            sum_ns += MAX((double)process.ns - (double)gain_ns * ledger->workers, 0);
        }
    }
    return sum_ns;
}

/* As many of the leading suspects as stand out from all that follow them. */
static Stragglers choose(const Ledger *ledger, double all_ns, const GArray *admitted) {
    Stragglers stragglers = {0};
    double rest_ns = all_ns;
    double others = count_threads(ledger, NULL);
    for (guint i = 0; i < MIN(admitted->len, MAX_STRAGGLERS); i++) {
        const Straggler *suspect = &g_array_index(admitted, Straggler, i);
        double threads = count_threads(ledger, suspect);
        stragglers.items[i] = *suspect;
        rest_ns -= (double)suspect->blamed_ns;
        others -= threads;
        if (others > 0 &&
            (double)suspect->blamed_ns / threads >= STRAGGLER_FACTOR * rest_ns / others) {
            stragglers.count = i + 1;
        }
    }
    return stragglers;
}

Stragglers stragglers_find(Ledger *ledger, SlowGroup *group) {
    if (ledger->waits.count == 0 || run_has_wrong_clocks(ledger->query)) {
        return (Stragglers){0};
    }
    Blame blame = add_up_blame(ledger, group);
    g_autoptr(GArray) processes = list_largest(blame.of_process, ledger->query->location_count,
                                               LEAST_OF_A_STRAGGLER * blame.all_ns, MOST_SUSPECTS);
    g_autoptr(GArray) admitted = g_array_new(FALSE, FALSE, sizeof(Straggler));
    examine_group(ledger, &blame, group, admitted);
    /* A large group causes most of the waiting, and its line says who is in it. */
    bool has_large_group = admitted->len > 0;
    for (guint i = 0; i < processes->len && !has_large_group; i++) {
        examine_process(ledger, &blame, g_array_index(processes, TimeOf, i), admitted);
    }
    g_array_sort(admitted, compare_blame); /* stable */
    Stragglers stragglers =
        choose(ledger, blame.all_ns - unavoidable_ns(ledger, processes, admitted), admitted);
    g_free(blame.of_location);
    g_free(blame.of_process);
    return stragglers;
}
