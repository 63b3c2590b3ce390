#include "ingest/exchange/spool.h"

#include "ingest/base/file_io.h"
#include "ingest/exchange/lending.h"
#include "ingest/exchange/spool_file.h"
#include "ingest/exchange/word_packing.h"

#include <fcntl.h>

enum {
    FIRST_CAPACITY = 256,
    MOST_FILES = 16,
    BYTES_READ_AHEAD = 1 << 20,
    MOST_PIECES_READ_AHEAD = 32,
};

struct Spool {
    char *folder;
    Failure *failure;
    /* The system lets one thread at a time write to a file, so there is another when two meet. */
    SpoolFile files[MOST_FILES];
    Lender *lender;             /* once other ranks know of any run */
    atomic_bool has_left_cache; /* in part; until then, reading ahead would only cost time */
};

Spool *spool_new(const char *folder, Failure *failure) {
    Spool *spool = g_new0(Spool, 1);
    spool->folder = g_strdup(folder);
    spool->failure = failure;
    for (size_t i = 0; i < MOST_FILES; i++) {
        spool->files[i] = SPOOL_FILE_INIT;
    }
    return spool;
}

Spool *spool_new_beside(const Spool *other) {
    return spool_new(other->folder, other->failure);
}

static void release(gpointer unneeded) {
    Spool *spool = unneeded;
    for (size_t i = 0; i < MOST_FILES; i++) {
        spool_file_close(&spool->files[i]);
    }
    g_free(spool->folder);
    g_free(spool);
}

void spool_free(Spool *spool) {
    if (spool->lender) {
        lender_close(spool->lender);
    } else {
        release(spool);
    }
}

static bool check_write(const Spool *spool, bool is_written) {
    if (!is_written) {
        failure_from_errno(spool->failure, "write a scratch file");
    }
    return is_written;
}

static void gather(Spool *spool, Ranks *ranks, Fields runs, bool joins) {
    if (ranks) {
        for (size_t i = 0; i < MOST_FILES; i++) {
            check_write(spool, spool_file_write_up_to(&spool->files[i], INT64_MAX));
        }
        spool->lender = spool->lender ? spool->lender : lender_open(ranks, release, spool);
        lender_gather(spool->lender, runs, joins);
    }
}

void spool_gather_runs(Spool *spool, Ranks *ranks, Fields runs) {
    gather(spool, ranks, runs, false);
}

void spool_pool_runs(Spool *spool, Ranks *ranks, Fields runs) {
    gather(spool, ranks, runs, true);
}

