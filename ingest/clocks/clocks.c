#include "ingest/clocks/clocks.h"

#include "ingest/clocks/fit/fit.h"
#include "ingest/clocks/logical/logical_clock.h"
#include "ingest/clocks/violations.h"

#include <inttypes.h>
#include <math.h>

enum {
    NS_PER_MICROSECOND = 1000,
    PARTS_PER_MILLION = 1000000,
};

static bool any_floats(const Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (recording_clock_floats(recording, id)) {
            return true;
        }
    }
    return false;
}

/* If so, and none floats, ticks alone tell what comes first. */
static bool have_one_timebase(const Recording *recording) {
    const Timebase *first = &recording->locations[0].clock.timebase;
    for (uint32_t id = 1; id < recording_location_count(recording); id++) {
        const Timebase *own = &recording->locations[id].clock.timebase;
        if (own->origin != first->origin || own->span != first->span) {
            return false;
        }
    }
    return true;
}

/* The fit is one piece of work, so the first rank does it for all. */
static void gather_lines(Recording *recording) {
    Ranks *ranks = recording->workers->ranks;
    uint32_t count = recording_location_count(recording);
    gather_by_place(ranks, JOBS_ON_FIRST_RANK, FIELDS_OF(recording->locations, count, clock));
}

/* As fit_place_clocks. */
static bool *place_clocks(const Dependencies *dependencies, const ClockGroups *groups) {
    Ranks *ranks = dependencies->recording->workers->ranks;
    bool *is_tied = ranks_is_first(ranks) ? fit_place_clocks(dependencies, groups)
                                          : g_new0(bool, groups->count);
    gather_set_fields(ranks, ITEMS_OF(is_tied, groups->count));
    gather_lines(dependencies->recording);
    return is_tied;
}

/* The locations that don't float share an origin already, so they move as one. */
static void place_floating_clocks(const Dependencies *dependencies) {
    Recording *recording = dependencies->recording;
    uint32_t count = recording_location_count(recording);
    g_autofree uint32_t *leaders = g_new(uint32_t, count);
    uint32_t first_fixed = NO_ID;
    for (uint32_t id = 0; id < count; id++) {
        bool floats = recording_clock_floats(recording, id);
        first_fixed = floats ? first_fixed : MIN(first_fixed, id);
        leaders[id] = floats ? id : first_fixed;
    }
    g_auto(ClockGroups) groups = clock_groups_new(recording, leaders);
    g_autofree bool *is_tied = place_clocks(dependencies, &groups);
    FindingTally unplaced = {0};
    for (uint32_t id = 0; id < count && groups.count > 1; id++) {
        if (recording_clock_floats(recording, id) && !is_tied[groups.of_location[id]]) {
            finding_tally_add(&unplaced, id, NO_FINDING_TIME);
        }
    }
    findings_add(&recording->findings, FINDING_UNPLACED_CLOCK, &unplaced, NULL);
}

/* Threads and GPU streams go with their process, which keeps them in order with each other, unless
 * `is_torn`, which may be NULL, says that they are out of order already. */
static ClockGroups group_by_process(const Recording *recording, const atomic_bool *is_torn) {
    uint32_t count = recording_location_count(recording);
    g_autofree uint32_t *leaders = g_new(uint32_t, count);
    uint32_t process = NO_ID;
    uint32_t leader = NO_ID;
    for (uint32_t id = 0; id < count; id++) {
        uint32_t own_process = definitions_first_of_process(&recording->definitions, id);
        if (recording_clock_floats(recording, id) || (is_torn && is_torn[own_process])) {
            leaders[id] = id;
            continue;
        }
        if (own_process != process) {
            process = own_process;
            leader = id;
        }
        leaders[id] = leader;
    }
    return clock_groups_new(recording, leaders);
}

static const ProcessInfo *process_of(const Recording *recording, uint32_t id) {
    const Definitions *definitions = &recording->definitions;
    const Location *location =
        definitions_location(definitions, id_in_order(definitions->location_order, id));
    return &definitions_process(definitions, location->info.process)->info;
}

/* GPU profilers show a rank's GPUs as processes of their own, on the rank's clock. When collectives
 * move a GPU, its host must follow. */
static ClockGroups group_for_fit(const Recording *recording) {
    if (recording->causality[CAUSALITY_COLLECTIVES].recorded == 0 ||
        !recording_has_role(recording, ROLE_GPU_COLLECTIVE) || any_floats(recording)) {
        return group_by_process(recording, NULL);
    }
    uint32_t count = recording_location_count(recording);
    g_autofree uint32_t *leaders = g_new(uint32_t, count);
    for (uint32_t id = 0; id < count; id++) {
        int64_t rank = process_of(recording, id)->rank;
        bool follows = id > 0 && rank >= 0 && rank == process_of(recording, id - 1)->rank;
        leaders[id] =
            follows ? leaders[id - 1] : definitions_first_of_process(&recording->definitions, id);
    }
    return clock_groups_new(recording, leaders);
}

