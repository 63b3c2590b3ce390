/* Holds the place of a reader: no file passes this probe yet. */
#include "ingest/readers/formats.h"

static bool probe(const FileHead *head G_GNUC_UNUSED) {
    return false;
}

const TraceFormat CHROME_FORMAT = {.probe = probe};
