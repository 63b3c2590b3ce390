/* A few scratch files that hold many runs of records, so that memory doesn't grow with the trace
 * and no location needs a file of its own.
 *
 * A SpoolWriter appends records to a run; once it is finished, any number of SpoolReaders can
 * read the run. Each belongs to one thread. I/O errors go to the spool's Failure, after which
 * runs seem to end early.
 *
 * Each rank has files of its own. Once a run is gathered, the others read it like one of theirs. */
#pragma once

#include "ingest/exchange/gather.h"

typedef struct Spool Spool;

/* The files have no names, and go when the spool is freed. */
Spool *spool_new(const char *folder, Failure *failure);
Spool *spool_new_beside(const Spool *other);
void spool_free(Spool *spool);

/* A list of pieces of the files. No record spans two of them. NULL is an empty run. */
typedef GArray SpoolRun;

void spool_run_free(SpoolRun *run);

/* Moves the records of `tail` to the end of `*run`. */
void spool_run_join(SpoolRun **run, SpoolRun *tail);

/* An array of pointers to SpoolRuns, and such a field of each item of an array. */
#define RUNS_OF(runs, count) ((Fields){runs, sizeof(void *), sizeof(void *), count})
#define RUN_FIELDS_OF(items, count, field)                                                         \
    ((Fields){(char *)(items) + offsetof(__typeof__(*(items)), field), sizeof(void *),             \
              sizeof *(items), count})

/* Collective. Each of `runs` that a rank has written since it was last
 * gathered replaces what the others have in its place. */
void spool_gather_runs(Spool *spool, Ranks *ranks, Fields runs);

/* Collective. Each of `runs` gets the records that all ranks have in its place, by rank. */
void spool_pool_runs(Spool *spool, Ranks *ranks, Fields runs);

/* The rank that has written a gathered run. It must not be empty. */
int spool_run_place(const Ranks *ranks, const SpoolRun *run);

enum {
    SPOOL_LARGE_PIECE = 256 * 1024, /* for the few busy runs of a thread */
    SPOOL_SMALL_PIECE = 32 * 1024,  /* where a thread has many runs open */
};

/* Start with `spool` and `piece_size` set, and the rest zero. The buffer grows as it is used. */
typedef struct {
    Spool *spool;
    size_t piece_size;
    uint32_t record_words; /* may be set if the records are 64-bit words: they are then packed */
    uint8_t *buffer;
    size_t used;
    size_t capacity;
    SpoolRun *run;
} SpoolWriter;

void spool_make_room(SpoolWriter *writer, size_t size);

/* Room for a record of up to `size` bytes. Pass the byte after it to spool_commit. */
static inline uint8_t *spool_reserve(SpoolWriter *writer, size_t size) {
    if (G_UNLIKELY(writer->used + size > writer->capacity)) {
        spool_make_room(writer, size);
    }
    return writer->buffer + writer->used;
}

static inline void spool_commit(SpoolWriter *writer, const uint8_t *end) {
    writer->used = (size_t)(end - writer->buffer);
}

static inline void spool_append(SpoolWriter *writer, const void *record, size_t size) {
    memcpy(spool_reserve(writer, size), record, size);
    writer->used += size;
}

/* Hands over the run and frees the buffer. The writer can then start another run. */
SpoolRun *spool_finish(SpoolWriter *writer);

/* Start with `spool` and `run` set, and the rest zero. A word can be loaded from any of `bytes`. */
typedef struct {
    Spool *spool;
    const SpoolRun *run;
    guint next_piece;
    guint announced;      /* pieces that the system has been asked to read ahead */
    uint32_t pieces_read; /* in which a loan counts as its pieces */
    uint8_t *buffer;
    size_t capacity;
    ByteReader bytes;
    struct Borrowing *borrowing; /* while it reads from another rank */
} SpoolReader;

bool spool_read_piece(SpoolReader *reader);

/* Where a reader is in a run that is not pooled. It means the same on all ranks. */
typedef struct {
    uint32_t pieces_read;
    uint32_t offset; /* in the last of those */
} SpoolPosition;

SpoolPosition spool_tell(const SpoolReader *reader);

/* One of these may be a reader's first call. Prefetching lets many readers wait for other ranks at
 * once, and not each in turn. */
void spool_seek(SpoolReader *reader, SpoolPosition position);
void spool_prefetch(SpoolReader *reader);

/* Whether another record follows; if so, all of it is in `reader->bytes`. */
static inline bool spool_has_record(SpoolReader *reader) {
    return G_LIKELY(reader->bytes.next < reader->bytes.end) || spool_read_piece(reader);
}

/* The next `size` bytes, or NULL at the run's end. They last until the next call. */
static inline const void *spool_take(SpoolReader *reader, size_t size) {
    if (!spool_has_record(reader)) {
        return NULL;
    }
    reader->bytes.next += size;
    return reader->bytes.next - size;
}

/* The same from the run's end to its start, for a reader that is used in no other way. */
const void *spool_take_last(SpoolReader *reader, size_t size);

/* For a reader that is used in no other way: appends the next piece to an array, with no copy. */
bool spool_append_piece(SpoolReader *reader, GByteArray *records);

void spool_reader_clear(SpoolReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpoolReader, spool_reader_clear)

/* Copies runs one after the other into a file, and maps that: for what is looked up at random, and
 * may be more than memory should hold. NULL after a failure. */
GMappedFile *spool_map_runs(Spool *spool, Fields runs);
