/* Finds out whether a trace file is damaged, and if so queues its trace to be ingested again.
 *
 * The verdict comes from the file and its seal alone, never from how a query failed. So no request
 * and no shortage of memory or descriptors can have a sound file rebuilt. */
#pragma once

#include "server/library/library.h"

typedef enum {
    CHECK_SIZE,       /* costs one stat */
    CHECK_IF_TOUCHED, /* also the content, if the file's time has changed since it was last read */
    CHECK_CONTENT,
} CheckDepth;

/* Takes a ready trace. False if its file must not be used: read the record again, which is then
 * queued, failed or of a later generation, unless the error says why it could not be changed. */
bool repair_check(const Library *library, const Record *record, CheckDepth depth, GError **error);
