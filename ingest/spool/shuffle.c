#include "ingest/spool/shuffle.h"

/* What one worker has added. */
typedef struct {
    SpoolWriter writers[SHUFFLE_PARTITIONS];
    int64_t counts[SHUFFLE_PARTITIONS];
} Inbox;

struct Shuffle {
    Spool *spool;
    RecordShape shape;
    int workers;
    Inbox *inboxes; /* until sealed */
    SpoolRun *runs[SHUFFLE_PARTITIONS];
    int64_t count_before[SHUFFLE_PARTITIONS + 1];
};

struct SortedRecords {
    const Shuffle *shuffle;
    /* Either all in memory... */
    int64_t *records;
    SortEntry *entries;
    size_t count;
    /* ...or sorted SpoolRuns, which cursors merge. */
    GPtrArray *runs;
};

typedef struct {
    SpoolReader reader;
    const int64_t *record;
} MergeInput;

struct RecordCursor {
    const SortedRecords *sorted;
    size_t taken;
    MergeInput *heap; /* the least record first */
    size_t heap_size;
};

static size_t record_bytes(const Shuffle *shuffle) {
    return (size_t)shuffle->shape.words * sizeof(int64_t);
}

Shuffle *shuffle_new(Spool *spool, RecordShape shape, int workers) {
    Shuffle *shuffle = g_new(Shuffle, 1);
    *shuffle = (Shuffle){.spool = spool, .shape = shape, .workers = workers};
    shuffle->inboxes = g_new0(Inbox, workers);
    for (int worker = 0; worker < workers; worker++) {
        for (size_t i = 0; i < SHUFFLE_PARTITIONS; i++) {
            shuffle->inboxes[worker].writers[i] =
                (SpoolWriter){.spool = spool, .piece_size = SPOOL_SMALL_PIECE};
        }
    }
    return shuffle;
}

void shuffle_free(Shuffle *shuffle) {
    if (shuffle->inboxes) {
        shuffle_seal(shuffle);
    }
    for (size_t i = 0; i < SHUFFLE_PARTITIONS; i++) {
        spool_run_free(shuffle->runs[i]);
    }
    g_free(shuffle);
}

void shuffle_add(Shuffle *shuffle, int worker, size_t partition, const void *record) {
    Inbox *inbox = &shuffle->inboxes[worker];
    spool_append(&inbox->writers[partition], record, record_bytes(shuffle));
    inbox->counts[partition]++;
}

void shuffle_seal(Shuffle *shuffle) {
    for (size_t i = 0; i < SHUFFLE_PARTITIONS; i++) {
        shuffle->count_before[i + 1] = shuffle->count_before[i];
        for (int worker = 0; worker < shuffle->workers; worker++) {
            Inbox *inbox = &shuffle->inboxes[worker];
            spool_run_join(&shuffle->runs[i], spool_finish(&inbox->writers[i]));
            shuffle->count_before[i + 1] += inbox->counts[i];
        }
    }
    g_clear_pointer(&shuffle->inboxes, g_free);
}

int64_t shuffle_count_before(const Shuffle *shuffle, size_t partition) {
    return shuffle->count_before[partition];
}

/* Reads and sorts up to `limit` records in place of those in memory. */
static void load(SortedRecords *sorted, SpoolReader *reader, size_t limit) {
    size_t size = record_bytes(sorted->shuffle);
    size_t filled = 0;
    while (filled < limit * size && spool_has_record(reader)) {
        size_t amount =
            MIN(limit * size - filled, (size_t)(reader->bytes.end - reader->bytes.next));
        memcpy((uint8_t *)sorted->records + filled, spool_take(reader, amount), amount);
        filled += amount;
    }
    sorted->count = filled / size;
    g_free(sorted->entries);
    sorted->entries = records_sort(sorted->records, sorted->count, sorted->shuffle->shape);
}

