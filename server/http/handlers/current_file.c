#include "server/http/handlers/current_file.h"

#include "server/query/query.h"
#include "server/upkeep/repair.h"

/* Not so for a wrong request, a client that has gone, or a server that is busy. */
static bool may_be_damage(const GError *failure) {
    return failure->domain != QUERY_ERROR && failure->domain != HTTP_ERROR &&
           failure->domain != G_IO_ERROR;
}

static bool use_if_sound(const Library *library, const Record *trace, FileUse use, void *context,
                         GError **error) {
    if (!repair_check(library, trace, CHECK_IF_TOUCHED, error)) {
        return false;
    }
    g_autofree char *path = library_database_path(library, trace);
    g_autoptr(GError) failure = NULL;
    if (use(context, path, &failure)) {
        return true;
    }
    if (!may_be_damage(failure) || repair_check(library, trace, CHECK_CONTENT, error)) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return false;
}

bool current_file_use(const Library *library, Record **trace, FileUse use, void *context,
                      GError **error) {
    while (request_check_ready(*trace, error)) {
        g_autoptr(GError) failure = NULL;
        if (use_if_sound(library, *trace, use, context, &failure)) {
            return true;
        }
        g_autoptr(GError) absence = NULL;
        g_autoptr(Record) current = library_read(library, (*trace)->key, &absence);
        if (record_is_missing(absence)) {
            return record_fail_missing(error);
        }
        if (!current ||
            (current->status == STATUS_READY && current->generation == (*trace)->generation)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        record_free(*trace);
        *trace = g_steal_pointer(&current);
    }
    return false;
}
