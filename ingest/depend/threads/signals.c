/* Waits that something in another thread ends: a condition's signal, a semaphore's post, the end
 * of a task for a taskwait, and the end of a thread for a join. The last one before the call
 * returns is taken to be the one that it waited for. */
#include "ingest/depend/threads/records.h"

/* A thread only starts another if it joins within one in so many parts of that one's life. */
enum {
    PARTS_OF_A_LIFE = 10
};

/* The last two threads to have given one, since a thread may follow its own with a wait. */
typedef struct {
    Part last;
    Part other;
} Signals;

static void note_signal(Signals *signals, const SyncRecord *record) {
    if (signals->last.location != record->location) {
        signals->other = signals->last;
    }
    signals->last = cause_at(record->location, record->time);
}

/* A call in which none came did not wait, or its time ran out. */
static void relate_waits(SyncReader *reader, WaitKind kind) {
    Signals signals = {0};
    int64_t waits = 0;
    for (SyncRecord record; sync_take(reader, &record);) {
        if (record.type == SYNC_RELEASE) {
            note_signal(&signals, &record);
            continue;
        }
        Part cause = signals.last.location != record.location ? signals.last : signals.other;
        if (cause.is_cause && cause.arrival > record.call.entered) {
            write_pair(reader->writer, kind, cause, effect_in(record.location, record.call));
        }
        waits++;
    }
    Coverage *coverage = &reader->writer->coverage;
    if (reader->object == OBJECT_UNNAMED && !signals.last.is_cause) {
        coverage->unchecked[kind] += waits;
        return;
    }
    coverage->checked[kind] += waits;
    coverage->inferred[kind] += reader->object < 0 ? waits : 0;
}

typedef VECTOR(SyncRecord) Ends; /* of threads, in order of time */

/* A thread that only starts others has handed its work to them, and loses nothing until the first
 * of them ends. Returns what is left of its join. */
static Call hand_off(DependencyWriter *writer, const Ends *ends, const SyncRecord *join) {
    Call call = join->call;
    const SyncRecord *end = ends->items;
    while (end < ends->items + ends->count && end->time <= call.entered) {
        end++;
    }
    if (end == ends->items + ends->count ||
        (double)call.entered - (double)end->held_since >
            ((double)end->time - (double)end->held_since) / PARTS_OF_A_LIFE) {
        return call;
    }
    write_pair(writer, WAIT_HANDOFF, cause_at(end->location, end->time),
               effect_in(join->location, stretch_of(call, call.entered, end->time)));
    return stretch_of(call, end->time, call.left);
}

static void write_join(DependencyWriter *writer, const Ends *ends, const SyncRecord *join) {
    g_autofree Part *parts = g_new(Part, ends->count + 1);
    for (size_t i = 0; i < ends->count; i++) {
        parts[i] = cause_at(ends->items[i].location, ends->items[i].time);
    }
    parts[ends->count] = effect_in(join->location, hand_off(writer, ends, join));
    dependency_write(writer, &(Dependency){WAIT_AT_JOIN, false, NO_ID, ends->count + 1, parts});
}

/* A join depends on all threads that have ended since the last one. Those that ended early are
 * joined next, and bound what a replay can gain from the slowest. */
static void relate_joins(SyncReader *reader) {
    Ends ends = {0};
    bool any_has_ended = false;
    for (SyncRecord record; sync_take(reader, &record);) {
        if (record.type == SYNC_RELEASE) {
            *VECTOR_PUSH(ends) = record;
            any_has_ended = true;
            continue;
        }
        if (ends.count > 0) {
            write_join(reader->writer, &ends, &record);
        }
        ends.count = 0;
        if (any_has_ended) {
            count_checked(reader->writer, WAIT_AT_JOIN, true);
        } else {
            reader->writer->coverage.unchecked[WAIT_AT_JOIN]++;
        }
    }
    g_free(ends.items);
}

void relate_signals(SyncReader *reader) {
    while (sync_begin_group(reader)) {
        if (reader->object == OBJECT_THREADS) {
            relate_joins(reader);
        } else {
            relate_waits(reader,
                         reader->object == OBJECT_TASKS ? WAIT_AT_TASKWAIT : WAIT_FOR_SIGNAL);
        }
    }
}
