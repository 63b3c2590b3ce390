#include "server/library/expiry.h"

#include "server/library/census.h"

static gint64 now(void) {
    return g_get_real_time() / G_USEC_PER_SEC;
}

gint64 expiry_after(gint64 lifetime_seconds) {
    return lifetime_seconds > 0 ? now() + 1 + lifetime_seconds : 0; /* rounded up */
}

bool expiry_has_passed(gint64 expires) {
    return expires > 0 && expires <= now();
}

char *expiry_to_text(gint64 expires) {
    g_autoptr(GDateTime) moment = expires > 0 ? g_date_time_new_from_unix_utc(expires) : NULL;
    return moment ? g_date_time_format(moment, RECORD_TIME_FORMAT) : NULL;
}

static bool set_expiry(Record *record, void *expires, G_GNUC_UNUSED GError **error) {
    record->expires = *(const gint64 *)expires;
    return true;
}

bool expiry_reset(const Library *library, const char *owner, gint64 expires, guint *count,
                  GError **error) {
    g_autoptr(Census) census = census_new(library);
    g_autoptr(GPtrArray) keys = census_list_keys(census, owner, error);
    if (!keys) {
        return false;
    }
    *count = 0;
    for (guint i = 0; i < keys->len; i++) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(Record) record =
            library_change(library, keys->pdata[i], set_expiry, &expires, &failure);
        if (record) {
            (*count)++;
        } else if (!record_is_missing(failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}
