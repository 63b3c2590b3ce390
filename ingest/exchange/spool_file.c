#include "ingest/exchange/spool_file.h"

#include "ingest/base/file_io.h"

#include <errno.h>
#include <unistd.h>

enum {
    LEAST_TO_CLOSE_ASIDE = 1 << 20
};

static bool create(SpoolFile *file, const char *folder) {
    g_autofree char *path = g_build_filename(folder, "spool.XXXXXX", NULL);
    file->fd = g_mkstemp(path);
    if (file->fd < 0) {
        return false;
    }
    file->block = g_malloc(SPOOL_BLOCK_BYTES);
    return unlink(path) == 0;
}

static bool has_failed(const SpoolFile *file) {
    errno = file->write_error;
    return errno != 0;
}

static bool write_block(SpoolFile *file) {
    int64_t from = file->written;
    size_t size = (size_t)(file->size - from);
    if (!write_at(file->fd, file->block + from % SPOOL_BLOCK_BYTES, size, from)) {
        file->write_error = errno;
        return false;
    }
    file->written = file->size;
    return true;
}

bool spool_file_append(SpoolFile *file, const char *folder, const uint8_t *bytes, size_t size) {
    if (has_failed(file) || (file->fd < 0 && !create(file, folder))) {
        return false;
    }
    for (const uint8_t *end = bytes + size; bytes < end;) {
        size_t used = (size_t)(file->size % SPOOL_BLOCK_BYTES);
        size_t part = MIN((size_t)(end - bytes), SPOOL_BLOCK_BYTES - used);
        memcpy(file->block + used, bytes, part);
        bytes += part;
        file->size += (int64_t)part;
        if (used + part == SPOOL_BLOCK_BYTES && !write_block(file)) {
            return false;
        }
    }
    return true;
}

bool spool_file_write_up_to(SpoolFile *file, int64_t end) {
    if (end <= file->written) {
        return true;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    return !has_failed(file) && write_block(file);
}

/* The threads that are closing files. */
static struct {
    GMutex lock;
    GCond has_ended;
    int count;
} closers;

static void count_closers(int change) {
    g_mutex_lock(&closers.lock);
    closers.count += change;
    g_cond_signal(&closers.has_ended);
    g_mutex_unlock(&closers.lock);
}

static gpointer close_descriptor(gpointer fd) {
    close(GPOINTER_TO_INT(fd));
    count_closers(-1);
    return NULL;
}

/* The system takes a while to drop a large file's pages, and no stage needs to wait for that. */
void spool_file_close(SpoolFile *file) {
    if (file->fd < 0) {
        return;
    }
    g_free(file->block);
    gpointer fd = GINT_TO_POINTER(file->fd);
    count_closers(1);
    bool is_large = file->size >= LEAST_TO_CLOSE_ASIDE;
    GThread *closer = is_large ? g_thread_try_new("close", close_descriptor, fd, NULL) : NULL;
    if (closer) {
        g_thread_unref(closer);
    } else {
        close_descriptor(fd);
    }
}

void spool_files_await_closing(void) {
    g_mutex_lock(&closers.lock);
    while (closers.count > 0) {
        g_cond_wait(&closers.has_ended, &closers.lock);
    }
    g_mutex_unlock(&closers.lock);
}
