/* Whole reads and writes at an offset. They return false with errno set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool write_at(int fd, const void *data, size_t size, int64_t offset);
bool read_at(int fd, void *data, size_t size, int64_t offset);

/* Fails rather than wait for the disk, and always where the file system can't tell. */
bool read_if_cached(int fd, void *data, size_t size, int64_t offset);
