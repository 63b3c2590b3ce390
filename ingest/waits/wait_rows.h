/* Turns each call's delays into its waits, and writes `waits` and their summaries. */
#pragma once

#include "ingest/tables/output.h"

/* The job's items are partitions of the delays. */
void write_waits(const OutputJob *job);
