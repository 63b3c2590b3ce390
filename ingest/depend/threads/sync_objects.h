/* Which lock, condition or barrier a call is about. A trace says so in an attribute of the call, as
 * EZTrace does, or by a span in which the lock is held, as Score-P does. */
#pragma once

#include "ingest/depend/threads/records.h"
#include "ingest/record/details.h"

/* Start with the first two set, and the rest zero. */
typedef struct {
    const Recording *recording;
    size_t partition; /* of the attributes */
    SortedRecords *sorted;
    RecordCursor *cursor;
    const StateAttributes *next;
} SyncObjects;

void sync_objects_clear(SyncObjects *objects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SyncObjects, sync_objects_clear)

/* Either may be OBJECT_UNNAMED. A condition's wait has both. */
typedef struct {
    int64_t lock;
    int64_t other;
} CallObjects;

/* Ask in order of location and state. */
CallObjects sync_objects_of(SyncObjects *objects, uint32_t location, int64_t state);

typedef struct {
    int64_t acquired; /* by its record, which some tracers write when the lock is asked for */
    int64_t granted;  /* no sooner than that */
    int64_t released;
    int64_t object;
    size_t skip; /* 0, or once a call has taken it, how far on to look for one that is not taken */
} Hold;

typedef VECTOR(Hold) Holds;

/* In order of acquisition. */
Holds holds_read(const Recording *recording, uint32_t location);

/* Takes the first that was acquired between two times, and is not yet taken. NULL if none is. */
Hold *holds_take(Holds *holds, int64_t from, int64_t to);
