/* Who must wait for whom. Messages, collectives, thread teams and locks all become one type: a
 * dependency, whose effects can't come before its causes. They are made once, and both the clocks
 * and the analyses read them.
 *
 * They lie on disk in runs, whose contents don't depend on the number of threads. A new source of
 * dependencies is one more call of dependencies_add. */
#pragma once

#include "ingest/depend/known_calls.h"
#include "ingest/record/holders.h"
#include "ingest/record/recording.h"
#include "schema/waits.h"

#include <stdatomic.h>

/* For a completion that lasts as long as the trace, which its own clock may have no tick for. */
#define END_OF_TRACE INT64_MAX

/* One location's part in a dependency. Times are ticks. */
typedef struct {
    int64_t arrival; /* when it was ready, as by entering its call; NO_CALL_TIME if unknown */
    Call completion; /* where it may wait for the others */
    int64_t start;   /* these two are its records, which the clocks must keep in order */
    int64_t end;
    uint32_t location;
    bool is_cause;    /* the effects wait for its arrival */
    bool is_effect;   /* its completion waits for the causes */
    bool start_binds; /* no end that binds can come before this start */
    bool end_binds;
} Part;

typedef struct {
    WaitKind kind;
    /* An effect may not need every cause, so it waited only for those that arrived before it left.
     */
    bool is_loose;
    /* Where all parts leave together: a number below MAX_MEETINGS, which is the same each time
     * that these locations meet, such as a communicator's. Else NO_ID. */
    uint32_t meeting;
    size_t count;
    const Part *parts;
} Dependency;

enum {
    MAX_MEETINGS = 1 << 30,
    FIRST_TEAM_MEETING = MAX_MEETINGS / 2,      /* plus a location; those below are communicators */
    ALL_RANKS_MEETING = FIRST_TEAM_MEETING - 1, /* where the communicator is not known */
};

/* The ticks in the blocking MPI calls of one role. */
typedef struct {
    double all;
    double unrecorded; /* in those that no dependency explains */
    int64_t unrecorded_count;
} CallTimes;

static inline void call_times_add(CallTimes *sum, const CallTimes *part) {
    sum->all += part->all;
    sum->unrecorded += part->unrecorded;
    sum->unrecorded_count += part->unrecorded_count;
}

/* How far the trace shows each kind of wait. The counts are of effects. */
typedef struct {
    int64_t checked[WAIT_KIND_COUNT];
    int64_t unchecked[WAIT_KIND_COUNT]; /* they have records, which lack what is needed */
    int64_t inferred[WAIT_KIND_COUNT];  /* of the checked, those whose partners no record names */
    int64_t arrows;                     /* pairs that are no MPI messages */
    int64_t lone_ends;                  /* of messages, with no partner */
    int64_t initial_tasks;              /* of OpenMP, which are never left */
    int64_t bound[CAUSALITY_KINDS];     /* ends that some start binds */
    int64_t backwards;                  /* dependencies with such an end at an earlier tick */
    CallTimes calls[ROLE_COUNT];        /* set by dependencies_add_inferred */
} Coverage;

/* Whether so many calls lack records, or messages a partner, that waits must have been missed. */
bool coverage_hides_waits(const Coverage *coverage);

typedef struct {
    Recording *recording;
    Spool *spool;
    GPtrArray *runs; /* SpoolRun */
    KnownCalls known_calls;
    GMutex lock; /* for the coverage */
    Coverage coverage;
} Dependencies;

Dependencies *dependencies_new(Recording *recording);
void dependencies_free(Dependencies *dependencies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dependencies, dependencies_free)

/* Makes room once they have all been read. Only the coverage stays. */
void dependencies_drop_runs(Dependencies *dependencies);

/* Fills one run, and adds to its `coverage` what it could and could not check. */
typedef struct {
    Dependencies *dependencies;
    int worker;
    SpoolWriter spool;
    Coverage coverage;
} DependencyWriter;

typedef void (*DependencySource)(void *context, size_t job, DependencyWriter *writer);

/* Shares out the jobs. Each adds one run, which all ranks can then read. */
void dependencies_add(Dependencies *dependencies, size_t jobs, JobPlaces places,
                      DependencySource source, void *context);

/* A WAIT_LATE_SENDER of two parts, the sender first, also stands for the way back: its reader
 * follows it with a loose WAIT_LATE_RECEIVER. */
void dependency_write(DependencyWriter *writer, const Dependency *dependency);

/* For a part that is not written, since it is known to wait for nobody. */
void dependency_note_call(const DependencyWriter *writer, const Part *part);

/* Whether a state, counted from 0 on its location, completes a part that is written or noted. Only
 * on the rank that holds the location, which hears of the others' parts in known_calls_gather. */
bool dependencies_know_call(const Dependencies *dependencies, uint32_t location, int64_t state);

typedef struct {
    SpoolReader spool;
    VECTOR(Part) parts;
    bool has_way_back; /* the last was a message */
} DependencyReader;

/* For a job for each run. */
JobPlaces dependency_places(const Dependencies *dependencies);

DependencyReader dependencies_open(const Dependencies *dependencies, size_t run);
void dependency_reader_clear(DependencyReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DependencyReader, dependency_reader_clear)

/* The parts last until the next call. */
bool dependency_read(DependencyReader *reader, Dependency *dependency);
