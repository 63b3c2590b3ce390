/* What must happen before what: the messages and collectives, in one form. They lie on disk in
 * runs, whose contents don't depend on the number of threads. */
#pragma once

#include "ingest/match/match.h"

typedef struct {
    int64_t ticks;
    int64_t location;
} Moment;

typedef enum {
    DEPENDENCY_MESSAGE,
    DEPENDENCY_COLLECTIVE,
    DEPENDENCY_MUTUAL, /* a collective in which cause i and effect i are one location's part */
} DependencyKind;

/* No effect can come before a cause. There is at least one of each. */
typedef struct {
    DependencyKind kind;
    size_t cause_count;
    size_t effect_count;
    const Moment *causes;
    const Moment *effects;
} Dependency;

enum {
    DEPENDENCY_RUNS = 2 * SHUFFLE_PARTITIONS,
    LEAST_LATENCY_NS = 1, /* an effect that must move is put this long after its cause */
};

typedef struct {
    Recording *recording;
    Spool *spool;
    SpoolRun *runs[DEPENDENCY_RUNS];
} Dependencies;

/* They start with the collectives alone. */
Dependencies dependencies_of_collectives(Recording *recording);
void dependencies_add_messages(Dependencies *dependencies, const Matches *matches);
void dependencies_clear(Dependencies *dependencies);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dependencies, dependencies_clear)

static inline SpoolReader dependencies_open(const Dependencies *dependencies, size_t run) {
    return (SpoolReader){.spool = dependencies->spool, .run = dependencies->runs[run]};
}

/* The moments last until the next call. */
bool dependency_read(SpoolReader *reader, Dependency *dependency);

/* By the clocks as they stand. */
static inline int64_t moment_ns(const Recording *recording, Moment moment) {
    return recording_ns(recording, (uint32_t)moment.location, moment.ticks);
}
