/* Writes the tables of what was recorded: definitions, states, samples, messages and so on.
 *
 * Order of calls: tables_new, the two plans, tables_gather once the jobs have run, tables_insert on
 * the first rank, tables_free. */
#pragma once

#include "ingest/depend/matching.h"
#include "ingest/output/output.h"
#include "ingest/states/nested_step.h"

typedef struct Tables Tables;

Tables *tables_new(Recording *recording, const Matches *matches, Output *output);
void tables_free(Tables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tables, tables_free)

void tables_plan_states(Tables *tables, StepWatchers watchers, Output *output);
void tables_plan_rest(Tables *tables, Output *output);
void tables_gather(Tables *tables);
void tables_insert(Tables *tables, Inserter *out);
