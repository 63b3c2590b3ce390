/* Takes from this process all that an ingest or an SQL query has no need for, so that a trace which
 * breaks a parser gains nothing. Each is for good, and holds for threads that start later but not
 * for those that run already. Where the kernel lacks the means, each succeeds without doing
 * anything. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* No file is then open to it but `input`, a file or a folder, to read, and those in `folder`, if
 * that is not NULL. A file can no longer move from one folder to another. */
bool confine_files(const char *input, const char *folder, GError **error);

/* It can then open no socket, start no process, touch no other one, and change no file unopened. */
bool confine_calls(GError **error);
