/* Makes a location of each OTF process, under its furthest ancestor. */
#pragma once

#include "ingest/readers/otf/trace.h"

void otf_import_locations(const OtfTrace *trace);
