/* Asks tracedeck-ingest which files make up a trace. */
#pragma once

#include <glib.h>

/* Their paths, at least one. `input` is an absolute path. */
GPtrArray *ingest_list_files(const char *input, GError **error);
