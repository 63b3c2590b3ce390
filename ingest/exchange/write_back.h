/* Puts a growing file on the disk while it is written, on a thread of its own, so that no writer
 * waits for the disk and the final sync has little left. Errors go to the Failure. */
#pragma once

#include "ingest/base/failure.h"

#include <stdint.h>

typedef struct WriteBack WriteBack;

/* The only process that writes a file also reserves room ahead of its end. */
WriteBack *write_back_new(int fd, bool is_only_writer, Failure *failure);

/* For a file that is read next: the system's cache may keep it, up to a quarter of the memory. */
void write_back_keep_cached(WriteBack *back);

/* Any thread calls this for what it has written near the file's end. */
void write_back_note(WriteBack *back, int64_t offset, size_t size);

/* Comes before the file is closed. */
void write_back_free(WriteBack *back);
