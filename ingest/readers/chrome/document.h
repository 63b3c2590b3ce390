/* Streams the events out of one JSON file, in bounded memory. The file is an array of events, an
 * object with such an array as "traceEvents", or events one after another. */
#pragma once

#include "ingest/readers/chrome/record.h"
#include "ingest/readers/input_file.h"

/* Returning false ends the reading. */
typedef bool (*RecordHandler)(void *context, const Record *record);

/* Hands over each whole event, and reports what it leaves out. `facts->base_ns` is set before the
 * first event, the other facts perhaps only at the end. Returns what is wrong with the rest of the
 * file, or NULL if it is whole. */
char *document_read(const InputFile *file, Import *import, FileFacts *facts, RecordHandler handle,
                    void *context);
