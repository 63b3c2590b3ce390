#include "server/http/current_file.h"

bool current_file_use(const Library *library, Record **trace, FileUse use, void *context,
                      GError **error) {
    while (request_check_ready(*trace, error)) {
        g_autofree char *path = library_database_path(library, *trace);
        g_autoptr(GError) failure = NULL;
        if (use(context, path, &failure)) {
            return true;
        }
        g_autoptr(GError) absence = NULL;
        g_autoptr(Record) current = library_read(library, (*trace)->key, &absence);
        if (record_is_missing(absence)) {
            return record_fail_missing(error);
        }
        if (!current || current->generation == (*trace)->generation) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        record_free(*trace);
        *trace = g_steal_pointer(&current);
    }
    return false;
}
