/* Puts the library in order after a crash, or a restore from a backup. */
#pragma once

#include "server/library/library.h"

/* Queues every trace that is unfinished or half removed, or whose file is missing or cut off, and
 * removes dead links and drafts. It is safe while other servers work. */
bool sweep_library(const Library *library, GError **error);

/* Removes all that the record doesn't name from a trace's folder. The caller holds the trace's
 * claim. */
void sweep_trace(const Library *library, const char *key);
