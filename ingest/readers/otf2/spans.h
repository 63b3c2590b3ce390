/* Turns records into activities, with a SpanPairer for those that have a begin and an end.
 *
 * Each call stands for one record. The activity gets the record's attribute list, and whatever the
 * caller has added to the reader's `attributes`. */
#pragma once

#include "ingest/readers/otf2/event_reader.h"

enum {
    NO_BYTES = -1
};

/* A SpanKey's family. Its owner is the handle, window or paradigm, and a window's lock has a peer.
 */
enum {
    SPAN_IO,
    SPAN_FILE_LOCK,
    SPAN_RMA,
    SPAN_WINDOW_LOCK,
    SPAN_THREAD_LOCK,
};

typedef struct {
    EventReader *reader;
    OTF2_TimeStamp time;
    const OTF2_AttributeList *list;
} Record;

/* The record that a callback was called for. */
#define THIS_RECORD ((Record){context, time, attributes})

/* Gives the reader its `spans`. */
void spans_start(EventReader *reader);

/* Ends all that are still open at the location's last event, and frees the reader's spans. */
void spans_finish(EventReader *reader);

/* An activity of no length. */
OTF2_CallbackCode spans_mark(Record record, ActivityEvent activity);

OTF2_CallbackCode spans_begin(Record record, SpanKey key, ActivityEvent activity);

/* Ends the newest span of a key, with the bytes of `end` if that has any. If none is open, `end`
 * is added as a mark. */
OTF2_CallbackCode spans_end(Record record, SpanKey key, ActivityEvent end);

bool spans_any_open(const EventReader *reader, SpanKey key);

/* A record's size, which has all bits set where it is undefined. */
static inline int64_t bytes_or_none(uint64_t bytes) {
    return bytes <= INT64_MAX ? (int64_t)bytes : NO_BYTES;
}

/* A word from a table that a record's field indexes, or `other`. */
#define WORD_FOR(words, index, other) ((index) < G_N_ELEMENTS(words) ? (words)[index] : (other))
