#include "server/jobs/ingest_usage.h"

#include <fts.h>
#include <glib.h>
#include <sys/stat.h>

/* Scratch files have holes where their content is used up, so a size would say too much. */
static uint64_t bytes_on_disk(const struct stat *status) {
    return (uint64_t)status->st_blocks * S_BLKSIZE;
}

static uint64_t bytes_below(const char *folder) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk) {
        return 0;
    }
    uint64_t sum = 0;
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_D) {
            sum += bytes_on_disk(entry->fts_statp);
        }
    }
    fts_close(walk);
    return sum;
}

static uint64_t nameless_bytes(const char *pid) {
    g_autofree char *folder = g_build_filename("/proc", pid, "fd", NULL);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    uint64_t sum = 0;
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0) {
            sum += bytes_on_disk(&status);
        }
    }
    return sum;
}

uint64_t ingest_usage_bytes(const char *folder, const char *pid) {
    return bytes_below(folder) + nameless_bytes(pid);
}
