#include "ingest/readers/otf2/spans.h"

#include "ingest/readers/otf2/attribute_lists.h"

static void add_span(void *context, G_GNUC_UNUSED const void *origin, const Event *event) {
    const EventReader *reader = context;
    track_add(reader->track, event);
}

void spans_start(EventReader *reader) {
    reader->spans = span_pairer_new(reader->trace->import, add_span, reader);
}

void spans_finish(EventReader *reader) {
    span_pairer_give_up(reader->spans, event_reader_ticks(reader, reader->last_time));
    g_clear_pointer(&reader->spans, span_pairer_free);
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
    activity.start = event_reader_ticks(record.reader, record.time);
    Event event = {EVENT_ACTIVITY, activity.start, .activity = activity,
                   .attributes = attributes_of(record)};
    span_pairer_begin(record.reader->spans, key, &event, NULL);
    return event_reader_add(record.reader, record.time, &(Event){.kind = EVENT_OTHER});
}

OTF2_CallbackCode spans_end(Record record, SpanKey key, ActivityEvent end) {
    EventReader *reader = record.reader;
    Event *span = span_pairer_find(reader->spans, key);
    if (!span) {
        return spans_mark(record, end);
    }
    if (end.bytes != NO_BYTES) {
        span->activity.bytes = end.bytes;
    }
    reader->last_time = record.time;
    span_pairer_end(reader->spans, key, event_reader_ticks(reader, record.time),
                    attributes_of(record));
    return OTF2_CALLBACK_SUCCESS;
}

bool spans_any_open(const EventReader *reader, SpanKey key) {
    return span_pairer_find(reader->spans, key) != NULL;
}
