#include "server/uploads/local.h"

#include "server/base/stop.h"
#include "server/jobs/prebuilt.h"
#include "server/library/queue.h"
#include "server/uploads/local_files.h"
#include "server/uploads/upload.h"

#include <stdint.h>
#include <zlib.h>

/* The stamp recognises untouched files without reading them. Where it fails, the digest tells
 * files that were only moved or touched from changed ones. */
typedef struct {
    GPtrArray *files;
    bool is_prebuilt;
    char *stamp;
    char *digest; /* NULL until needed */
} Source;

static void source_clear(Source *source) {
    g_clear_pointer(&source->files, g_ptr_array_unref);
    g_free(source->stamp);
    g_free(source->digest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static char *compute_stamp(const GPtrArray *files) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const LocalFile *file = files->pdata[i];
        const struct timespec changed = file->status.st_ctim; /* unlike mtime, can't be set back */
        g_string_append_printf(list, "%s %jd %jd.%ld\n", file->path, (intmax_t)file->status.st_size,
                               (intmax_t)changed.tv_sec, changed.tv_nsec);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, list->str, -1);
}

static bool extend_crc(void *context, const void *data, size_t size, GError **error) {
    uLong *crc = context;
    *crc = crc32_z(*crc, data, size);
    return stop_check(error);
}

/* Content goes through a CRC, which keeps up with a disk as GLib's hashes don't. Names count
 * where a reader may go by them. */
static char *compute_digest(const Source *source, GError **error) {
    const GPtrArray *files = source->files;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const LocalFile *file = files->pdata[i];
        uLong crc = 0;
        if (!files_read_blocks(file->path, extend_crc, &crc, error)) {
            return NULL;
        }
        const char *name = source->is_prebuilt ? "" : file->member;
        g_string_append_printf(list, "%s %jd %lx\n", name, (intmax_t)file->status.st_size, crc);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, list->str, -1);
}

static const Record *find_known(const GPtrArray *records, const Source *source) {
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        if (g_strcmp0(record->source_stamp, source->stamp) == 0 ||
            (source->digest && g_strcmp0(record->source_digest, source->digest) == 0)) {
            return record;
        }
    }
    return NULL;
}

static Record *reuse(const Library *library, const char *key, const Source *source,
                     GError **error) {
    g_auto(Lock) lock = library_lock(library, key, error);
    g_autoptr(Record) record = lock >= 0 ? library_read(library, key, error) : NULL;
    if (!record) {
        return NULL;
    }
    bool has_failed = record->status == STATUS_FAILED;
    if (has_failed) {
        json_auto_t *no_changes = json_object();
        record_request_ingest(record, no_changes);
    } else if (g_strcmp0(record->source_stamp, source->stamp) == 0) {
        return g_steal_pointer(&record);
    }
    g_free(record->source_stamp);
    record->source_stamp = g_strdup(source->stamp);
    if ((has_failed && !queue_add(library, key, error)) || !library_write(library, record, error)) {
        return NULL;
    }
    return g_steal_pointer(&record);
}

static Record *copy_in(const Library *library, const Source *source, const char *owner,
                       GError **error) {
    const LocalFile *first = source->files->pdata[0];
    if (source->is_prebuilt && !prebuilt_check(first->path, error)) {
        return NULL;
    }
    g_autoptr(Upload) upload = upload_begin(library, owner, G_MAXUINT, error);
    if (!upload) {
        return NULL;
    }
    upload_record(upload)->source_stamp = g_strdup(source->stamp);
    upload_record(upload)->source_digest = g_strdup(source->digest);
    for (guint i = 0; i < source->files->len; i++) {
        const LocalFile *file = source->files->pdata[i];
        if (!upload_next_file(upload, file->member, error) ||
            !upload_copy(upload, file->path, error)) {
            return NULL;
        }
    }
    return upload_commit(upload, error);
}

static Record *add(const Library *library, const char *path, const char *owner, GError **error) {
    g_auto(Source) source = {.files = local_files_find(library, path, error)};
    g_autoptr(Census) census = census_new(library);
    g_autoptr(GPtrArray) records = source.files ? census_list_records(census, owner, error) : NULL;
    if (!records) {
        return NULL;
    }
    source.is_prebuilt = prebuilt_recognise(path);
    source.stamp = compute_stamp(source.files);
    const Record *known = find_known(records, &source);
    if (!known) {
        source.digest = compute_digest(&source, error);
        if (!source.digest) {
            return NULL;
        }
        known = find_known(records, &source);
    }
    return known ? reuse(library, known->key, &source, error)
                 : copy_in(library, &source, owner, error);
}

Record *local_add(const Library *library, const char *path, const char *owner, GError **error) {
    /* Two commands that name the same trace at once must not both find it new. */
    g_autofree char *turn = g_strconcat("adding for ", owner, NULL);
    g_auto(Lock) lock = library_lock(library, turn, error);
    Record *record = lock >= 0 ? add(library, path, owner, error) : NULL;
    if (!record) {
        g_prefix_error(error, "%s: ", path);
    }
    return record;
}
