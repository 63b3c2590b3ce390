/* The kinds of value that a setting can have. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *placeholder; /* for --help */
    const char *expected;    /* for the error when `parse` fails */
    bool (*parse)(const char *text, void *field);
} ValueKind;

extern const ValueKind FOLDER_VALUE;   /* into a char *, to be freed */
extern const ValueKind URL_VALUE;      /* likewise, with no final slash */
extern const ValueKind ADDRESS_VALUE;  /* into an Address */
extern const ValueKind SIZE_VALUE;     /* into a uint64_t */
extern const ValueKind COUNT_VALUE;    /* into an int */
extern const ValueKind QUOTA_VALUE;    /* into a uint64_t; 0 for none */
extern const ValueKind LIFETIME_VALUE; /* into a gint64 of seconds; 0 for never */
extern const ValueKind LOG_VALUE;      /* into a char *, to be freed */

/* As in "1.5 GiB", for messages. */
char *size_to_text(uint64_t bytes);
