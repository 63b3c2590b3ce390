/* The disk space that a running ingest takes. */
#pragma once

#include <stdint.h>

/* The sum of the files below `folder`, and of those that the process `pid` keeps open with no
 * name. Files that come or go meanwhile may be missed. */
uint64_t ingest_usage_bytes(const char *folder, const char *pid);
