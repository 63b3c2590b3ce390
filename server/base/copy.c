#include "server/base/copy.h"

#include "server/base/files.h"
#include "server/base/stop.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

enum {
    STEP_BYTES = 64 * 1024 * 1024
};

/* copy_file_range declines between most file systems, and on some by copying nothing. */
static ssize_t copy_step(int source, int target) {
    ssize_t size = copy_file_range(source, NULL, target, NULL, STEP_BYTES, 0);
    return size > 0 ? size : TEMP_FAILURE_RETRY(sendfile(target, source, NULL, STEP_BYTES));
}

bool copy_file(const char *source, int target, CopyWatcher watch, const void *context,
               GError **error) {
    g_auto(Descriptor) fd = open(source, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return files_fail(error, "read the file");
    }
    for (off_t done = 0; done < status.st_size;) {
        if (!watch && !stop_check(error)) {
            return false;
        }
        if (watch && !watch(context, (double)done / (double)status.st_size)) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the copy was stopped");
            return false;
        }
        ssize_t size = copy_step(fd, target);
        if (size < 0) {
            return files_fail(error, "copy the file");
        }
        if (size == 0) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "the file shrank as it was copied");
            return false;
        }
        done += size;
    }
    return true;
}
