/* The threads that take traces from the queue and have them ingested. */
#pragma once

#include "server/jobs/ingest_child.h"
#include "server/library/library.h"

typedef struct Workers Workers;

Workers *workers_start(const Library *library, IngestLimits limits, GError **error);

/* Says that a trace was queued. Those of other servers are found a moment later without this. */
void workers_wake(Workers *workers);

/* Stops the running ingests. Their traces stay queued. */
void workers_stop(Workers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workers, workers_stop)
