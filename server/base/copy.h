/* Copies a file within the kernel. XFS, Btrfs and ZFS then share its blocks, and NFS 4.2 copies on
 * its server. The copy is a file of its own, so harm to one does not reach the other. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Told the fraction that is done. False stops the copy, with G_IO_ERROR_CANCELLED. */
typedef bool (*CopyWatcher)(const void *context, double fraction);

/* `target` is an open, empty file. With no `watch`, a stop of the program ends the copy. No error
 * names a path. */
bool copy_file(const char *source, int target, CopyWatcher watch, const void *context,
               GError **error);