int spool_run_place(const Ranks *ranks, const SpoolRun *run) {
    return run_lender(run) >= 0 ? run_lender(run) : ranks_own(ranks);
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

static SpoolFile *lock_idle_file(Spool *spool) {
    for (size_t i = 0; i < MOST_FILES; i++) {
        if (g_mutex_trylock(&spool->files[i].lock)) {
            return &spool->files[i];
        }
    }
    SpoolFile *any = &spool->files[g_random_int_range(0, MOST_FILES)];
    g_mutex_lock(&any->lock);
    return any;
}

/* Sets where the piece is. */
static bool store(Spool *spool, const uint8_t *bytes, Piece *piece) {
    SpoolFile *file = lock_idle_file(spool);
    piece->offset = file->size;
    bool is_stored =
        check_write(spool, spool_file_append(file, spool->folder, bytes, piece->stored_size));
    piece->fd = file->fd;
    g_mutex_unlock(&file->lock);
    return is_stored;
}

static void write_piece(SpoolWriter *writer) {
    uint32_t size = (uint32_t)writer->used;
    Piece piece = {.size = size, .stored_size = size, .record_words = writer->record_words};
    writer->used = 0;
    g_autofree uint8_t *packed = NULL;
    if (piece.record_words > 0) {
        size_t words = size / sizeof(uint64_t);
        packed = g_malloc(packed_words_bound(words, piece.record_words));
        piece.stored_size =
            (uint32_t)words_pack((uint64_t *)writer->buffer, words, piece.record_words, packed);
    }
    if (!store(writer->spool, packed ? packed : writer->buffer, &piece)) {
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

static bool read_stored(Spool *spool, Piece piece, uint8_t *buffer) {
    if (!spool->has_left_cache) {
        if (read_if_cached(piece.fd, buffer, piece.stored_size, piece.offset)) {
            return true;
        }
        spool->has_left_cache = true;
    }
    return read_at(piece.fd, buffer, piece.stored_size, piece.offset);
}

static bool load(Spool *spool, Piece piece, uint8_t *buffer) {
    if (piece.record_words == 0) {
        return read_stored(spool, piece, buffer);
    }
    size_t words = piece.size / sizeof(uint64_t);
    g_autofree uint8_t *packed = g_malloc(packed_words_bound(words, piece.record_words));
    if (!read_stored(spool, piece, packed)) {
        return false;
    }
    words_unpack(packed, words, piece.record_words, (uint64_t *)buffer);
    return true;
}

static void load_borrowed(Piece piece, const uint8_t *stored, uint8_t *buffer) {
    if (piece.record_words == 0) {
        memcpy(buffer, stored, piece.size);
    } else {
        words_unpack(stored, piece.size / sizeof(uint64_t), piece.record_words, (uint64_t *)buffer);
    }
}

static Piece piece_of(const SpoolRun *run, guint place, bool is_backwards) {
    return g_array_index(run, Piece, is_backwards ? run->len - 1 - place : place);
}

/* Whole blocks of one file. */
typedef struct {
    int fd;
    int64_t first;
    int64_t last;
} Blocks;

static Blocks blocks_of(Piece piece) {
    return (Blocks){piece.fd, piece.offset / SPOOL_BLOCK_BYTES,
                    (piece.offset + piece.stored_size - 1) / SPOOL_BLOCK_BYTES};
}

static void announce(Blocks blocks) {
    if (blocks.fd != -1) {
        posix_fadvise(blocks.fd, blocks.first * SPOOL_BLOCK_BYTES,
                      (blocks.last + 1 - blocks.first) * SPOOL_BLOCK_BYTES, POSIX_FADV_WILLNEED);
    }
}

/* A large spool leaves the system's cache, and the system can't foresee where a run goes on. A
 * block costs the disk little more than a piece, and the rest of it is soon needed for other runs.
 */
static void read_ahead(SpoolReader *reader, uint32_t piece_size, bool is_backwards) {
    guint count = CLAMP(BYTES_READ_AHEAD / piece_size, 1, MOST_PIECES_READ_AHEAD);
    guint place = MAX(reader->next_piece, reader->announced);
    if (place >= MIN(reader->next_piece + count, reader->run->len)) {
        return;
    }
    reader->announced = MIN(place + count, reader->run->len);
    Blocks blocks = {.fd = -1};
    for (; place < reader->announced; place++) {
        Piece piece = piece_of(reader->run, place, is_backwards);
        Blocks next = piece.fd == PIECE_IS_LOAN ? blocks : blocks_of(piece);
        if (next.fd == blocks.fd && next.first <= blocks.last + 1 &&
            blocks.first <= next.last + 1) {
            blocks = (Blocks){next.fd, MIN(blocks.first, next.first), MAX(blocks.last, next.last)};
        } else {
            announce(blocks);
            blocks = next;
        }
    }
    announce(blocks);
}

/* Sets `*borrowed` to the piece's stored bytes if it is another rank's. */
static bool find_next_piece(SpoolReader *reader, bool is_backwards, Piece *piece,
                            const uint8_t **borrowed) {
    while (!reader->borrowing || !(*borrowed = borrowing_next(reader->borrowing, piece))) {
        g_clear_pointer(&reader->borrowing, borrowing_free);
        if (!reader->run || reader->next_piece == reader->run->len) {
            return false;
        }
        *piece = piece_of(reader->run, reader->next_piece++, is_backwards);
        if (piece->fd != PIECE_IS_LOAN) {
            if (reader->spool->has_left_cache) {
                read_ahead(reader, piece->size, is_backwards);
            }
            break;
        }
        reader->borrowing = borrowing_new(reader->spool->lender, piece->loan, 0, is_backwards);
    }
    return true;
}

static bool write_out(Spool *spool, Piece piece) {
    SpoolFile *file = spool->files;
    while (file->fd != piece.fd) {
        file++;
    }
    return check_write(spool, spool_file_write_up_to(file, piece.offset + piece.stored_size));
}

static bool fetch(Spool *spool, Piece piece, const uint8_t *borrowed, uint8_t *buffer) {
    if ((!borrowed && !write_out(spool, piece)) || failure_happened(spool->failure)) {
        return false;
    }
    if (borrowed) {
        load_borrowed(piece, borrowed, buffer);
    } else if (!load(spool, piece, buffer)) {
        failure_from_errno(spool->failure, "read a scratch file");
        return false;
    }
    return true;
}

static bool read_piece(SpoolReader *reader, bool is_backwards) {
    Piece piece;
    const uint8_t *borrowed = NULL;
    if (!find_next_piece(reader, is_backwards, &piece, &borrowed)) {
        return false;
    }
    if (!reader->buffer || piece.size > reader->capacity) {
        reader->capacity = piece.size;
        reader->buffer = g_realloc(reader->buffer, piece.size + sizeof(uint64_t));
    }
    bool is_read = fetch(reader->spool, piece, borrowed, reader->buffer);
    reader->bytes =
        (ByteReader){.next = reader->buffer, .end = reader->buffer + (is_read ? piece.size : 0)};
    return is_read;
}

bool spool_append_piece(SpoolReader *reader, GByteArray *records) {
    Piece piece;
    const uint8_t *borrowed = NULL;
    if (!find_next_piece(reader, false, &piece, &borrowed)) {
        return false;
    }
    guint before = records->len;
    g_byte_array_set_size(records, before + piece.size);
    if (!fetch(reader->spool, piece, borrowed, records->data + before)) {
        g_byte_array_set_size(records, before);
    }
    return records->len > before;
}

bool spool_read_piece(SpoolReader *reader) {
    bool is_read = read_piece(reader, false);
    reader->pieces_read += is_read;
    return is_read;
}

SpoolPosition spool_tell(const SpoolReader *reader) {
    bool has_piece = reader->pieces_read > 0;
    return (SpoolPosition){reader->pieces_read,
                           has_piece ? (uint32_t)(reader->bytes.next - reader->buffer) : 0};
}

/* For a run that starts with a loan. */
static void borrow_first(SpoolReader *reader, uint32_t skipped) {
    Loan loan = g_array_index(reader->run, Piece, reader->next_piece++).loan;
    reader->borrowing = borrowing_new(reader->spool->lender, loan, skipped, false);
}

void spool_prefetch(SpoolReader *reader) {
    if (reader->run && run_lender(reader->run) >= 0) {
        borrow_first(reader, 0);
    }
}

void spool_seek(SpoolReader *reader, SpoolPosition position) {
    if (position.pieces_read == 0) {
        return;
    }
    uint32_t skipped = reader->pieces_read = position.pieces_read - 1;
    if (run_lender(reader->run) < 0) {
        reader->next_piece = skipped;
    } else {
        borrow_first(reader, skipped);
    }
    if (spool_read_piece(reader)) {
        reader->bytes.next += position.offset;
    }
}

const void *spool_take_last(SpoolReader *reader, size_t size) {
    if (reader->bytes.next == reader->bytes.end && !read_piece(reader, true)) {
        return NULL;
    }
    reader->bytes.end -= size;
    return reader->bytes.end;
}

static bool copy_run(Spool *spool, const SpoolRun *run, SpoolFile *file) {
    g_auto(SpoolReader) reader = {.spool = spool, .run = run};
    while (spool_read_piece(&reader)) {
        if (!spool_file_append(file, spool->folder, reader.bytes.next,
                               message_left(&reader.bytes))) {
            return false;
        }
    }
    return true;
}

GMappedFile *spool_map_runs(Spool *spool, Fields runs) {
    SpoolFile file = SPOOL_FILE_INIT;
    /* Empty runs need a file too. */
    bool is_copied = spool_file_append(&file, spool->folder, (const uint8_t *)"", 0);
    for (size_t i = 0; i < runs.count && is_copied; i++) {
        is_copied = copy_run(spool, *(SpoolRun **)field_at(runs, i), &file);
    }
    GMappedFile *map = NULL;
    if (is_copied && spool_file_write_up_to(&file, INT64_MAX) &&
        !failure_happened(spool->failure)) {
        map = g_mapped_file_new_from_fd(file.fd, FALSE, NULL);
    }
    check_write(spool, map != NULL);
    spool_file_close(&file);
    return map;
}

void spool_reader_clear(SpoolReader *reader) {
    g_clear_pointer(&reader->buffer, g_free);
    g_clear_pointer(&reader->borrowing, borrowing_free);
}
