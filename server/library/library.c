#include "server/library/library.h"

#include "schema/trace_file.h"
#include "server/library/expiry.h"
#include "server/library/queue.h"

#include <errno.h>
#include <fcntl.h>

enum {
    LAYOUT_VERSION = 1
};

static bool check_layout(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "layout", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return true;
    }
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error)) {
        return false;
    }
    gint64 version = 0;
    if (!g_ascii_string_to_signed(g_strstrip(text), 10, 1, G_MAXINT64, &version, NULL)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s holds no version number", path);
        return false;
    }
    if (version > LAYOUT_VERSION) {
        g_set_error(error, LIBRARY_ERROR, LIBRARY_ERROR_NEWER, NEWER_FORMAT_MESSAGE, path, version,
                    LAYOUT_VERSION);
        return false;
    }
    return true;
}

static bool make_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, PRIVATE_FOLDER_MODE) == 0 ||
           files_fail(error, "create %s (see --data)", path);
}

Library *library_open(const char *folder, GError **error) {
    g_autoptr(Library) library = g_new0(Library, 1);
    library->folder = g_canonicalize_filename(folder, NULL);
    library->traces = g_build_filename(library->folder, "traces", NULL);
    library->links = g_build_filename(library->folder, "links", NULL);
    library->queue = g_build_filename(library->folder, "queue", NULL);
    if (!check_layout(library->folder, error) || !make_folder(library->traces, error) ||
        !make_folder(library->links, error) || !make_folder(library->queue, error) ||
        !files_sync(library->folder, error)) {
        return NULL;
    }
    return g_steal_pointer(&library);
}

void library_free(Library *library) {
    g_free(library->folder);
    g_free(library->traces);
    g_free(library->links);
    g_free(library->queue);
    g_free(library);
}

char *library_trace_folder(const Library *library, const char *key) {
    return g_build_filename(library->traces, key, NULL);
}

char *library_original_path(const Library *library, const char *key) {
    return g_build_filename(library->traces, key, ORIGINAL_NAME, NULL);
}

char *library_generation_folder(const Library *library, const char *key, int generation) {
    return g_strdup_printf("%s/%s/%d", library->traces, key, generation);
}

char *library_database_path(const Library *library, const Record *record) {
    g_autofree char *folder = library_generation_folder(library, record->key, record->generation);
    return g_build_filename(folder, TRACE_FILE_NAME, NULL);
}

/* All locks are bytes of one file that is never removed, so none is lost with its trace. */
Lock library_lock(const Library *library, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(library->folder, LOCK_NAME, NULL);
    g_auto(Descriptor) fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE_MODE);
    off_t byte = name ? 1 + (off_t)g_str_hash(name) : 0;
    if (fd < 0) {
        files_fail(error, "write in the data folder %s", library->folder);
        return -1;
    }
    if (!files_lock(fd, byte, true)) {
        files_fail(error, "lock %s (the data folder needs a file system with locks)", path);
        return -1;
    }
    Lock lock = fd;
    fd = -1;
    return lock;
}

Record *library_read(const Library *library, const char *key, GError **error) {
    /* Progress first: read second, an ingest that ended in between would seem not yet begun. */
    Progress progress = queue_read_progress(library, key);
    g_autofree char *folder = library_trace_folder(library, key);
    Record *record = record_load(folder, error);
    if (record && record_pending_options(record) && progress.stage[0]) {
        record->progress = progress;
        if (record->status == STATUS_QUEUED) {
            record->status = STATUS_INGESTING;
        }
    }
    return record;
}

static bool is_id(const char *text) {
    return strlen(text) == SECRET_LENGTH && strspn(text, "0123456789abcdef") == SECRET_LENGTH;
}