static void spill(SortedRecords *sorted) {
    SpoolWriter writer = {.spool = sorted->shuffle->spool, .piece_size = SPOOL_SMALL_PIECE};
    for (size_t i = 0; i < sorted->count; i++) {
        spool_append(&writer, sorted->entries[i].record, record_bytes(sorted->shuffle));
    }
    g_ptr_array_add(sorted->runs, spool_finish(&writer));
    sorted->count = 0;
}

SortedRecords *shuffle_sort(const Shuffle *shuffle, size_t partition, size_t sort_bytes) {
    size_t total =
        (size_t)(shuffle->count_before[partition + 1] - shuffle->count_before[partition]);
    size_t limit = MIN(total, sort_bytes / record_bytes(shuffle));
    SortedRecords *sorted = g_new0(SortedRecords, 1);
    sorted->shuffle = shuffle;
    sorted->records = g_malloc_n(limit, record_bytes(shuffle));
    sorted->runs = g_ptr_array_new_with_free_func((GDestroyNotify)spool_run_free);

    g_auto(SpoolReader) reader = {.spool = shuffle->spool, .run = shuffle->runs[partition]};
    load(sorted, &reader, limit);
    if (total > limit) {
        while (sorted->count > 0) {
            spill(sorted);
            load(sorted, &reader, limit);
        }
        g_clear_pointer(&sorted->records, g_free);
    }
    return sorted;
}

void sorted_records_free(SortedRecords *sorted) {
    g_free(sorted->records);
    g_free(sorted->entries);
    g_ptr_array_unref(sorted->runs);
    g_free(sorted);
}

static bool precedes(const RecordCursor *cursor, size_t a, size_t b) {
    int key_words = cursor->sorted->shuffle->shape.key_words;
    return records_compare(cursor->heap[a].record, cursor->heap[b].record, 0, key_words) < 0;
}

static void sift_down(RecordCursor *cursor, size_t parent) {
    for (size_t child = 2 * parent + 1; child < cursor->heap_size; child = 2 * parent + 1) {
        if (child + 1 < cursor->heap_size && precedes(cursor, child + 1, child)) {
            child++;
        }
        if (!precedes(cursor, child, parent)) {
            return;
        }
        MergeInput later = cursor->heap[parent];
        cursor->heap[parent] = cursor->heap[child];
        cursor->heap[child] = later;
        parent = child;
    }
}

/* Moves one input to its next record, and restores the heap below it. */
static void advance_input(RecordCursor *cursor, size_t index) {
    MergeInput *input = &cursor->heap[index];
    input->record = spool_take(&input->reader, record_bytes(cursor->sorted->shuffle));
    if (!input->record) {
        spool_reader_clear(&input->reader);
        *input = cursor->heap[--cursor->heap_size];
    }
    sift_down(cursor, index);
}

RecordCursor *record_cursor_new(const SortedRecords *sorted) {
    RecordCursor *cursor = g_new0(RecordCursor, 1);
    cursor->sorted = sorted;
    cursor->heap_size = sorted->runs->len;
    cursor->heap = g_new0(MergeInput, cursor->heap_size);
    for (size_t i = cursor->heap_size; i-- > 0;) {
        cursor->heap[i].reader =
            (SpoolReader){.spool = sorted->shuffle->spool, .run = sorted->runs->pdata[i]};
        advance_input(cursor, i);
    }
    return cursor;
}

void record_cursor_free(RecordCursor *cursor) {
    for (size_t i = 0; i < cursor->heap_size; i++) {
        spool_reader_clear(&cursor->heap[i].reader);
    }
    g_free(cursor->heap);
    g_free(cursor);
}

const void *record_cursor_next(RecordCursor *cursor) {
    if (cursor->taken < cursor->sorted->count) {
        return cursor->sorted->entries[cursor->taken++].record;
    }
    if (cursor->heap_size > 0 && cursor->taken++ > 0) {
        advance_input(cursor, 0);
    }
    return cursor->heap_size > 0 ? cursor->heap[0].record : NULL;
}
