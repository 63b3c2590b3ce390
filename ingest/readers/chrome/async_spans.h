/* Pairs the begins and ends of one file's async spans, in whichever order they are stored. */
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

/* Ends the open spans at their rows' latest events, and reports them and the stray ends. */
void async_spans_finish(AsyncSpans *spans);
