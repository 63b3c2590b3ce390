/* Finds the files that make up a trace named on the command line. It goes by their names alone,
 * since the server never parses a trace. */
#pragma once

#include "server/library/library.h"

#include <sys/stat.h>

typedef struct {
    char *path;
    const char *member; /* the end of `path`, from the trace's own file or folder name on */
    struct stat status;
} LocalFile;

/* A file itself; all the files in a folder; or an anchor file and those that go with it. They
 * come in a fixed order, and none is from the library's own folder. */
GPtrArray *local_files_find(const Library *library, const char *path, GError **error);
