/* Writes the tables that tell how the times were changed. */
#pragma once

#include "ingest/record/recording.h"
#include "ingest/tables/inserter.h"

void insert_clock_tables(Inserter *out, const Recording *recording);
