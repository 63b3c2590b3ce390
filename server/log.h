/* The server's log, on standard error. A trace is named there by its key, never by its id. */
#pragma once

#include <glib.h>

/* Writes one line. Control characters are escaped, so users' text can't forge another. */
void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
