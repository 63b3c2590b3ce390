/* Undoes the ingest's clock correction; schema/trace.sql gives the formula. */
#pragma once

#include "server/query/context.h"

/* Nanoseconds from the first event as recorded, exact but for rounding. */
int64_t recorded_time(Query *query, uint32_t location, int64_t time);
