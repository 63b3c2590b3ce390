#include "ingest/spool/spool.h"

#include "ingest/base/file_io.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 256
};

struct Spool {
    int fd;
    _Atomic int64_t size;
    Failure *failure;
};

typedef struct {
    int64_t offset;
    size_t size;
} Piece;

Spool *spool_new(const char *folder, Failure *failure) {
    Spool *spool = g_new0(Spool, 1);
    g_autofree char *path = g_build_filename(folder, "spool.XXXXXX", NULL);
    spool->failure = failure;
    spool->fd = g_mkstemp(path);
    if (spool->fd < 0 || unlink(path) != 0) {
        failure_from_errno(failure, "make a scratch file");
    }
    return spool;
}

void spool_free(Spool *spool) {
    if (spool->fd >= 0) {
        close(spool->fd);
    }
    g_free(spool);
}

void spool_run_free(SpoolRun *run) {
    if (run) {
        g_array_unref(run);
    }
}

void spool_run_join(SpoolRun **run, SpoolRun *tail) {
    if (!*run) {
        *run = tail;
    } else if (tail) {
        g_array_append_vals(*run, tail->data, tail->len);
        g_array_unref(tail);
    }
}

static void write_piece(SpoolWriter *writer) {
    Spool *spool = writer->spool;
    Piece piece = {atomic_fetch_add(&spool->size, (int64_t)writer->used), writer->used};
    writer->used = 0;
    if (!write_at(spool->fd, writer->buffer, piece.size, piece.offset)) {
        failure_from_errno(spool->failure, "write a scratch file");
        return;
    }
    if (!writer->run) {
        writer->run = g_array_new(FALSE, FALSE, sizeof(Piece));
    }
    g_array_append_val(writer->run, piece);
}

void spool_make_room(SpoolWriter *writer, size_t size) {
    if (writer->capacity >= writer->piece_size && writer->used > 0) {
        write_piece(writer);
    }
    while (writer->used + size > writer->capacity) {
        writer->capacity = MAX(FIRST_CAPACITY, 2 * writer->capacity);
    }
    writer->buffer = g_realloc(writer->buffer, writer->capacity);
}

SpoolRun *spool_finish(SpoolWriter *writer) {
    if (writer->used > 0) {
        write_piece(writer);
    }
    g_clear_pointer(&writer->buffer, g_free);
    writer->capacity = 0;
    return g_steal_pointer(&writer->run);
}

static bool read_piece(SpoolReader *reader, bool is_backwards) {
    Spool *spool = reader->spool;
    if (!reader->run || reader->next_piece == reader->run->len ||
        failure_happened(spool->failure)) {
        return false;
    }
    guint count = reader->next_piece++;
    Piece piece =
        g_array_index(reader->run, Piece, is_backwards ? reader->run->len - 1 - count : count);
    if (piece.size > reader->capacity) {
        reader->capacity = piece.size;
        reader->buffer = g_realloc(reader->buffer, piece.size);
    }
    if (!read_at(spool->fd, reader->buffer, piece.size, piece.offset)) {
        failure_from_errno(spool->failure, "read a scratch file");
        return false;
    }
    reader->bytes = (ByteReader){.next = reader->buffer, .end = reader->buffer + piece.size};
    return true;
}

bool spool_read_piece(SpoolReader *reader) {
    return read_piece(reader, false);
}

const void *spool_take_last(SpoolReader *reader, size_t size) {
    if (reader->bytes.next == reader->bytes.end && !read_piece(reader, true)) {
        return NULL;
    }
    reader->bytes.end -= size;
    return reader->bytes.end;
}

void spool_reader_clear(SpoolReader *reader) {
    g_clear_pointer(&reader->buffer, g_free);
}
