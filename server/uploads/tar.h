/* Writes a tar of plain files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Tar Tar;

Tar *tar_create(const char *path, GError **error);

/* Adds the content of the file at `source`, under the name `member`. */
bool tar_add(Tar *tar, const char *member, const char *source, GError **error);

bool tar_finish(Tar *tar, GError **error);
void tar_free(Tar *tar);
