/* Writes a whole trace file: the large tables by many workers at once, then the small ones. */
#pragma once

#include "ingest/waits/waits.h"

/* `path` must not exist yet. */
bool tables_write(Recording *recording, const Matches *matches, const Waits *waits,
                  const char *path, GError **error);
