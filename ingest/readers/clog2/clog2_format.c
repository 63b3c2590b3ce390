/* Holds the place of a reader: no file passes this probe yet. */
#include "ingest/readers/formats.h"

static bool probe(const FileHead *head G_GNUC_UNUSED) {
    return false;
}

const TraceFormat CLOG2_FORMAT = {.probe = probe};

const TraceFormat CLOG2_SPILL_FORMAT = {.probe = probe};
