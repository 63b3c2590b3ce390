#include "ingest/clocks/fit/fit.h"

#include "ingest/base/keys.h"
#include "ingest/clocks/fit/centre.h"

#include <math.h>

/* Drift hides which dependency of a stretch is the tightest, so later rounds find better bounds. */
enum {
    LEAST_ROUNDS = 2,
    MOST_ROUNDS = 3,
};

/* Ten times what a poor quartz does. More would be fitting noise. */
static const double MOST_DRIFT = 0.002;

/* Lines are kept if they leave no more than this part of the badness. */
static const double WORTHWHILE = 0.75;

/* One-way traffic with fewer violations than this is left to the logical clock. */
static const double MANY_VIOLATIONS = 0.1;

typedef struct {
    const Dependencies *dependencies;
    const ClockGroups *groups;
    ClockLine *lines; /* by group */
    GArray *pairs;    /* by those lines */
    ClockGraph graph;
    bool *is_fitted; /* by component */
} Fit;

static void set_lines(const Fit *fit) {
    Recording *recording = fit->dependencies->recording;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        Clock *clock = &recording->locations[id].clock;
        clock->line = fit->lines[fit->groups->of_location[id]];
        clock->is_changed = true;
    }
}

static void apply_lines(Fit *fit) {
    set_lines(fit);
    g_clear_pointer(&fit->pairs, g_array_unref);
    fit->pairs = bounds_collect(fit->dependencies, fit->groups);
}

/* The clocks may have offsets already, but no drift. */
static Fit fit_begin(const Dependencies *dependencies, const ClockGroups *groups) {
    const Recording *recording = dependencies->recording;
    Fit fit = {.dependencies = dependencies, .groups = groups};
    fit.lines = g_new0(ClockLine, groups->count);
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        TimeSpan span = groups->spans[groups->of_location[id]];
        int64_t offset = recording->locations[id].clock.line.offset;
        int64_t since = span.first <= span.last ? span.first - offset : 0;
        fit.lines[groups->of_location[id]] = (ClockLine){since, offset, 0};
    }
    apply_lines(&fit);
    fit.graph = clock_graph_new(fit.pairs, groups->count);
    fit.is_fitted = g_new0(bool, fit.graph.component_count);
    return fit;
}

static void fit_clear(Fit *fit) {
    g_free(fit->lines);
    g_array_unref(fit->pairs);
    clock_graph_clear(&fit->graph);
    g_free(fit->is_fitted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)

static void add_offset(ClockLine *line, double ns) {
    double sum = (double)line->offset + ns;
    line->offset = llround(CLAMP(sum, (double)-MAX_DURATION_NS, (double)MAX_DURATION_NS));
}

static void centre(Fit *fit, bool with_drift) {
    uint32_t count = fit->groups->count;
    g_autofree TiltRange *tilts = with_drift ? g_new(TiltRange, count) : NULL;
    for (uint32_t group = 0; tilts && group < count; group++) {
        double length = time_span_length(fit->groups->spans[group]);
        double drift = fit->lines[group].drift;
        tilts[group] = (TiltRange){(-MOST_DRIFT - drift) * length, (MOST_DRIFT - drift) * length};
    }
    g_autofree Change *changes =
        centre_clocks(&(CentreTask){fit->pairs, &fit->graph, count, fit->is_fitted, tilts});
    for (uint32_t group = 0; group < count; group++) {
        ClockLine *line = &fit->lines[group];
        add_offset(line, changes[group].offset);
        line->drift += changes[group].tilt / time_span_length(fit->groups->spans[group]);
        line->drift = CLAMP(line->drift, -MOST_DRIFT, MOST_DRIFT);
    }
}

static int compare_offsets(gconstpointer a, gconstpointer b, gpointer lines) {
    const ClockLine *all = lines;
    return order_of(all[*(const uint32_t *)a].offset, all[*(const uint32_t *)b].offset);
}

/* Restates a line so that it leads to the time that `reference` was added to. */
static void undo_line(ClockLine *line, ClockLine reference) {
    double elapsed = (double)(line->since - reference.since + line->offset - reference.offset);
    add_offset(line, (double)-reference.offset - elapsed * reference.drift / (1 + reference.drift));
    line->drift = (line->drift - reference.drift) / (1 + reference.drift);
}

typedef enum {
    REFER_TO_MEDIAN,   /* if only one clock is off, then only that one changes */
    REFER_TO_EARLIEST, /* each component starts at 0 */
} Reference;

/* Chooses the clock of each component that stays as it is. */
static void refer(Fit *fit, Reference reference) {
    const ClockGraph *graph = &fit->graph;
    uint32_t count = fit->groups->count;
    g_autofree uint32_t *order = g_memdup2(graph->order, count * sizeof *order);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t component = graph->component[order[first]];
        while (end < count && graph->component[order[end]] == component) {
            end++;
        }
        if (!fit->is_fitted[component]) {
            continue;
        }
        g_qsort_with_data(order + first, (int)(end - first), sizeof *order, compare_offsets,
                          fit->lines);
        uint32_t place = reference == REFER_TO_MEDIAN ? (end - first) / 2 : 0;
        ClockLine line = fit->lines[order[first + place]];
        for (uint32_t i = first; i < end; i++) {
            undo_line(&fit->lines[order[i]], line);
        }
    }
}

