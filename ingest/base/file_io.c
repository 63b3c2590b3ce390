#include "ingest/base/file_io.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

bool write_at(int fd, const void *data, size_t size, int64_t offset) {
    /* A write that fills the disk is short; only the next one says why. */
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)data + done, size - done, offset + (off_t)done);
        if (count < 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

bool read_at(int fd, void *data, size_t size, int64_t offset) {
    errno = EIO; /* stays if the file is too short */
    return pread(fd, data, size, offset) == (ssize_t)size;
}

bool read_if_cached(int fd, void *data, size_t size, int64_t offset) {
    return preadv2(fd, &(struct iovec){data, size}, 1, offset, RWF_NOWAIT) == (ssize_t)size;
}
