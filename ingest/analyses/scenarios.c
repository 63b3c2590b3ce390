#include "ingest/analyses/scenarios.h"

#include "ingest/base/standouts.h"
#include "schema/blame.h"
#include "schema/saturating.h"

static const Use REPLAYED_USES[] = {USE_MPI,     USE_OPENMP_SYNC,    USE_THREAD_SYNC, USE_IO,
                                    USE_MEMORY,  USE_TRACING,        USE_GPU_SYNC,    USE_GPU_COPY,
                                    USE_GPU_API, USE_GPU_COLLECTIVE, USE_GPU_TRANSFER};

enum {
    MOST_SUSPECTS = 2 * MAX_STRAGGLERS /* of threads, and again of processes */
};
G_STATIC_ASSERT(SCENARIO_IDEAL + 1 + G_N_ELEMENTS(REPLAYED_USES) + 2 * MOST_SUSPECTS + 1 <=
                MAX_SCENARIOS);

typedef struct {
    const Causes *causes;
    const Recording *recording;
    Scenarios *scenarios;
    uint32_t of_use[USE_COUNT];
    uint32_t *of_region; /* with one more for the time outside any state */
} Choice;

static uint32_t add_scenario(Scenarios *scenarios, const char *without, uint32_t location) {
    scenarios->items[scenarios->count] = (Scenario){without, location, NULL};
    return 1U << scenarios->count++;
}

static void add_uses(Choice *choice) {
    bool is_used[USE_COUNT] = {0};
    for (uint32_t region = 0; region < recording_region_count(choice->recording); region++) {
        is_used[role_use(recording_region_info(choice->recording, region)->role)] = true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(REPLAYED_USES); i++) {
        Use use = REPLAYED_USES[i];
        if (is_used[use]) {
            choice->of_use[use] = add_scenario(choice->scenarios, use_name(use), NO_ID);
        }
    }
}

/* The location that stands for a suspect. */
static uint32_t suspect_of(const Choice *choice, uint32_t location, bool is_process) {
    return is_process ? definitions_first_of_process(&choice->recording->definitions, location)
                      : location;
}

static bool is_alone_in_process(const Choice *choice, uint32_t location) {
    uint32_t next = location + 1;
    return suspect_of(choice, location, true) == location &&
           (next == recording_location_count(choice->recording) ||
            suspect_of(choice, next, true) == next);
}

static void add_locations(Choice *choice, uint32_t first, bool is_process, uint32_t bit) {
    uint32_t count = recording_location_count(choice->recording);
    for (uint32_t id = first; id < count && suspect_of(choice, id, is_process) == first; id++) {
        choice->scenarios->of_location[id] |= bit;
    }
}

/* Small regions are left alone, unless they cause most of the waiting, as numbered ranges can. */
static double least_cut_ns(const Sums *by_region, int64_t blamed_ns) {
    double least_ns = LEAST_OF_A_REGION * (double)blamed_ns;
    double small_ns = 0;
    for (uint32_t i = 0; i < by_region->count; i++) {
        double ns = (double)by_region->items[i].sums[0];
        small_ns += ns < least_ns ? ns : 0;
    }
    return small_ns > (double)blamed_ns / 2 ? 0 : least_ns;
}

/* It cuts the suspect's time in the regions that cause waits down to its floors, so it shows the
 * most that the run could gain. The query bounds that by the suspect's excess over its peers. */
static void add_suspect(Choice *choice, const KeySums *suspect, bool is_process) {
    uint32_t first = (uint32_t)suspect->key;
    uint32_t bit = add_scenario(choice->scenarios, is_process ? "process" : "location", first);
    const Sums *costs = &choice->causes->costs;
    g_auto(Sums) by_region = {0};
    for (uint32_t i = 0; i < costs->count; i++) {
        if (suspect_of(choice, key_high(costs->items[i].key), is_process) == first) {
            add_saturating(sums_of(&by_region, key_low(costs->items[i].key)),
                           costs->items[i].sums[0]);
        }
    }
    double least_ns = least_cut_ns(&by_region, suspect->sums[0]);
    for (uint32_t i = 0; i < by_region.count; i++) {
        if ((double)by_region.items[i].sums[0] >= least_ns) {
            choice->of_region[by_region.items[i].key] |= bit;
        }
    }
    add_locations(choice, first, is_process, bit);
}

