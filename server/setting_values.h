/* The kinds of value that a setting can have. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *placeholder; /* for --help */
    const char *expected;    /* for the error when `parse` fails */
    bool (*parse)(const char *text, void *field);
} ValueKind;

extern const ValueKind FOLDER_VALUE;  /* into a char *, to be freed */
extern const ValueKind URL_VALUE;     /* likewise, with no final slash */
extern const ValueKind ADDRESS_VALUE; /* into an Address */
extern const ValueKind SIZE_VALUE;    /* into a uint64_t */
extern const ValueKind COUNT_VALUE;   /* into an int */
