#include "ingest/readers/otf/events.h"

#include "ingest/base/keys.h"
#include "ingest/readers/otf/meanings.h"
#include "ingest/readers/otf/operations.h"

/* libotf fixes the handlers' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static int on_enter(void *reader, uint64_t time, uint32_t function, uint32_t process,
                    uint32_t source, OTF_KeyValueList *list) {
    Event event = {EVENT_ENTER, .region = event_reader_id(reader, TOKEN_FUNCTION, function),
                   .attributes = list->count ? event_reader_attributes(reader, list) : NULL};
    return event_reader_add(reader, &event, time, process);
}

static int on_leave(void *reader, uint64_t time, uint32_t function, uint32_t process,
                    uint32_t source, OTF_KeyValueList *list) {
    Event event = {EVENT_LEAVE,
                   .region = function ? event_reader_id(reader, TOKEN_FUNCTION, function) : NO_ID,
                   .attributes = list->count ? event_reader_attributes(reader, list) : NULL};
    return event_reader_add(reader, &event, time, process);
}

static MessageEvent message_new(EventReader *reader, uint32_t peer, uint32_t group, uint32_t tag,
                                uint32_t bytes) {
    return (MessageEvent){.peer = event_reader_location(reader, peer),
                          .communicator = event_reader_id(reader, TOKEN_GROUP, group),
                          .tag = (int32_t)tag,
                          .bytes = bytes};
}

static int on_send(void *reader, uint64_t time, uint32_t process, uint32_t peer, uint32_t group,
                   uint32_t tag, uint32_t bytes, uint32_t source, OTF_KeyValueList *list) {
    Event event = {EVENT_SEND, .message = message_new(reader, peer, group, tag, bytes)};
    return event_reader_add(reader, &event, time, process);
}

static int on_receive(void *reader, uint64_t time, uint32_t process, uint32_t peer, uint32_t group,
                      uint32_t tag, uint32_t bytes, uint32_t source, OTF_KeyValueList *list) {
    Event event = {EVENT_RECEIVE, .message = message_new(reader, peer, group, tag, bytes)};
    return event_reader_add(reader, &event, time, process);
}

/* A counter of a whole group, such as a host, has the group in place of the process. It goes to the
 * process that recorded it. */
static int on_counter(void *context, uint64_t time, uint32_t process, uint32_t token,
                      uint64_t value, OTF_KeyValueList *list) {
    EventReader *reader = context;
    const OtfProcess *latest = reader->latest;
    if (latest && process != latest->id &&
        g_hash_table_contains(reader->scope->tokens[TOKEN_GROUP], GUINT_TO_POINTER(process)) &&
        !otf_trace_find_process(reader->trace, process)) {
        process = latest->id;
    }
    uint64_t counter = GPOINTER_TO_SIZE(event_reader_meaning(reader, TOKEN_COUNTER, token));
    Event event = {EVENT_SAMPLE, .sample = otf_sample(key_high(counter), key_low(counter), value)};
    return event_reader_add(reader, &event, time, process);
}

static int on_comment(void *context, uint64_t time, uint32_t process, const char *text,
                      OTF_KeyValueList *list) {
    EventReader *reader = context;
    attributes_add_text(reader->attributes, "text", text ? text : "");
    int64_t start = otf_clock_correct(&reader->scope->clock, time);
    Event event = {EVENT_ACTIVITY,
                   .activity = {ACTIVITY_INSTANT, NO_ID, start, -1, .name = "Comment"},
                   .attributes = event_reader_attributes(reader, list)};
    return event_reader_add(reader, &event, time, process);
}

static int on_other(void *reader, uint64_t time, uint32_t process, OTF_KeyValueList *list) {
    return event_reader_add(reader, &(Event){.kind = EVENT_OTHER}, time, process);
}

/* It exists to carry key-values. */
static int on_no_operation(void *reader, uint64_t time, uint32_t process, OTF_KeyValueList *list) {
    Event event = {EVENT_ATTRIBUTES, .attributes = event_reader_attributes(reader, list)};
    return event_reader_add(reader, &event, time, process);
}

static OTF_HandlerArray *handlers_new(EventReader *reader) {
    OTF_HandlerArray *handlers = OTF_HandlerArray_open();
    SET_HANDLER(handlers, ENTER, Enter, on_enter, reader);
    SET_HANDLER(handlers, LEAVE, Leave, on_leave, reader);
    SET_HANDLER(handlers, SEND, SendMsg, on_send, reader);
    SET_HANDLER(handlers, RECEIVE, RecvMsg, on_receive, reader);
    SET_HANDLER(handlers, COUNTER, Counter, on_counter, reader);
    SET_HANDLER(handlers, EVENTCOMMENT, EventComment, on_comment, reader);
    SET_HANDLER(handlers, BEGINPROCESS, BeginProcess, on_other, reader);
    SET_HANDLER(handlers, ENDPROCESS, EndProcess, on_other, reader);
    SET_HANDLER(handlers, NOOP, NoOp, on_no_operation, reader);
    otf_set_operation_handlers(handlers, reader);
    return handlers;
}

static void read_stream(OtfTrace *trace, const OtfScope *scope, uint32_t stream,
                        OtfProcess *owner) {
    g_auto(EventReader) reader = event_reader_new(trace, scope, owner);
    g_autoptr(OTF_HandlerArray) handlers = handlers_new(&reader);
    if (!otf_read_records(trace, FILE_EVENTS, stream, handlers)) {
        otf_trace_report_missing(trace, FILE_EVENTS, stream);
    }
    import_report(trace->import, FINDING_IGNORED_RECORD, "key-values that are byte arrays",
                  reader.byte_arrays);
    if (reader.has_events) {
        g_atomic_int_set(&trace->has_events, true);
    }
}

static bool read_location(void *context, uint32_t location, Track *track, GError **error) {
    OtfTrace *trace = context;
    OtfProcess *process = trace->processes->pdata[location];
    process->lane.track = track;
    if (process->stream != 0) {
        read_stream(trace, process->scope, process->stream, process);
    }
    lane_finish(&process->lane);
    return true;
}

/* Only a unified trace can be mixed, so there is one scope. */
static bool read_mixed(OtfTrace *trace, GError **error) {
    const OtfScope *scope = trace->scopes->pdata[0];
    import_begin_events(trace->import, EVENTS_IN_PROGRAM_ORDER);
    for (guint i = 0; i < scope->streams->len; i++) {
        read_stream(trace, scope, g_array_index(scope->streams, uint32_t, i), NULL);
    }
    for (guint i = 0; i < trace->processes->len; i++) {
        OtfProcess *process = trace->processes->pdata[i];
        lane_finish(&process->lane);
    }
    return import_finish_events(trace->import, error);
}

bool otf_read_events(OtfTrace *trace, GError **error) {
    return trace->is_mixed ? read_mixed(trace, error)
                           : import_read_locations(trace->import, read_location, trace, error);
}