static void add_suspects(Choice *choice, bool are_processes) {
    const Sums *costs = &choice->causes->costs;
    g_auto(Sums) suspects = {0};
    double all_ns = 0;
    for (uint32_t i = 0; i < costs->count; i++) {
        uint32_t suspect = suspect_of(choice, key_high(costs->items[i].key), are_processes);
        add_saturating(sums_of(&suspects, suspect), costs->items[i].sums[0]);
        all_ns += (double)costs->items[i].sums[0];
    }
    sums_sort(&suspects);
    for (uint32_t i = 0; i < MIN(suspects.count, MOST_SUSPECTS); i++) {
        const KeySums *suspect = &suspects.items[i];
        bool is_large = (double)suspect->sums[0] >= LEAST_OF_A_STRAGGLER * all_ns;
        if (is_large && (are_processes || !is_alone_in_process(choice, (uint32_t)suspect->key))) {
            add_suspect(choice, suspect, are_processes);
        }
    }
}

static bool blames_streams(const Choice *choice) {
    const Sums *costs = &choice->causes->costs;
    double lead_ns = 0;
    for (uint32_t i = 0; i < costs->count; i++) {
        double ns = (double)costs->items[i].sums[0];
        lead_ns += location_is_stream(choice->recording, key_high(costs->items[i].key)) ? ns : -ns;
    }
    return lead_ns > 0;
}

/* The work of each process's busiest thread or, where there is one process, of each thread. Where
 * most waiting goes back to GPUs, streams take the place of threads. */
static GArray *list_workers(const Choice *choice, bool are_processes) {
    GArray *workers = g_array_new(FALSE, FALSE, sizeof(Contender));
    bool are_streams = blames_streams(choice);
    for (uint32_t id = 0; id < recording_location_count(choice->recording); id++) {
        if (location_is_stream(choice->recording, id) != are_streams) {
            continue;
        }
        Contender own = {suspect_of(choice, id, are_processes),
                         (double)choice->causes->worked_ns[id]};
        Contender *last =
            workers->len > 0 ? &g_array_index(workers, Contender, workers->len - 1) : NULL;
        if (last && last->location == own.location) {
            last->value = MAX(last->value, own.value);
        } else if (own.value > 0) {
            g_array_append_val(workers, own);
        }
    }
    return workers;
}

/* Slow locations hide each other: the run gains little from any one, and some cause no wait. And
 * one that is slow in everything has no leading region. So those that work far more than the rest
 * are also tried together, in all their regions. */
static void add_slow_group(Choice *choice) {
    uint32_t count = recording_location_count(choice->recording);
    bool are_processes = suspect_of(choice, count - 1, true) != 0;
    g_autoptr(GArray) workers = list_workers(choice, are_processes);
    Contender *all = (Contender *)workers->data;
    const RunSpan *span = choice->causes->span;
    double least_ns = LEAST_GAIN * (double)(span->to_ns - span->from_ns);
    size_t members = standouts_count(all, workers->len, least_ns, MAX_SLOW_GROUP);
    if (members == 0) {
        return;
    }
    Scenario *scenario = &choice->scenarios->items[choice->scenarios->count];
    uint32_t bit =
        add_scenario(choice->scenarios, are_processes ? "processes" : "locations", NO_ID);
    choice->scenarios->of_slow_group = bit;
    scenario->members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < members; i++) {
        g_array_append_val(scenario->members, all[i].location);
        add_locations(choice, all[i].location, are_processes, bit);
    }
    for (uint32_t region = 0; region <= recording_region_count(choice->recording); region++) {
        choice->of_region[region] |= bit;
    }
}

static PathMasks masks_of(const Choice *choice, uint32_t path) {
    const PathFacts *facts = path_facts_of(choice->causes->paths, path);
    uint32_t ideal = facts->is_overhead ? 1U << SCENARIO_IDEAL : 0;
    return (PathMasks){choice->of_use[facts->use] | ideal,
                       facts->is_overhead ? 0 : choice->of_region[facts->region]};
}

Scenarios scenarios_choose(const Causes *causes) {
    const Recording *recording = causes->waits->recording;
    guint paths = recording->paths.in_file->len;
    Scenarios scenarios = {.of_path = g_new(PathMasks, paths + 1),
                           .of_location = g_new0(uint32_t, recording_location_count(recording))};
    g_autofree uint32_t *of_region = g_new0(uint32_t, recording_region_count(recording) + 1);
    Choice choice = {causes, recording, &scenarios, .of_region = of_region};
    add_scenario(&scenarios, "nothing", NO_ID);
    add_scenario(&scenarios, "parallel_overhead", NO_ID);
    add_uses(&choice);
    add_suspects(&choice, true);
    add_suspects(&choice, false);
    add_slow_group(&choice);
    for (uint32_t index = 0; index <= paths; index++) {
        scenarios.of_path[index] = masks_of(&choice, path_of_index(index));
    }
    return scenarios;
}

void scenarios_clear(Scenarios *scenarios) {
    for (int i = 0; i < scenarios->count; i++) {
        g_clear_pointer(&scenarios->items[i].members, g_array_unref);
    }
    g_free(scenarios->of_path);
    g_free(scenarios->of_location);
}
