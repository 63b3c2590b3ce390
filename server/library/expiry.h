/* A trace's end is fixed when it is uploaded, and kept in its record. So all servers agree on it,
 * and no change of a setting can remove a trace sooner than its owner was told. */
#pragma once

#include "server/library/library.h"

/* Times are seconds since 1970, and 0 is never. So is a lifetime of 0. */
gint64 expiry_after(gint64 lifetime_seconds);
bool expiry_has_passed(gint64 expires);

/* ISO 8601, or NULL for never. */
char *expiry_to_text(gint64 expires);

/* Gives a new end to the owner's traces, or with NULL to all, and counts them. That also saves one
 * that has expired and is not yet removed. */
bool expiry_reset(const Library *library, const char *owner, gint64 expires, guint *count,
                  GError **error);
