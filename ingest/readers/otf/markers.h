/* Reads the marker files, and schedules each marker as an instant on its process's lane. */
#pragma once

#include "ingest/readers/otf/trace.h"

void otf_read_markers(OtfTrace *trace);
