/* Whole reads and writes at an offset. They return false with errno set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool write_at(int fd, const void *data, size_t size, int64_t offset);
bool read_at(int fd, void *data, size_t size, int64_t offset);
