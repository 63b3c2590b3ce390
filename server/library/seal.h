/* What a file was like when it was known to be sound, by which damage is recognised later. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct {
    json_int_t bytes; /* 0 for no seal */
    json_int_t crc32;
    json_int_t modified_ns;
} Seal;

/* Reads the whole file, unless the program is told to stop. */
bool seal_make(const char *path, Seal *seal, GError **error);

/* Reads nothing, and leaves out the checksum. */
bool seal_glance(const char *path, Seal *seal, GError **error);

bool seal_has_same_content(const Seal *left, const Seal *right);

/* NULL stands for no seal. */
json_t *seal_to_json(const Seal *seal);
Seal seal_from_json(json_t *stored);
