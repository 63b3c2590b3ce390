/* Draws each location's events into an array, and hands the arrays to the ingest. */
#pragma once

#include "tests/unit/random_trace.h"

void random_events_ingest(TraceShape shape, GRand *random, const char *path, int threads);
