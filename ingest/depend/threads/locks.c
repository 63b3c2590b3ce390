/* Locks and critical sections. A wait is followed back from its end: to the thread that released
 * the lock last, then to the one that released it before that one took it, and so on. That also
 * keeps apart the locks that a trace doesn't name. A thread that got a lock at once depends on
 * nobody, so a replay does not keep the order of locks that were free. */
#include "ingest/depend/threads/records.h"

enum {
    /* So that many threads on one lock cost no more than a few, a wait through more turns than
     * this is followed in so many strides, each of which may pass over short turns. */
    MOST_STRIDES = 16
};

typedef struct {
    int64_t acquired;
    int64_t released;
    int64_t location;
} Turn;

typedef VECTOR(Turn) Turns; /* in order of release */

/* How many of the first `count` were released by a time. */
static size_t released_by(const Turns *turns, size_t count, int64_t time) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (turns->items[middle].released <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void write_piece(DependencyWriter *writer, const SyncRecord *wait, const Turn *turn,
                        int64_t from, int64_t to) {
    write_pair(writer, WAIT_FOR_LOCK, cause_at(turn->location, turn->released),
               effect_in(wait->location, stretch_of(wait->call, from, to)));
}

static void write_wait(DependencyWriter *writer, const Turns *turns, const SyncRecord *wait) {
    int64_t entered = wait->call.entered;
    size_t first = released_by(turns, turns->count, entered);
    size_t end = turns->count;
    if (end > first && turns->items[end - 1].location == wait->location) {
        end--; /* the release of this very section */
    }
    int64_t stride = end - first > MOST_STRIDES ? (wait->time - entered) / MOST_STRIDES + 1 : 0;
    const Turn *holder = NULL;
    int64_t piece_end = wait->time;
    while (end > first) {
        const Turn *turn = &turns->items[end - 1];
        bool is_new =
            turn->location != wait->location && (!holder || turn->location != holder->location);
        if (is_new && holder) {
            write_piece(writer, wait, holder, turn->released, piece_end);
            piece_end = turn->released;
        }
        holder = is_new ? turn : holder;
        size_t before = released_by(turns, end - 1, turn->acquired);
        end = MIN(before, released_by(turns, end - 1, MAX(turn->released - stride, entered)) + 1);
    }
    if (holder) {
        write_piece(writer, wait, holder, entered, piece_end);
    }
}

/* A release may be recorded a little after the next thread has got the lock. */
static void end_turn_of_other(Turns *turns, const SyncRecord *record) {
    Turn *last = turns->count > 0 ? VECTOR_LAST(*turns) : NULL;
    if (last && last->location != record->location) {
        last->released = MIN(last->released, record->time);
    }
}

/* A thread that takes a nested lock again goes on with its turn. */
static void add_turn(Turns *turns, const SyncRecord *record) {
    Turn turn = record->type == SYNC_HOLD
                    ? (Turn){record->time, record->left, record->location}
                    : (Turn){record->held_since, record->time, record->location};
    if (turns->count == 0 || VECTOR_LAST(*turns)->released <= turn.released) {
        *VECTOR_PUSH(*turns) = turn;
    }
}

void relate_locks(SyncReader *reader) {
    Turns turns = {0};
    while (sync_begin_group(reader)) {
        Coverage *coverage = &reader->writer->coverage;
        bool is_unnamed = reader->object == OBJECT_UNNAMED;
        int64_t waits = 0;
        turns.count = 0;
        for (SyncRecord record; sync_take(reader, &record);) {
            end_turn_of_other(&turns, &record);
            if (record.type != SYNC_ACQUIRE) {
                add_turn(&turns, &record);
            } else {
                write_wait(reader->writer, &turns, &record);
                waits++;
            }
        }
        if (is_unnamed && turns.count == 0) {
            coverage->unchecked[WAIT_FOR_LOCK] += waits;
        } else {
            coverage->checked[WAIT_FOR_LOCK] += waits;
            coverage->inferred[WAIT_FOR_LOCK] += is_unnamed ? waits : 0;
        }
    }
    g_free(turns.items);
}
