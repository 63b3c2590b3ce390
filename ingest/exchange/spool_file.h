/* One nameless file of a spool, to which bytes are only appended. They go to the system in whole
 * aligned blocks, which costs it a third of what the spool's small pieces would.
 *
 * Start as SPOOL_FILE_INIT. Calls return false with errno set. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SPOOL_BLOCK_BYTES = 128 * 1024
};

typedef struct {
    GMutex lock;
    atomic_int fd; /* -1 until it is needed */
    int64_t size;
    _Atomic int64_t written; /* the rest is only in `block` */
    uint8_t *block;          /* the one in which the file ends */
    int write_error;         /* an errno, after which all calls fail */
} SpoolFile;

#define SPOOL_FILE_INIT ((SpoolFile){.fd = -1})

/* Where threads share the file, the caller holds the lock. The first call makes the file in
 * `folder`. */
bool spool_file_append(SpoolFile *file, const char *folder, const uint8_t *bytes, size_t size);

/* Lets `fd` be read up to an offset. It takes the lock if it must write. */
bool spool_file_write_up_to(SpoolFile *file, int64_t end);

void spool_file_close(SpoolFile *file);

/* Until the files are closed, NFS keeps their folder from being removed. */
void spool_files_await_closing(void);