static bool check_length(Recording *recording, GError **error) {
    TimeSpan span = trace_span(recording);
    return failure_check(&recording->workers->failure, error) &&
           recording_set_duration(recording, (Wide)(span.last - span.first), error);
}

static void report_correction(Recording *recording, const ClockGroups *processes) {
    g_autofree bool *is_counted = g_new0(bool, processes->count);
    FindingTally changed = {0};
    int64_t offset = 0;
    int64_t shift = 0;
    double drift = 0;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const Clock *clock = &recording->locations[id].clock;
        offset = MAX(offset, ABS(clock->line.offset));
        drift = MAX(drift, fabs(clock->line.drift));
        shift = MAX(shift, clock->warp.largest_ns);
        bool *counted = &is_counted[processes->of_location[id]];
        if (!*counted && (clock->line.offset != 0 || clock->line.drift != 0 || clock->warp.count)) {
            *counted = true;
            changed.count++;
        }
    }
    g_autofree char *detail = g_strdup_printf(
        "offsets up to %.3f µs, drifts up to %.3f ppm, and local shifts up to %.3f µs",
        (double)offset / NS_PER_MICROSECOND, drift * PARTS_PER_MILLION,
        (double)shift / NS_PER_MICROSECOND);
    /* The detail is true of them all together, so it is counted once. */
    if (changed.count > 0) {
        changed.count--;
        findings_add(&recording->findings, FINDING_CLOCK_CORRECTED, &changed, NULL);
        findings_add(&recording->findings, FINDING_CLOCK_CORRECTED, &(FindingTally){.count = 1},
                     detail);
    }
}

static bool correct(const Dependencies *dependencies, GError **error) {
    Recording *recording = dependencies->recording;
    g_auto(ClockGroups) processes = group_for_fit(recording);
    if (recording->dialect.zeros_differ) {
        g_free(place_clocks(dependencies, &processes));
        clock_groups_clear(&processes);
        processes = group_by_process(recording, NULL);
    }
    if (ranks_is_first(recording->workers->ranks)) {
        fit_correct_clocks(dependencies, &processes);
    }
    gather_lines(recording);
    if (!check_length(recording, error)) {
        return false;
    }
    g_autofree atomic_bool *is_torn = g_new0(atomic_bool, recording_location_count(recording));
    Violations fitted = violations_count(dependencies, is_torn);
    Violations remaining = fitted;
    if (violations_exist(&fitted)) {
        g_auto(ClockGroups) groups = group_by_process(recording, is_torn);
        logical_clock_apply(dependencies, &groups);
        remaining = violations_count(dependencies, NULL);
    }
    for (CausalityKind kind = 0; kind < CAUSALITY_KINDS; kind++) {
        recording->causality[kind].after_fit = fitted.found[kind].count;
        recording->causality[kind].remaining = remaining.found[kind].count;
        findings_add(&recording->findings, FINDING_CONTRADICTORY_ORDER, &remaining.found[kind],
                     NULL);
    }
    report_correction(recording, &processes);
    return true;
}

static void report_violations(Recording *recording, const Coverage *coverage,
                              const Violations *violations) {
    static const FindingKind FINDINGS[CAUSALITY_KINDS] = {
        [CAUSALITY_MESSAGES] = FINDING_BACKWARD_MESSAGE,
        [CAUSALITY_COLLECTIVES] = FINDING_BACKWARD_COLLECTIVE,
    };
    for (CausalityKind kind = 0; kind < CAUSALITY_KINDS; kind++) {
        int64_t count = violations->found[kind].count;
        recording->causality[kind] = (Causality){coverage->bound[kind], count, count, count};
        findings_add(&recording->findings, FINDINGS[kind], &violations->found[kind], NULL);
    }
}

/* Makes time count from the first event again. */
static bool set_origin(Recording *recording, GError **error) {
    if (!check_length(recording, error)) {
        return false;
    }
    int64_t origin = trace_span(recording).first;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        Clock *clock = &recording->locations[id].clock;
        clock->origin = origin;
        clock->is_changed = origin != 0 || clock->line.offset != 0 || clock->line.drift != 0 ||
                            clock->warp.count > 0;
    }
    return true;
}

bool clocks_settle(const Dependencies *dependencies, bool keep_recorded, GError **error) {
    Recording *recording = dependencies->recording;
    workers_begin_stage(recording->workers, STAGE_CLOCKS, 1);
    recording->keeps_recorded_clocks = keep_recorded;
    bool has_floats = any_floats(recording);
    if (has_floats) {
        place_floating_clocks(dependencies);
    }
    bool is_in_order =
        !has_floats && have_one_timebase(recording) && dependencies->coverage.backwards == 0;
    Violations violations = is_in_order ? (Violations){0} : violations_count(dependencies, NULL);
    report_violations(recording, &dependencies->coverage, &violations);
    bool needs_correction = violations_exist(&violations) || recording->dialect.zeros_differ;
    if (needs_correction && !keep_recorded && !correct(dependencies, error)) {
        return false;
    }
    return set_origin(recording, error);
}
