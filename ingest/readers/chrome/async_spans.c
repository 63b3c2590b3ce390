#include "ingest/readers/chrome/async_spans.h"

#include "ingest/base/json_object.h"
#include "ingest/base/keys.h"

#include <string.h>

enum {
    MAX_WAITING_BYTES = 128 << 20,
    BOOKKEEPING_BYTES = 64, /* of the table and the allocator, for each end */
};

/* An end that waits for its partner. Its texts follow it. */
typedef struct Waiting {
    SpanEnd end;
    size_t size;
    struct Waiting *older; /* with the same key */
} Waiting;

struct AsyncSpans {
    Import *import;
    GHashTable *begins; /* by key: the newest Waiting */
    GHashTable *ends;
    size_t bytes;
    GString *arguments;
};

AsyncSpans *async_spans_new(Import *import) {
    AsyncSpans *spans = g_new(AsyncSpans, 1);
    *spans = (AsyncSpans){import, key_table_new(NULL), key_table_new(NULL), 0, g_string_new(NULL)};
    return spans;
}

void async_spans_free(AsyncSpans *spans) {
    g_hash_table_unref(spans->begins);
    g_hash_table_unref(spans->ends);
    g_string_free(spans->arguments, TRUE);
    g_free(spans);
}

static void add_span(AsyncSpans *spans, const SpanEnd *begin, const SpanEnd *end) {
    GString *arguments = g_string_assign(spans->arguments, begin->arguments);
    json_object_append(arguments, end->arguments);
    if (*begin->arguments && *end->arguments) {
        json_object_number_repeats(arguments);
    }
    Event event = {
        .kind = EVENT_ACTIVITY,
        .time = end->time,
        .activity = {ACTIVITY_ASYNC, NO_ID, begin->time, .bytes = -1, .name = begin->name},
        .attributes = arguments->len > 0 ? arguments->str : NULL,
    };
    import_event(spans->import, begin->row->location, &event);
}

/* Empties a table, and returns how many ends it held. */
static int64_t give_up(AsyncSpans *spans, GHashTable *table) {
    int64_t count = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (gpointer newest; g_hash_table_iter_next(&iterator, NULL, &newest);) {
        for (Waiting *waiting = newest, *older; waiting; waiting = older, count++) {
            const SpanEnd *end = &waiting->end;
            if (end->is_begin) {
                add_span(
                    spans, end,
                    &(SpanEnd){.time = end->row->latest, .arguments = "{\"unfinished\":true}"});
            }
            older = waiting->older;
            spans->bytes -= waiting->size;
            g_free(waiting);
        }
    }
    g_hash_table_remove_all(table);
    return count;
}

void async_spans_finish(AsyncSpans *spans) {
    import_report(spans->import, FINDING_UNFINISHED_STATE, "async spans",
                  give_up(spans, spans->begins));
    import_report(spans->import, FINDING_UNMATCHED_LEAVE, "async spans",
                  give_up(spans, spans->ends));
}

static void keep(AsyncSpans *spans, GHashTable *table, const SpanEnd *end) {
    if (spans->bytes > MAX_WAITING_BYTES) {
        import_report(spans->import, FINDING_OVER_LIMIT,
                      "the open async spans filled 128 MiB and were ended early", 1);
        async_spans_finish(spans);
    }
    size_t size = sizeof(Waiting) + strlen(end->name) + 1 + strlen(end->arguments) + 1;
    Waiting *waiting = g_malloc(size);
    *waiting = (Waiting){*end, size + BOOKKEEPING_BYTES,
                         g_hash_table_lookup(table, GSIZE_TO_POINTER(end->key))};
    char *name = (char *)(waiting + 1);
    char *arguments = g_stpcpy(name, end->name) + 1;
    g_stpcpy(arguments, end->arguments);
    waiting->end.name = name;
    waiting->end.arguments = arguments;
    spans->bytes += waiting->size;
    g_hash_table_insert(table, GSIZE_TO_POINTER(end->key), waiting);
}

void async_spans_add(AsyncSpans *spans, const SpanEnd *end) {
    gpointer key = GSIZE_TO_POINTER(end->key);
    GHashTable *partners = end->is_begin ? spans->ends : spans->begins;
    Waiting *partner = g_hash_table_lookup(partners, key);
    const SpanEnd *other = partner ? &partner->end : NULL;
    if (!other || (end->is_begin ? end->time > other->time : end->time < other->time)) {
        keep(spans, end->is_begin ? spans->begins : spans->ends, end);
        return;
    }
    add_span(spans, end->is_begin ? end : other, end->is_begin ? other : end);
    if (partner->older) {
        g_hash_table_insert(partners, key, partner->older);
    } else {
        g_hash_table_remove(partners, key);
    }
    spans->bytes -= partner->size;
    g_free(partner);
}
