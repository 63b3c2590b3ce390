/* The markers that tools such as Vampir and Scalasca add to a trace. They have a file of their own,
 * and may concern any part of the run, so they get a location of their own, after all others. */
#pragma once

#include "ingest/readers/otf2/trace.h"

/* Reads them and, if there are any, defines their location. Call it after the others are imported.
 */
void otf2_import_markers(Otf2Trace *trace);

void otf2_add_markers(const Otf2Trace *trace, Track *track);
