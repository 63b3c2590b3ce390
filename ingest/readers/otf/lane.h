/* Puts the events of one location in the order that the ingest takes: operations at their ends, and
 * markers, which OTF keeps in other files, among the rest. */
#pragma once

#include "ingest/import.h"

/* Each kind of operation has its own ids. */
typedef enum {
    OPERATION_COLLECTIVE,
    OPERATION_FILE,
    OPERATION_TRANSFER,
    OPERATION_KIND_COUNT,
} OperationKind;

typedef struct {
    Import *import;
    uint32_t location;
    Track *track;      /* NULL where events go to import_event */
    GSequence *agenda; /* events whose time has not come; NULL until there is one */
    int64_t next_due;
    GHashTable *open[OPERATION_KIND_COUNT]; /* arrays of Events by id; NULL until there is one */
    int64_t open_count;
    int64_t lost_count; /* operations with only a begin or only an end */
} Lane;

Lane lane_new(Import *import, uint32_t location);
void lane_clear(Lane *lane);

/* Adds the next event, after those that were due before it. */
void lane_add(Lane *lane, const Event *event);

/* Keeps an event until its time. Its attributes are copied; other text must last. */
void lane_schedule(Lane *lane, const Event *event);

/* Notes an operation that has begun. Its text must last. */
void lane_begin(Lane *lane, OperationKind kind, uint64_t id, const Event *event);

/* Takes out the Events that began with this id. NULL if there are none. */
GArray *lane_end(Lane *lane, OperationKind kind, uint64_t id);

bool lane_has_open(const Lane *lane, OperationKind kind);

/* Adds all that is still to come. */
void lane_finish(Lane *lane);
