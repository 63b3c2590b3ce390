/* Adds the traces that are named on the command line. */
#pragma once

#include "server/library/library.h"

/* Copies the trace into the library and queues it, unless the owner has one with the same file
 * names and content. That one is returned instead, and queued again if it had failed. A finished
 * trace file (prebuilt.h) is known by its content alone. */
Record *local_add(const Library *library, const char *path, const char *owner, GError **error);
