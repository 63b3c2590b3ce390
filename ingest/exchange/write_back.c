#include "ingest/exchange/write_back.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    LEAST_TO_SYNC = 16 << 20,
    MOST_RESERVED = 4 * LEAST_TO_SYNC,
    WRITTEN_PER_RESERVED = 16, /* since reserved room counts against quotas and limits */
    CACHED_BYTES = 128 << 20,
    MEMORY_PER_CACHED_FILE = 4, /* where it is to be kept cached */
};

struct WriteBack {
    int fd;
    Failure *failure;
    int64_t cached_bytes;
    bool is_only_writer;
    bool has_reserved;

    GMutex lock; /* for the rest */
    size_t unsynced_bytes;
    GThread *syncer; /* the last one, until it is joined */
    bool is_syncing;
    int64_t synced_end;
};

WriteBack *write_back_new(int fd, bool is_only_writer, Failure *failure) {
    WriteBack *back = g_new(WriteBack, 1);
    *back = (WriteBack){fd, failure, CACHED_BYTES, .is_only_writer = is_only_writer};
    g_mutex_init(&back->lock);
    return back;
}

void write_back_keep_cached(WriteBack *back) {
    int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    back->cached_bytes = MAX(memory / MEMORY_PER_CACHED_FILE, CACHED_BYTES);
}

/* Without a large file's old pages in the system's cache, the next writes reuse warm memory, which
 * saves up to a fifth of the time in a virtual machine. Only what is on disk can be released. */
static void release_old_pages(const WriteBack *back) {
    if (back->synced_end > back->cached_bytes) {
        posix_fadvise(back->fd, 0, back->synced_end - back->cached_bytes, POSIX_FADV_DONTNEED);
    }
}

/* Writing into reserved room spares the system an account of each page. It is only a hint. */
static void reserve_room(WriteBack *back) {
    if (back->is_only_writer) {
        int64_t size = MIN(back->synced_end / WRITTEN_PER_RESERVED, (int64_t)MOST_RESERVED);
        int result = fallocate(back->fd, FALLOC_FL_KEEP_SIZE, back->synced_end, size);
        back->has_reserved |= result == 0 || errno == ENOSPC; /* which may leave a part reserved */
    }
}

static void give_back_room(const WriteBack *back) {
    if (back->has_reserved && ftruncate(back->fd, lseek(back->fd, 0, SEEK_END)) != 0) {
        failure_from_errno(back->failure, "write the trace file");
    }
}

/* Unlike sync_file_range, this also empties the device's own cache. It takes a failed write's
 * error, which the final sync would then not see. */
static gpointer sync_written(gpointer data) {
    WriteBack *back = data;
    reserve_room(back);
    if (fdatasync(back->fd) != 0) {
        failure_from_errno(back->failure, "write the trace file");
    }
    release_old_pages(back);
    g_mutex_lock(&back->lock);
    back->is_syncing = false;
    g_mutex_unlock(&back->lock);
    return NULL;
}

static void join_syncer(WriteBack *back) {
    if (back->syncer) {
        g_thread_join(g_steal_pointer(&back->syncer));
    }
}

void write_back_note(WriteBack *back, int64_t offset, size_t size) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&back->lock);
    back->unsynced_bytes += size;
    if (back->is_syncing || back->unsynced_bytes < LEAST_TO_SYNC) {
        return;
    }
    join_syncer(back);
    back->unsynced_bytes = 0;
    back->synced_end = offset + (int64_t)size;
    /* Login nodes limit threads; the final sync then has more to do. */
    back->syncer = g_thread_try_new("sync", sync_written, back, NULL);
    back->is_syncing = back->syncer != NULL;
}

void write_back_free(WriteBack *back) {
    join_syncer(back);
    give_back_room(back);
    g_mutex_clear(&back->lock);
    g_free(back);
}
