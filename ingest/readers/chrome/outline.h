/* What a file's first and last bytes tell, before it is parsed. */
#pragma once

#include "ingest/readers/input_file.h"

typedef enum {
    OUTLINE_OTHER,       /* no trace */
    OUTLINE_DOCUMENT,    /* an array of events, or an object that holds one */
    OUTLINE_BARE_EVENTS, /* with no bracket before them */
} Outline;

Outline outline_of(const FileHead *head);

/* Whether the file is an object in which "traceEvents" comes after the head. Reads on for that. */
bool outline_has_late_events(const FileHead *head);

/* The time from which the file's times count, if its end states that; else 0. */
int64_t outline_base_ns(const char *path);
