/* Reads a CLOG2 log: one merged file, or the spill files of one run. */
#pragma once

#include "ingest/readers/clog2/preamble.h"

typedef struct {
    const InputFile *input;
    Preamble preamble;
} LogFile;

/* `files` holds at least one LogFile. */
bool clog2_read_log(const GArray *files, Import *import, GError **error);
