/* Says why tracedeck-ingest failed, from how it ended and the file that took its standard error. */
#pragma once

#include "server/jobs/ingest_child.h"

#include <gio/gio.h>

/* Frees the file's room, but for the end that is read later. */
void ingest_words_trim(int errors_fd);

/* The child's own words, from the end of that file; or NULL. */
char *ingest_words_read(int errors_fd);

bool child_ended_by(GSubprocess *child, int signal_number);

/* `limits` are those that it ran under, or NULL. */
char *ingest_cause_of(GSubprocess *child, int errors_fd, const char *stage,
                      const IngestLimits *limits);

/* The causes for a child that the server has ended at a limit. */
char *ingest_cause_too_slow(const IngestLimits *limits);
char *ingest_cause_too_large(const IngestLimits *limits);
