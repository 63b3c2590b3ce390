#include "ingest/readers/otf2/spans.h"

#include "ingest/readers/otf2/attribute_lists.h"

#include <string.h>

/* Some tools never record the ends. With this many open, the oldest is given up. */
enum {
    MAX_OPEN_SPANS = 65536
};

typedef struct Span {
    SpanKey key;
    ActivityEvent activity; /* its name is a constant */
    char *object;
    char *attributes;
    struct Span *older; /* of the same key */
    struct Span *newer;
    GList link; /* in `by_age` */
} Span;

struct Spans {
    GHashTable *newest; /* a set of Spans, by key */
    GQueue by_age;
};

static guint hash_key(const void *pointer) {
    const SpanKey *key = pointer;
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t place = (uint64_t)key->owner << 32 | key->peer;
    return ((key->id + place * golden_ratio) * golden_ratio) >> 32;
}

static gboolean are_equal_keys(const void *first, const void *second) {
    const SpanKey *a = first;
    const SpanKey *b = second;
    return a->id == b->id && a->owner == b->owner && a->peer == b->peer && a->family == b->family;
}

Spans *spans_new(void) {
    Spans *spans = g_new0(Spans, 1);
    spans->newest = g_hash_table_new(hash_key, are_equal_keys);
    return spans;
}

static void remove_span(Spans *spans, Span *span) {
    if (span->older) {
        span->older->newer = span->newer;
    }
    if (span->newer) {
        span->newer->older = span->older;
    } else if (span->older) {
        g_hash_table_add(spans->newest, span->older);
    } else {
        g_hash_table_remove(spans->newest, span);
    }
    g_queue_unlink(&spans->by_age, &span->link);
    g_free(span->object);
    g_free(span->attributes);
    g_free(span);
}

/* The members of two JSON objects in one, or NULL unless there are two. */
static char *join_objects(const char *first, const char *second) {
    return first && second ? g_strdup_printf("%.*s,%s", (int)strlen(first) - 1, first, second + 1)
                           : NULL;
}

static void close_span(EventReader *reader, Span *span, OTF2_TimeStamp time, const char *added) {
    g_autofree char *joined = join_objects(span->attributes, added);
    const char *either = added ? added : span->attributes;
    Event event = {EVENT_ACTIVITY, .activity = span->activity,
                   .attributes = joined ? joined : either};
    event_reader_add(reader, time, &event);
    remove_span(reader->spans, span);
}

static void give_up_oldest(EventReader *reader, OTF2_TimeStamp time) {
    close_span(reader, g_queue_peek_head(&reader->spans->by_age), time,
               "{\"end\":\"not recorded\"}");
}

void spans_finish(EventReader *reader) {
    while (reader->spans->by_age.length > 0) {
        give_up_oldest(reader, reader->last_time);
    }
    g_hash_table_unref(reader->spans->newest);
    g_clear_pointer(&reader->spans, g_free);
}

static const char *attributes_of(Record record) {
    attribute_list_collect(record.reader, record.list);
    return attributes_take(record.reader->attributes);
}

OTF2_CallbackCode spans_mark(Record record, ActivityEvent activity) {
    activity.start = event_reader_ticks(record.reader, record.time);
    Event event = {EVENT_ACTIVITY, .activity = activity, .attributes = attributes_of(record)};
    return event_reader_add(record.reader, record.time, &event);
}

OTF2_CallbackCode spans_begin(Record record, SpanKey key, ActivityEvent activity) {
    Spans *spans = record.reader->spans;
    if (spans->by_age.length == MAX_OPEN_SPANS) {
        give_up_oldest(record.reader, record.time);
    }
    Span *span = g_new(Span, 1);
    *span = (Span){
        .key = key,
        .activity = activity,
        .object = g_strdup(activity.object),
        .attributes = g_strdup(attributes_of(record)),
        .older = g_hash_table_lookup(spans->newest, &key),
        .link = {.data = span},
    };
    span->activity.start = event_reader_ticks(record.reader, record.time);
    span->activity.object = span->object;
    if (span->older) {
        span->older->newer = span;
    }
    g_hash_table_add(spans->newest, span);
    g_queue_push_tail_link(&spans->by_age, &span->link);
    return event_reader_add(record.reader, record.time, &(Event){.kind = EVENT_OTHER});
}

OTF2_CallbackCode spans_end(Record record, SpanKey key, ActivityEvent end) {
    Span *span = g_hash_table_lookup(record.reader->spans->newest, &key);
    if (!span) {
        return spans_mark(record, end);
    }
    if (end.bytes != NO_BYTES) {
        span->activity.bytes = end.bytes;
    }
    close_span(record.reader, span, record.time, attributes_of(record));
    return OTF2_CALLBACK_SUCCESS;
}

bool spans_any_open(const EventReader *reader, SpanKey key) {
    return g_hash_table_contains(reader->spans->newest, &key);
}
