#include "ingest/readers/mpe/byte_window.h"

#include "ingest/base/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 2 * (UINT16_MAX + 1)
};

ByteWindow *byte_window_open(const InputFile *file, GError **error) {
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        ingest_refuse(error, "Can't read %s: %s.", file->name, g_strerror(errno));
        return NULL;
    }
    int64_t size = lseek(fd, 0, SEEK_END);
    ByteWindow *window = g_new(ByteWindow, 1);
    *window = (ByteWindow){fd, size, .limit = size, .buffer = g_malloc(BUFFER_BYTES)};
    return window;
}

void byte_window_free(ByteWindow *window) {
    close(window->fd);
    g_free(window->buffer);
    g_free(window);
}

void byte_window_seek(ByteWindow *window, int64_t offset, int64_t size) {
    window->has_failed = offset < 0 || offset > window->file_size || size < 0;
    window->position = window->has_failed ? window->file_size : offset;
    window->limit = window->position + CLAMP(size, 0, window->file_size - window->position);
}

bool byte_window_refill(ByteWindow *window) {
    int64_t size = MIN(window->file_size - window->position, BUFFER_BYTES);
    bool is_read = read_at(window->fd, window->buffer, (size_t)size, window->position);
    window->buffer_start = window->position;
    window->buffer_end = window->position + (is_read ? size : 0);
    return is_read;
}
