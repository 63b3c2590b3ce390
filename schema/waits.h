/* The kinds of wait, and the summaries of the tables `waits` and `critical_path`.
 *
 * A location's waits never overlap, and are in order of time. They are cut into blocks: block
 * `position` of tier 0 holds WAIT_BLOCK_ROWS rows from position * WAIT_BLOCK_ROWS, and each higher
 * tier joins WAIT_FANOUT blocks, up to the tier that has only one. A block's blob holds its
 * WaitTotals. */
#pragma once

#include "schema/varint.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Where a call waits for several reasons, an instant goes to the first of them. */
typedef enum {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_AT_BARRIER,
    WAIT_AT_NXN,
    WAIT_EARLY_REDUCE,
    WAIT_LATE_BROADCAST,
    WAIT_EARLY_SCAN,
    WAIT_AT_FENCE,
    WAIT_AT_IO,
    WAIT_AT_CREATE,
    WAIT_AT_FINALIZE,
    WAIT_UNRECORDED,        /* in an MPI call with no record, while a far busier rank works */
    WAIT_AT_THREAD_BARRIER, /* from here on, between the threads of a process */
    WAIT_AT_JOIN,
    WAIT_AT_TASKWAIT,
    WAIT_IDLE_WORKER,
    WAIT_FOR_LOCK,
    WAIT_FOR_SIGNAL,
    WAIT_KIND_COUNT,
    /* No loss, and so no row of `waits`: another location does this one's work meanwhile, as a GPU
     * does for its host. Those of threads are in `handoffs`, whose blocks are like those of waits,
     * and whose classes have only a call path. */
    WAIT_HANDOFF = WAIT_KIND_COUNT,
} WaitKind;

/* Ends in NULL. */
extern const char *const WAIT_KIND_NAMES[WAIT_KIND_COUNT + 1];

static inline bool wait_is_of_threads(WaitKind kind) {
    return kind >= WAIT_AT_THREAD_BARRIER;
}

enum {
    WAIT_BLOCK_ROWS = 128,
    WAIT_FANOUT_BITS = 4,
    WAIT_FANOUT = 1 << WAIT_FANOUT_BITS,
    WAIT_TIERS = 14, /* more than any number of rows needs */
};

static inline int64_t wait_block_rows(int tier) {
    return (int64_t)WAIT_BLOCK_ROWS << (tier * WAIT_FANOUT_BITS);
}

/* The tier whose first block holds all of a location's rows. */
int wait_top_tier(int64_t rows);

/* Stands for the call path of time that lies in no state. */
#define WAIT_NO_PATH UINT32_MAX

/* The part of a wait that goes back to one call path on one location: its delay cost. */
typedef struct {
    uint32_t location;
    uint32_t path;
    int64_t ns;
} CauseShare;

enum {
    MAX_CAUSE_SHARES = 16 /* a further one has the id wait * MAX_CAUSE_SHARES + its index */
};

/* The shares add up to the wait, and the largest is first. There is at least one. */
typedef struct {
    int count;
    CauseShare shares[MAX_CAUSE_SHARES];
} WaitCauses;

typedef struct {
    WaitKind kind;
    uint32_t call_path;
    uint32_t cause;
    uint32_t cause_path;
} WaitClass;

/* The worst is the longest, and of those the one with the lowest id. */
typedef struct {
    int64_t count;
    int64_t worst_id;
    int64_t worst_ns;
} WaitCount;

/* The shares of one class. A wait may be in several classes, and must count once when they are
 * added up. So `whole` has it with its first share. `of_cause` has it with the first share of each
 * cause, and as long as all the shares of that cause. */
typedef struct {
    WaitClass class;
    int64_t wait_ns; /* stops at INT64_MAX */
    WaitCount whole;
    WaitCount of_cause;
} WaitTotal;

/* Sets a total for each share of a wait, of which only `wait_ns` may count, as at a window's edge.
 * The cause in `class` is passed over. */
void wait_totals_of_one(WaitClass class, int64_t id, int64_t wait_ns, const WaitCauses *causes,
                        WaitTotal totals[MAX_CAUSE_SHARES]);

/* Adds the figures of `part`, whatever its class. */
void wait_total_add(WaitTotal *total, const WaitTotal *part);

/* Totals by class, in the order in which the classes were first added. Start as {0}. */
typedef struct {
    WaitTotal *items;
    guint count;
    guint *slots;     /* by a class's hash: an index into `items`, plus 1 */
    guint slot_count; /* a power of 2, and twice the room in `items` */
} WaitTotals;

void wait_totals_clear(WaitTotals *totals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WaitTotals, wait_totals_clear)

/* Returns the index of the class. */
guint wait_totals_add(WaitTotals *totals, const WaitTotal *part);
void wait_totals_empty(WaitTotals *totals);

void wait_totals_encode(GByteArray *out, const WaitTotal *totals, guint count);

/* Reads the next total of a blob. Returns false if it is damaged. */
bool wait_total_decode(ByteReader *reader, uint32_t location_count, WaitTotal *total);

/* The critical path's segments are cut into blocks of equal count. `critical_path_blocks` has each
 * block's time by each of these. */
typedef enum {
    PATH_BY_REGION,
    PATH_BY_LOCATION,
    PATH_SUBJECT_COUNT,
} PathSubject;

/* The subjects after those have the time by region of one location each. */
static inline int64_t path_subject_of_location(uint32_t location) {
    return (int64_t)PATH_SUBJECT_COUNT + location;
}

enum {
    PATH_BLOCK_MIN_ROWS = 32,
    PATH_MAX_BLOCKS = 1024,
};

static inline int64_t path_block_rows(int64_t segments) {
    return MAX((int64_t)PATH_BLOCK_MIN_ROWS, segments / PATH_MAX_BLOCKS + 1);
}
