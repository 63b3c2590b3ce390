/* Imports the system tree, the processes and the locations of an OTF2 trace. */
#pragma once

#include "ingest/readers/otf2/trace.h"

/* Fills in the ids and processes of the definitions. */
void otf2_import_locations(Otf2Trace *trace);
