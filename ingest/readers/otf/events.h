/* Reads the event files: side by side if each holds one process, and otherwise one after another.
 */
#pragma once

#include "ingest/readers/otf/trace.h"

bool otf_read_events(OtfTrace *trace, GError **error);
