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
    WAIT_KIND_COUNT,
} WaitKind;

/* Ends in NULL. */
extern const char *const WAIT_KIND_NAMES[WAIT_KIND_COUNT + 1];

enum {
    WAIT_BLOCK_ROWS = 64,
    WAIT_FANOUT_BITS = 4,
    WAIT_FANOUT = 1 << WAIT_FANOUT_BITS,
    WAIT_TIERS = 14, /* more than any number of rows needs */
};

static inline int64_t wait_block_rows(int tier) {
    return (int64_t)WAIT_BLOCK_ROWS << (tier * WAIT_FANOUT_BITS);
}

/* The tier whose first block holds all of a location's rows. */
int wait_top_tier(int64_t rows);

typedef struct {
    WaitKind kind;
    uint32_t call_path;
    uint32_t cause;
} WaitClass;

/* The waits of one class. The worst is the longest, and of those the one with the lowest id. */
typedef struct {
    WaitClass class;
    int64_t count;
    int64_t wait_ns; /* stops at INT64_MAX */
    int64_t worst_id;
    int64_t worst_ns;
} WaitTotal;

static inline WaitTotal wait_total_of_one(WaitClass class, int64_t id, int64_t wait_ns) {
    return (WaitTotal){class, 1, wait_ns, id, wait_ns};
}

/* Adds the figures of `part`, whatever its class. */
void wait_total_add(WaitTotal *total, const WaitTotal *part);

/* Totals by class, in the order in which the classes were first added. */
typedef struct {
    GArray *items;       /* WaitTotal */
    GHashTable *numbers; /* by class: an index into `items`, plus 1 */
} WaitTotals;

WaitTotals wait_totals_new(void);
void wait_totals_clear(WaitTotals *totals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WaitTotals, wait_totals_clear)

/* Returns the index of the class. */
guint wait_totals_add(WaitTotals *totals, const WaitTotal *part);
void wait_totals_empty(WaitTotals *totals);

static inline WaitTotal *wait_totals_at(const WaitTotals *totals, guint index) {
    return &g_array_index(totals->items, WaitTotal, index);
}

void wait_total_encode(GByteArray *out, const WaitTotal *total);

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
