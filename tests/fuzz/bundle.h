/* A fuzzer's input stands for a folder. Each "\n==> NAME <==\n" in it begins the file NAME, and
 * whatever precedes the first is the file "trace". */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Writes the files into `folder`, and returns their paths. */
GPtrArray *bundle_write(const uint8_t *bytes, size_t size, const char *folder);
