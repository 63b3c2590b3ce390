/* What a location has spent its time on, and when it last met each of its partners, in bounded
 * memory. Time is kept in periods. Old ones are joined, except at a meeting that is remembered, so
 * the time since such a meeting stays exact. */
#pragma once

#include "ingest/analyses/spending.h"
#include "ingest/base/vector.h"
#include "schema/waits.h"

enum {
    REMEMBERED_MEETINGS = 16
};

typedef struct {
    uint32_t path; /* for own time, its index_of_path */
    uint32_t location;
    int64_t ns;
} Spent;

typedef VECTOR(Spent) SpentList;

/* It starts where the one before ends, and so do its entries in both lists. */
typedef struct {
    int64_t end_ns;
    uint32_t own_end;
    uint32_t waiting_end;
} Period;

typedef struct {
    int64_t time_ns;
    uint32_t with; /* the caller's number */
} Meeting;

typedef struct {
    SpentList own;
    SpentList waiting;      /* by the causes that it goes back to */
    VECTOR(Period) periods; /* the first is empty, and ends at 0 */
    size_t room;
    size_t most_periods;
    Spending *scratch;
    int meeting_count;
    Meeting meetings[REMEMBERED_MEETINGS];
} History;

/* The history keeps about `room` entries, and beyond that forgets the smallest. `scratch` may serve
 * many histories, and is empty between calls. */
History history_new(size_t room, Spending *scratch);
void history_clear(History *history);

/* Leaves one empty period in place of all. The meetings stay. */
void history_forget(History *history);

/* Adds a period with the first sums of the own time in the scratch, which a location spent. */
void history_add_own(History *history, int64_t end_ns, uint32_t location);

/* Adds a period that is one wait. */
void history_add_wait(History *history, int64_t end_ns, const WaitCauses *causes);

/* Adds all since a time to one `side` of the sums. A period that it cuts counts in proportion.
 * Of the waiting it adds only the latest `most_waiting_ns`. Returns the waiting that it added. */
int64_t history_sum(const History *history, int64_t since_ns, int64_t most_waiting_ns,
                    Spending *sums, int side);

/* Adds the periods of another history since a time, and one that ends at `end_ns`. */
void history_copy(History *history, const History *other, int64_t since_ns, int64_t end_ns);

void history_note_meeting(History *history, uint32_t with, int64_t time_ns);

/* 0 if none is remembered. */
int64_t history_last_meeting(const History *history, uint32_t with);
