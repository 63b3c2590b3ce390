/* What the walk through each thread's calls hands to the passes that relate threads to each other.
 * Each pass reads its records in groups: those of one process and object, in order of time. Times
 * are ticks. */
#pragma once

#include "ingest/depend/dependencies.h"
#include "ingest/record/track_context.h"

typedef enum {
    PASS_TEAMS,
    PASS_BARRIERS,
    PASS_LOCKS,
    PASS_SIGNALS,
    PASS_COUNT,
} ThreadPass;

/* Of equal times, these come in this order. */
typedef enum {
    SYNC_MASTER_VISIT, /* to a parallel region */
    SYNC_NESTED_FORK,  /* a thread enters a parallel region within another */
    SYNC_WORKER_VISIT, /* `call` is the gap before it, if the worker was idle in that */
    SYNC_BARRIER,      /* at its entry; `call` is its last stretch with no task */
    SYNC_STRETCH,      /* an earlier such stretch, at the same time as its barrier */
    SYNC_RELEASE,      /* of a lock, or a signal, or the end of a task or a thread */
    SYNC_ACQUIRE,      /* the end of a wait for a release, which lies in `call` */
    SYNC_HOLD,         /* of a lock, from when it is granted */
} SyncType;

/* The other objects are hashes, and not negative. */
enum {
    OBJECT_UNNAMED = -1, /* any lock or condition that the trace doesn't name */
    OBJECT_TASKS = -2,
    OBJECT_THREADS = -3,
    OBJECT_TEAM = -4,
};

typedef struct {
    int64_t process; /* its first location */
    int64_t object;
    int64_t time;
    int64_t order; /* the type; for barriers, how many the thread has entered before */
    int64_t location;
    int64_t number; /* counts a thread's records */

    int64_t type; /* a SyncType */
    union {
        int64_t left;       /* a visit or a hold */
        int64_t held_since; /* the release of a lock; at the end of a thread, its start */
    };
    Call call;
    Call last_barrier; /* of a visit that ends with one */
    Call gap_after;    /* a visit, up to the next step; unknown for a worker that is not idle */
} SyncRecord;

/* What is known of a location before its calls are walked. */
typedef struct {
    bool is_walked; /* it is a thread with states, and not the only one of its process */
    bool is_in_team;
    bool synchronises;    /* it calls a library of threads */
    uint32_t master;      /* its process's first thread that is in a team, or NO_ID */
    int64_t initial_task; /* the state in which OMPT wraps all of a master's regions, or NO_STATE */
    int64_t first;        /* this and the next are the times of steps */
    int64_t last;
} ThreadFacts;

typedef struct {
    const SortedRecords *sorted;
    RecordCursor *cursor;
    const SyncRecord *next; /* NULL after the last */
    int64_t process;        /* this and the next are the present group's */
    int64_t object;
    const ThreadFacts *threads; /* by location */
    DependencyWriter *writer;
} SyncReader;

/* Moves on to the next group, once all of the last is taken. */
static inline bool sync_begin_group(SyncReader *reader) {
    if (reader->next) {
        reader->process = reader->next->process;
        reader->object = reader->next->object;
    }
    return reader->next != NULL;
}

/* False at the end of the group. */
static inline bool sync_take(SyncReader *reader, SyncRecord *record) {
    const SyncRecord *next = reader->next;
    if (!next || next->process != reader->process || next->object != reader->object) {
        return false;
    }
    *record = *next;
    reader->next = record_cursor_next(reader->cursor);
    return true;
}

/* Each takes all of a reader's records. */
void relate_teams(SyncReader *reader);
void relate_barriers(SyncReader *reader);
void relate_locks(SyncReader *reader);
void relate_signals(SyncReader *reader);

typedef VECTOR(Part) PartList;

static inline Part cause_at(int64_t location, int64_t arrival) {
    return (Part){.arrival = arrival, .location = (uint32_t)location, .is_cause = true};
}

static inline Part effect_in(int64_t location, Call call) {
    return (Part){call.entered, call, .location = (uint32_t)location, .is_effect = true};
}

static inline Call stretch_of(Call call, int64_t from, int64_t to) {
    call.entered = from;
    call.left = to;
    return call;
}

static inline uint32_t meeting_of_team(int64_t process) {
    return FIRST_TEAM_MEETING + (uint32_t)process;
}

static inline void write_pair(DependencyWriter *writer, WaitKind kind, Part cause, Part effect) {
    const Part parts[] = {cause, effect};
    dependency_write(writer, &(Dependency){kind, false, NO_ID, G_N_ELEMENTS(parts), parts});
}

static inline void count_checked(DependencyWriter *writer, WaitKind kind, bool is_inferred) {
    writer->coverage.checked[kind]++;
    writer->coverage.inferred[kind] += is_inferred;
}
