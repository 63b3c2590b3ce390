/* The files that the ranks of a run leave in the temporary folder if it dies before merging. */
#pragma once

#include "ingest/readers/clog2/log.h"

/* The LogFiles of the first run among the InputFiles, one a rank and ordered by rank. Reports the
 * other files and the missing ranks. Returns NULL if no file can be used. */
GArray *spill_files_choose(const GPtrArray *inputs, Import *import, GError **error);
