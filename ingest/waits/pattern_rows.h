/* Writes `wait_patterns`, which says for each kind of wait what the trace lacks to find it. */
#pragma once

#include "ingest/tables/inserter.h"
#include "ingest/waits/delays.h"

void insert_wait_patterns(Inserter *out, const Definitions *definitions, const Coverage *coverage);
