/* Turns locations' steps into states, with their depths, exclusive times and summaries. */
#pragma once

#include "ingest/tables/output.h"

/* The job's items are locations. */
void nest_locations(const OutputJob *job);
