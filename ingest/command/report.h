/* What tracedeck-ingest tells its user. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Prints a line. Names from a trace can't steer the terminal: control characters become spaces. */
void report_line(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints the counts and findings of a finished file. */
bool report_trace(const char *path, GError **error);
