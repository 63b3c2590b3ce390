#include "ingest/clocks/violations.h"

typedef struct {
    const Dependencies *dependencies;
    atomic_bool *is_torn;
    Violations *by_run;
} Count;

static void note_torn(const Count *count, Moment cause, Moment effect) {
    const Definitions *definitions = &count->dependencies->recording->definitions;
    uint32_t process = definitions_first_of_process(definitions, (uint32_t)effect.location);
    if (cause.location != effect.location &&
        process == definitions_first_of_process(definitions, (uint32_t)cause.location)) {
        count->is_torn[process] = true;
    }
}

static void check(const Count *count, const Ordering *ordering, Violations *violations) {
    const Recording *recording = count->dependencies->recording;
    Moment latest = ordering->causes[0];
    int64_t latest_ns = INT64_MIN;
    for (size_t i = 0; i < ordering->cause_count; i++) {
        int64_t ns = moment_ns(recording, ordering->causes[i]);
        if (ns > latest_ns) {
            latest = ordering->causes[i];
            latest_ns = ns;
        }
    }
    CausalityKind kind =
        ordering->kind == ORDERING_MESSAGE ? CAUSALITY_MESSAGES : CAUSALITY_COLLECTIVES;
    for (size_t i = 0; i < ordering->effect_count; i++) {
        Moment effect = ordering->effects[i];
        if (moment_ns(recording, effect) < latest_ns) {
            finding_tally_add(&violations->found[kind], (uint32_t)effect.location, effect.ticks);
            if (count->is_torn) {
                note_torn(count, latest, effect);
            }
        }
    }
}

static void check_run(void *context, int worker G_GNUC_UNUSED, size_t run) {
    Count *count = context;
    Violations violations = {0};
    g_auto(OrderingReader) reader = orderings_open(count->dependencies, run);
    for (Ordering ordering; ordering_read(&reader, &ordering);) {
        check(count, &ordering, &violations);
    }
    count->by_run[run] = violations;
}

Violations violations_count(const Dependencies *dependencies, atomic_bool *is_torn) {
    guint runs = dependencies->runs->len;
    g_autofree Violations *by_run = g_new0(Violations, runs);
    Count count = {dependencies, is_torn, by_run};
    const Recording *recording = dependencies->recording;
    Ranks *ranks = recording->workers->ranks;
    jobs_share(recording->workers, runs, dependency_places(dependencies), check_run, &count);
    gather_set_fields(ranks, ITEMS_OF(by_run, runs));
    gather_set_fields(ranks, ITEMS_OF(is_torn, is_torn ? recording_location_count(recording) : 0));
    Violations all = {0};
    for (size_t run = 0; run < runs; run++) {
        for (CausalityKind kind = 0; kind < CAUSALITY_KINDS; kind++) {
            finding_tally_merge(&all.found[kind], &count.by_run[run].found[kind]);
        }
    }
    return all;
}
