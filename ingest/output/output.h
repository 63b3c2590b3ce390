/* The trace file while it is written. It knows nothing of what the tables mean.
 *
 * Order of calls: output_open; any number of rounds of output_plan and then output_run, whose jobs
 * write the large tables as pages; output_end_pages; then, on the first rank alone,
 * output_begin_inserts for the small tables, and output_finish. */
#pragma once

#include "ingest/exchange/jobs.h"
#include "ingest/output/inserter.h"
#include "ingest/output/tile_store.h"

typedef struct Output Output;

/* What one job has of its own. */
typedef struct {
    Output *output;
    void *context; /* as it was planned */
    TileStore *store;
    Batch items;
} OutputJob;

typedef void (*JobWriter)(const OutputJob *job);

/* How much work an item is, in rows of about the cost of a state. */
typedef int64_t (*RowCounter)(const void *context, size_t item);

/* Creates the file with its empty tables. */
Output *output_open(const char *path, Workers *workers, Spool *spool, GError **error);
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* A writer of a table's pages, for one job. */
TableWriter *output_open_table(Output *output, const char *name);

/* Takes the rows of a WITHOUT ROWID table until output_end_pages; see page_file_keyed_table. */
RowSorter *output_keyed_table(Output *output, const char *name, RecordShape shape);

/* Adds jobs to the next round, each for a batch of neighbouring items. A job belongs on the rank of
 * its first item, but any may run it. */
void output_plan(Output *output, JobWriter write, void *context, size_t items, RowCounter rows_of,
                 JobPlaces item_places);

/* Runs the planned jobs on all workers, the longest first. */
void output_run(Output *output, Stage stage);

/* Collective. Takes up to a quarter of the planned work out of the next round, in jobs that are
 * small enough to keep all workers busy to the end of a round of their own. */
void output_hold_back(Output *output);
void output_run_held_back(Output *output, Stage stage);

void output_end_pages(Output *output);

/* NULL after a failure of any job. */
Inserter *output_begin_inserts(Output *output, GError **error);

/* Commits the inserts. */
bool output_finish(Output *output, GError **error);
