/* Reads the definitions of all streams, and gives each scope's tokens their meanings. */
#pragma once

#include "ingest/readers/otf/trace.h"

void otf_read_definitions(OtfTrace *trace);
