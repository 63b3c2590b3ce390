#include "ingest/clocks/fit/bounds.h"

#include "ingest/base/keys.h"

#include <math.h>

/* Past this many pairs, one is added only for a clock that has few in that direction. */
enum {
    PLENTY_OF_PAIRS = 1 << 14,
    FEW_PAIRS = 4,
};

typedef struct {
    int64_t start_ns;
    double per_ns; /* the part of the span that a nanosecond is */
    uint32_t pairs_from;
    uint32_t pairs_to;
} GroupFacts;

typedef struct {
    const Recording *recording;
    const ClockGroups *groups;
    GroupFacts *facts;
    GArray *pairs;
    GHashTable *numbers[2]; /* of plain and of mutual pairs, counted from 1 */
} Collector;

static ClockPair *find_pair(Collector *collector, uint32_t from, uint32_t to, bool is_mutual) {
    gpointer key = GSIZE_TO_POINTER(key_of_pair(from, to));
    gsize number = GPOINTER_TO_SIZE(g_hash_table_lookup(collector->numbers[is_mutual], key));
    if (number == 0) {
        GroupFacts *source = &collector->facts[from];
        GroupFacts *target = &collector->facts[to];
        if (collector->pairs->len >= PLENTY_OF_PAIRS && source->pairs_from >= FEW_PAIRS &&
            target->pairs_to >= FEW_PAIRS) {
            return NULL;
        }
        source->pairs_from++;
        target->pairs_to++;
        ClockPair pair = {.from = from, .to = to, .is_mutual = is_mutual};
        number = g_array_append_val(collector->pairs, pair)->len;
        g_hash_table_insert(collector->numbers[is_mutual], key, GSIZE_TO_POINTER(number));
    }
    return &g_array_index(collector->pairs, ClockPair, number - 1);
}

static double place_in_span(const Collector *collector, uint32_t group, int64_t ns) {
    const GroupFacts *facts = &collector->facts[group];
    return CLAMP((double)(ns - facts->start_ns) * facts->per_ns, 0.0, 1.0);
}

/* `most_slack` is NAN unless the dependency is mutual. */
static void add_bound(Collector *collector, Moment cause, Moment effect, double most_slack) {
    uint32_t from = collector->groups->of_location[cause.location];
    uint32_t to = collector->groups->of_location[effect.location];
    ClockPair *pair = from == to ? NULL : find_pair(collector, from, to, !isnan(most_slack));
    if (!pair) {
        return;
    }
    int64_t cause_ns = moment_ns(collector->recording, cause);
    int64_t effect_ns = moment_ns(collector->recording, effect);
    double slack = (double)(effect_ns - cause_ns);
    pair->dependencies++;
    if (slack < 0) {
        pair->violations++;
        pair->badness += ilogb(slack) + 1;
    }
    double from_at = place_in_span(collector, from, cause_ns);
    Bound *bound = &pair->bounds[MIN((int)(from_at * PAIR_STRETCHES), PAIR_STRETCHES - 1)];
    if (!bound->exists || slack < bound->slack) {
        *bound = (Bound){true, slack, from_at, place_in_span(collector, to, effect_ns), most_slack};
    }
}

static uint64_t part_ticks(const Dependency *mutual, size_t part) {
    return (uint64_t)mutual->effects[part].ticks - (uint64_t)mutual->causes[part].ticks;
}

/* The shortest part is that of the last to arrive, whatever the clocks' offsets are. */
static void add_mutual(Collector *collector, const Dependency *mutual) {
    size_t last = 0;
    for (size_t i = 1; i < mutual->cause_count; i++) {
        if (part_ticks(mutual, i) < part_ticks(mutual, last)) {
            last = i;
        }
    }
    int64_t length_ns = moment_ns(collector->recording, mutual->effects[last]) -
                        moment_ns(collector->recording, mutual->causes[last]);
    for (size_t i = 0; i < mutual->effect_count; i++) {
        add_bound(collector, mutual->causes[last], mutual->effects[i], 2 * (double)length_ns);
    }
}

static void add_dependency(Collector *collector, const Dependency *dependency) {
    if (dependency->kind == DEPENDENCY_MUTUAL) {
        add_mutual(collector, dependency);
        return;
    }
    for (size_t i = 0; i < dependency->effect_count; i++) {
        add_bound(collector, dependency->causes[0], dependency->effects[i], NAN);
    }
    for (size_t i = 1; i < dependency->cause_count; i++) {
        add_bound(collector, dependency->causes[i], dependency->effects[0], NAN);
    }
}

static GroupFacts *gather_facts(const Recording *recording, const ClockGroups *groups) {
    GroupFacts *facts = g_new0(GroupFacts, groups->count);
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        uint32_t group = groups->of_location[id];
        const ClockLine *line = &recording->locations[id].clock.line;
        facts[group].start_ns = line->since + line->offset;
        facts[group].per_ns = 1 / time_span_length(groups->spans[group]);
    }
    return facts;
}

GArray *bounds_collect(const Dependencies *dependencies, const ClockGroups *groups) {
    g_autofree GroupFacts *facts = gather_facts(dependencies->recording, groups);
    g_autoptr(GHashTable) plain = key_table_new(NULL);
    g_autoptr(GHashTable) mutual = key_table_new(NULL);
    Collector collector = {dependencies->recording,
                           groups,
                           facts,
                           g_array_new(FALSE, FALSE, sizeof(ClockPair)),
                           {plain, mutual}};
    for (size_t run = 0; run < DEPENDENCY_RUNS; run++) {
        g_auto(SpoolReader) reader = dependencies_open(dependencies, run);
        for (Dependency dependency; dependency_read(&reader, &dependency);) {
            add_dependency(&collector, &dependency);
        }
    }
    return collector.pairs;
}
