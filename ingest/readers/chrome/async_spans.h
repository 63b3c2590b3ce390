/* Pairs the begins and ends of one file's async spans, in order of time. Tracers write each
 * thread's buffer in turn and reuse ids, so the ends are first sorted, on disk. */
#pragma once

#include "ingest/readers/chrome/threads.h"

typedef struct AsyncSpans AsyncSpans;

/* One end of a span. */
typedef struct {
    uint64_t key; /* the same for both */
    bool is_begin;
    int64_t time;
    const Row *row;
    const char *name;
    const char *arguments; /* a JSON object, or empty */
} SpanEnd;

AsyncSpans *async_spans_new(Import *import);
void async_spans_free(AsyncSpans *spans);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AsyncSpans, async_spans_free)

void async_spans_add(AsyncSpans *spans, const SpanEnd *end);

/* Adds the spans as events; those with no end last to their rows' latest events. Reports the ends
 * that have no begin. */
void async_spans_finish(AsyncSpans *spans);