/* Returns a new array, by component. */
static double *inner_badness(const Fit *fit) {
    double *badness = g_new0(double, fit->graph.component_count);
    for (guint i = 0; i < fit->pairs->len; i++) {
        const ClockPair *pair = &g_array_index(fit->pairs, ClockPair, i);
        if (clock_graph_is_inner(&fit->graph, pair)) {
            badness[fit->graph.component[pair->from]] += pair->badness;
        }
    }
    return badness;
}

static bool has_inner_violations(const Fit *fit) {
    g_autofree double *badness = inner_badness(fit);
    for (uint32_t component = 0; component < fit->graph.component_count; component++) {
        if (badness[component] > 0) {
            return true;
        }
    }
    return false;
}

static void drop_poor_lines(Fit *fit, const double *badness_before, const ClockLine *lines_before) {
    g_autofree double *badness = inner_badness(fit);
    bool has_dropped = false;
    for (uint32_t group = 0; group < fit->groups->count; group++) {
        uint32_t component = fit->graph.component[group];
        if (badness[component] > WORTHWHILE * badness_before[component]) {
            fit->lines[group] = lines_before[group];
            has_dropped = true;
        }
    }
    if (has_dropped) {
        apply_lines(fit);
    }
}

static int compare_sources(gconstpointer a, gconstpointer b, gpointer graph) {
    const uint32_t *component = ((const ClockGraph *)graph)->component;
    return order_of(component[((const ClockPair *)a)->from],
                    component[((const ClockPair *)b)->from]);
}

static void shift_one_way_receivers(Fit *fit) {
    const ClockGraph *graph = &fit->graph;
    g_autofree double *shifts = g_new0(double, graph->component_count);
    g_array_sort_with_data(fit->pairs, compare_sources, &fit->graph);
    for (guint i = 0; i < fit->pairs->len; i++) {
        const ClockPair *pair = &g_array_index(fit->pairs, ClockPair, i);
        double source_shift = shifts[graph->component[pair->from]];
        bool has_many = (double)pair->violations >= MANY_VIOLATIONS * (double)pair->dependencies;
        if (clock_graph_is_inner(graph, pair) || (source_shift == 0 && !has_many)) {
            continue;
        }
        double *shift = &shifts[graph->component[pair->to]];
        for (const Bound *bound = pair->bounds; bound < pair->bounds + PAIR_STRETCHES; bound++) {
            if (bound->exists && bound->slack < source_shift) {
                *shift = MAX(*shift, source_shift - bound->slack + LEAST_LATENCY_NS);
            }
        }
    }
    for (uint32_t group = 0; group < fit->groups->count; group++) {
        add_offset(&fit->lines[group], shifts[graph->component[group]]);
    }
    set_lines(fit);
}

void fit_correct_clocks(const Dependencies *dependencies, const ClockGroups *groups) {
    g_auto(Fit) fit = fit_begin(dependencies, groups);
    g_autofree ClockLine *lines_before = g_memdup2(fit.lines, groups->count * sizeof(ClockLine));
    g_autofree double *badness_before = inner_badness(&fit);
    for (uint32_t component = 0; component < fit.graph.component_count; component++) {
        fit.is_fitted[component] = badness_before[component] > 0;
    }
    bool is_due = has_inner_violations(&fit);
    for (int round = 1; is_due; round++) {
        centre(&fit, true);
        refer(&fit, REFER_TO_MEDIAN);
        apply_lines(&fit);
        is_due = round < LEAST_ROUNDS || (round < MOST_ROUNDS && has_inner_violations(&fit));
    }
    drop_poor_lines(&fit, badness_before, lines_before);
    shift_one_way_receivers(&fit);
}

bool *fit_place_clocks(const Dependencies *dependencies, const ClockGroups *groups) {
    g_auto(Fit) fit = fit_begin(dependencies, groups);
    memset(fit.is_fitted, true, fit.graph.component_count * sizeof(bool));
    centre(&fit, false);
    refer(&fit, REFER_TO_EARLIEST);
    apply_lines(&fit);
    shift_one_way_receivers(&fit);
    bool *is_tied = g_new0(bool, groups->count);
    for (guint i = 0; i < fit.pairs->len; i++) {
        const ClockPair *pair = &g_array_index(fit.pairs, ClockPair, i);
        is_tied[pair->from] = is_tied[pair->to] = true;
    }
    return is_tied;
}
