/* The exact totals of a location's waits in a window: those of whole blocks, and the rows at the
 * window's edges, clipped to it. */
#pragma once

#include "schema/waits.h"
#include "server/query/context.h"

typedef void (*WaitSink)(void *context, const WaitTotal *total);

/* Gives each wait to the sink once, as a part of some total. */
void waits_read(Query *query, uint32_t location, Window window, WaitSink sink, void *context);
