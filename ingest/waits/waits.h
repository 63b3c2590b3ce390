/* Turns each call's delays into its waits, in one pass through the trace's time, and finds the
 * critical path from them. */
#pragma once

#include "ingest/waits/blame.h"
#include "ingest/waits/critical_path.h"
#include "ingest/waits/delays.h"

typedef struct {
    Coverage coverage;
    Shuffle *by_location; /* Waits, in partitions that follow the locations */
    CriticalPath path;
} Waits;

/* The delays must be settled. */
Waits waits_find(const Delays *delays);
void waits_clear(Waits *waits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Waits, waits_clear)
