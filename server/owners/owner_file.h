/* A file in the data folder with one `name value` a line, such as `tokens`. Blank lines and those
 * starting with # are skipped. It is read at every use, so an edit holds at once, on all servers.
 */
#pragma once

#include "server/library/library.h"

typedef struct {
    char *owner;
    char *value;
} OwnerLine;

/* The OwnerLines, in order. A missing file has none. */
GPtrArray *owner_file_read(const Library *library, const char *name, GError **error);

/* Refuses a name that would not read back as it is. */
bool owner_check_name(const char *owner, GError **error);

typedef struct {
    bool (*removes)(const OwnerLine *line, const void *context); /* or NULL */
    const void *context;
    const char *new_owner; /* the line to append; none if the value is NULL */
    const char *new_value;
    guint removed_count; /* set by the edit */
} OwnerEdit;

/* Keeps the other lines, and the file's mode and owner. The caller holds the library's lock. */
bool owner_file_edit(const Library *library, const char *name, OwnerEdit *edit, GError **error);
