/* Polls that the ingest could not take for waits, since their partner is unknown or much time lies
 * between them. That time counts as work, but the thread may only be waiting. */
#pragma once

#include "server/query/costs/timesheet.h"

typedef struct {
    int64_t ns;    /* in MPI_Test, MPI_Iprobe and their like, besides waits */
    int64_t count; /* of those calls, where they are in loops that no waits explain; else 0 */
} Polling;

Polling polling_of(const RegionRoles *roles, const Timesheet *sheet);