Record *library_find(const Library *library, const char *id, GError **error) {
    if (!is_id(id)) {
        record_fail_missing(error);
        return NULL;
    }
    g_autofree char *link = g_build_filename(library->links, id, NULL);
    char target[PATH_MAX] = "";
    if (readlink(link, target, sizeof target - 1) < 0) {
        (void)(errno == ENOENT ? record_fail_missing(error) : files_fail(error, "read a link"));
        return NULL;
    }
    g_autofree char *key = g_path_get_basename(target);
    g_autoptr(Record) record = library_read(library, key, error);
    if (record && (strcmp(record->id, id) != 0 || expiry_has_passed(record->expires))) {
        record_fail_missing(error);
        return NULL;
    }
    return g_steal_pointer(&record);
}

bool library_write(const Library *library, Record *record, GError **error) {
    g_autofree char *folder = library_trace_folder(library, record->key);
    record->revision++;
    return record_save(record, folder, error);
}

static void remove_link(const Library *library, const char *id) {
    g_autofree char *link = g_build_filename(library->links, id, NULL);
    unlink(link);
}

void library_remove_link_if_dead(const Library *library, const char *id) {
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_autoptr(Record) record = library_find(library, id, &error);
    if (record_is_missing(error)) {
        remove_link(library, id);
    }
}

bool library_make_link(const Library *library, const Record *record) {
    g_autofree char *link = g_build_filename(library->links, record->id, NULL);
    g_autofree char *target = g_build_filename("..", "traces", record->key, NULL);
    return is_id(record->id) && symlink(target, link) == 0;
}

bool library_write_with_new_link(const Library *library, Record *record, GError **error) {
    g_autofree char *old_id = g_steal_pointer(&record->id);
    record->id = files_new_secret();
    if (!library_make_link(library, record)) {
        return files_fail(error, "create a link");
    }
    if (!files_sync(library->links, error) || !library_write(library, record, error)) {
        /* The stored record may name either link, since the last step to fail is a sync. */
        library_remove_link_if_dead(library, record->id);
        if (old_id) {
            library_remove_link_if_dead(library, old_id);
        }
        return false;
    }
    if (old_id) {
        remove_link(library, old_id);
    }
    return true;
}

Record *library_change(const Library *library, const char *key, RecordChange change, void *context,
                       GError **error) {
    g_auto(Lock) lock = library_lock(library, key, error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, key, error) : NULL;
    if (!record || !change(record, context, error) || !library_write(library, record, error)) {
        return NULL;
    }
    return g_steal_pointer(&record);
}

Record *library_relink(const Library *library, const char *key, GError **error) {
    g_auto(Lock) lock = library_lock(library, key, error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, key, error) : NULL;
    if (!record || !library_write_with_new_link(library, record, error)) {
        return NULL;
    }
    return g_steal_pointer(&record);
}

Record *library_reingest(const Library *library, const char *key, json_t *changes, GError **error) {
    g_auto(Lock) lock = library_lock(library, key, error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, key, error) : NULL;
    if (!record) {
        return NULL;
    }
    if (record_pending_options(record)) {
        g_set_error(error, LIBRARY_ERROR, LIBRARY_ERROR_BUSY,
                    "an ingest of this trace is queued or running: try again when it has ended");
        return NULL;
    }
    record_request_ingest(record, changes);
    /* A worker that finds the queue's file first waits for this lock before it reads the record. */
    if (!queue_add(library, key, error) || !library_write(library, record, error)) {
        return NULL;
    }
    return g_steal_pointer(&record);
}

bool library_remove(const Library *library, const Record *record, GError **error) {
    g_autofree char *folder = library_trace_folder(library, record->key);
    if (!record_remove(folder, error)) {
        return false;
    }
    remove_link(library, record->id);
    files_remove_tree(folder);
    queue_remove_unclaimed(library, record->key);
    return true;
}

bool library_delete(const Library *library, const char *key, GError **error) {
    g_auto(Lock) lock = library_lock(library, key, error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, key, error) : NULL;
    return record && library_remove(library, record, error);
}
