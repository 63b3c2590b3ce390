/* The server's log, on standard error. A trace is named there by its key, never by its id. */
#pragma once

#include <glib.h>

/* Writes one line. Control characters are escaped, so users' text can't forge another, and what
 * looks like an id or a token is starred out. */
void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Tells of a trace from the command line. Only a terminal gets its link: a journal would keep it.
 */
void log_link(const char *name, const char *url);
