/* Writes `waits` and their summaries. */
#pragma once

#include "ingest/tables/output.h"

/* The job's items are partitions of the waits. */
void write_waits(const OutputJob *job);
