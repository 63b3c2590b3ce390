#include "ingest/record/event_batches.h"

#include "ingest/base/vector.h"
#include "ingest/record/packed_event.h"

enum {
    BATCH_BYTES = 4096,
    MOST_HELD_BYTES = 16 << 20,
};

typedef struct {
    uint8_t *bytes;
    size_t used;
    size_t capacity;
    int64_t last_time;
} OpenBatch;

struct EventBatcher {
    Shuffle *batches;
    int64_t serial;
    VECTOR(OpenBatch) open;   /* by location */
    VECTOR(uint32_t) holders; /* the locations that have a buffer */
    size_t held_bytes;
};

EventBatcher *event_batcher_new(Shuffle *batches) {
    EventBatcher *batcher = g_new0(EventBatcher, 1);
    batcher->batches = batches;
    return batcher;
}

void event_batcher_free(EventBatcher *batcher) {
    for (size_t i = 0; i < batcher->holders.count; i++) {
        g_free(batcher->open.items[batcher->holders.items[i]].bytes);
    }
    g_free(batcher->open.items);
    g_free(batcher->holders.items);
    g_free(batcher);
}

static void hand_on(EventBatcher *batcher, uint32_t location) {
    OpenBatch *open = &batcher->open.items[location];
    if (open->used > 0) {
        EventBatch batch = {location, batcher->serial++, (int64_t)open->used,
                            words_for(open->used)};
        shuffle_add_with_tail(batcher->batches, 0, location % SHUFFLE_PARTITIONS, &batch,
                              open->bytes, open->used);
    }
    open->used = 0;
    open->last_time = 0;
}

void event_batcher_flush(EventBatcher *batcher) {
    for (size_t i = 0; i < batcher->holders.count; i++) {
        uint32_t location = batcher->holders.items[i];
        hand_on(batcher, location);
        g_free(batcher->open.items[location].bytes);
        batcher->open.items[location] = (OpenBatch){0};
    }
    batcher->holders.count = 0;
    batcher->held_bytes = 0;
}

static void make_room(EventBatcher *batcher, uint32_t location, size_t size) {
    OpenBatch *open = &batcher->open.items[location];
    if (batcher->held_bytes > MOST_HELD_BYTES) {
        event_batcher_flush(batcher);
    } else if (open->capacity >= BATCH_BYTES) {
        hand_on(batcher, location);
    }
    if (open->capacity == 0) {
        *VECTOR_PUSH(batcher->holders) = location;
    }
    if (open->used + size > open->capacity) {
        size_t capacity = 2 * (open->used + size);
        batcher->held_bytes += capacity - open->capacity;
        open->capacity = capacity;
        open->bytes = g_realloc(open->bytes, capacity);
    }
}

void event_batcher_add(EventBatcher *batcher, uint32_t location, const Event *event) {
    while (batcher->open.count <= location) {
        *VECTOR_PUSH(batcher->open) = (OpenBatch){0};
    }
    OpenBatch *open = &batcher->open.items[location];
    size_t size = VARINT_MAX_BYTES + packed_event_bound(event);
    if (open->used + size > open->capacity) {
        make_room(batcher, location, size);
    }
    uint8_t *next =
        varint_put(open->bytes + open->used, (uint64_t)event->time - (uint64_t)open->last_time);
    open->used = (size_t)(event_pack(next, event) - open->bytes);
    open->last_time = event->time;
}

BatchReader batch_reader_open(const EventBatch *batch) {
    const uint8_t *bytes = (const uint8_t *)(batch + 1);
    return (BatchReader){.bytes = {.next = bytes, .end = bytes + batch->size}};
}

bool batch_reader_next(BatchReader *reader, Event *event) {
    if (reader->bytes.next == reader->bytes.end) {
        return false;
    }
    reader->time = (int64_t)((uint64_t)reader->time + varint_get(&reader->bytes));
    *event = (Event){.time = reader->time};
    reader->bytes.next = event_unpack(reader->bytes.next, event);
    return true;
}
