#include "server/upkeep/sweep.h"

#include "server/library/queue.h"
#include "server/upkeep/repair.h"

static bool belongs_to(const Record *record, const char *name) {
    g_autofree char *generation = g_strdup_printf("%d", record->generation);
    return g_str_equal(name, RECORD_NAME) || g_str_equal(name, ORIGINAL_NAME) ||
           g_str_equal(name, generation);
}

static GPtrArray *list_leftovers(const char *folder, const Record *record) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = files_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (!belongs_to(record, names->pdata[i])) {
            g_ptr_array_add(paths, g_build_filename(folder, names->pdata[i], NULL));
        }
    }
    return paths;
}

void sweep_trace(const Library *library, const char *key) {
    g_autofree char *folder = library_trace_folder(library, key);
    g_autoptr(GError) error = NULL;
    g_auto(Lock) lock = library_lock(library, key, &error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, key, &error) : NULL;
    if (record) {
        g_autoptr(GPtrArray) leftovers = list_leftovers(folder, record);
        for (guint i = 0; i < leftovers->len; i++) {
            files_remove_tree(leftovers->pdata[i]);
        }
    } else if (record_is_missing(error)) {
        files_remove_tree(folder);
    }
}

static bool needs_work(const Library *library, const char *key) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) record = library_read(library, key, &error);
    if (!record) {
        return record_is_missing(error); /* the census logs any other cause */
    }
    library_make_link(library, record); /* a backup need not hold the links */
    if (record->status == STATUS_READY && !repair_check(library, record, CHECK_SIZE, NULL)) {
        return true;
    }
    g_autofree char *folder = library_trace_folder(library, key);
    g_autoptr(GPtrArray) leftovers = list_leftovers(folder, record);
    return record_pending_options(record) || leftovers->len > 0;
}

static void remove_link_if_dead(const Library *library, const char *id) {
    g_autofree char *link = g_build_filename(library->links, id, NULL);
    g_autofree char *target = g_file_read_link(link, NULL);
    if (!target) {
        return;
    }
    /* A link is made before its record names it, under this lock. */
    g_autofree char *key = g_path_get_basename(target);
    g_auto(Lock) lock = library_lock(library, key, NULL);
    if (lock >= 0) {
        library_remove_link_if_dead(library, id);
    }
}

bool sweep_library(const Library *library, GError **error) {
    g_autoptr(GPtrArray) keys = files_list(library->traces, error);
    g_autoptr(GPtrArray) ids = keys ? files_list(library->links, error) : NULL;
    if (!ids) {
        return false;
    }
    for (guint i = 0; i < ids->len; i++) {
        remove_link_if_dead(library, ids->pdata[i]);
    }
    for (guint i = 0; i < keys->len; i++) {
        if (needs_work(library, keys->pdata[i]) && !queue_add(library, keys->pdata[i], error)) {
            return false;
        }
    }
    return true;
}
