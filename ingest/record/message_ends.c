#include "ingest/record/message_ends.h"

/* Past this many open requests, the tracer evidently records no completions: give them up. */
enum {
    MAX_OPEN_REQUESTS = 1 << 19
};

void end_recorder_init(EndRecorder *recorder, TrackContext *context) {
    recorder->context = context;
    recorder->open = key_table_new(NULL);
}

void end_recorder_clear(EndRecorder *recorder) {
    g_hash_table_unref(recorder->open);
    g_free(recorder->requests.items);
    g_free(recorder->free_indexes.items);
}

static void note_lost(const EndRecorder *recorder, const Request *request) {
    RecordedLocation *recorded = recorder->context->recorded;
    bitset_add(request->is_send ? &recorded->lost_sends : &recorded->lost_receives,
               request->number);
}

static gboolean give_up(gpointer id G_GNUC_UNUSED, gpointer index, gpointer data) {
    const EndRecorder *recorder = data;
    note_lost(recorder, &recorder->requests.items[GPOINTER_TO_SIZE(index)]);
    return TRUE;
}

static void give_up_all(EndRecorder *recorder) {
    g_hash_table_foreach_remove(recorder->open, give_up, recorder);
    recorder->requests.count = 0;
    recorder->free_indexes.count = 0;
}

static bool take_request(EndRecorder *recorder, uint64_t id, Request *request) {
    gpointer index = NULL;
    if (!g_hash_table_steal_extended(recorder->open, GSIZE_TO_POINTER(id), NULL, &index)) {
        return false;
    }
    *request = recorder->requests.items[GPOINTER_TO_SIZE(index)];
    *VECTOR_PUSH(recorder->free_indexes) = GPOINTER_TO_SIZE(index);
    return true;
}

static void open_request(EndRecorder *recorder, uint64_t id, Request request) {
    Request earlier;
    if (take_request(recorder, id, &earlier)) {
        note_lost(recorder, &earlier);
    } else if (g_hash_table_size(recorder->open) == MAX_OPEN_REQUESTS) {
        give_up_all(recorder);
    }
    size_t index = recorder->requests.count;
    if (recorder->free_indexes.count > 0) {
        index = recorder->free_indexes.items[--recorder->free_indexes.count];
        recorder->requests.items[index] = request;
    } else {
        *VECTOR_PUSH(recorder->requests) = request;
    }
    g_hash_table_insert(recorder->open, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(index));
}

static Request post(EndRecorder *recorder, bool is_send) {
    return (Request){recorder->ends++, recorder->context->time, is_send};
}

/* Any thread of a process may send or receive for it, so its first location stands for it. */
static uint32_t process_of(const Definitions *definitions, uint32_t location) {
    if (location == NO_ID) {
        return NO_ID;
    }
    uint32_t process = definitions_location(definitions, location)->info.process;
    return definitions_process(definitions, process)->first_location;
}

static void add_end(const EndRecorder *recorder, const Request *request,
                    const MessageEvent *event) {
    const TrackContext *context = recorder->context;
    const Recording *recording = context->recording;
    const Definitions *definitions = &recording->definitions;
    uint32_t own =
        process_of(definitions, id_in_order(definitions->location_order, context->location));
    uint32_t peer = process_of(definitions, event->peer);
    uint32_t sender = request->is_send ? own : peer;
    MessageEnd end = {
        .processes = key_of_pair(sender, request->is_send ? peer : own),
        .envelope = key_of_pair(event->communicator, (uint32_t)event->tag),
        .posted = request->posted,
        .place = (uint64_t)context->location << END_NUMBER_BITS | request->number,
        .time = context->time,
        .bytes = event->bytes,
    };
    shuffle_add(request->is_send ? recording->sends : recording->receives, context->worker,
                key_hash(sender) % SHUFFLE_PARTITIONS, &end);
}

static void add_send(EndRecorder *recorder, const MessageEvent *event) {
    Request request = post(recorder, true);
    add_end(recorder, &request, event);
    if (event->has_request) {
        open_request(recorder, event->request, request);
    }
}

static void add_receive(EndRecorder *recorder, const MessageEvent *event) {
    Request request;
    if (!event->has_request || !take_request(recorder, event->request, &request) ||
        request.is_send) {
        request = post(recorder, false);
    }
    add_end(recorder, &request, event);
}

void end_recorder_add(EndRecorder *recorder, EventKind kind, const MessageEvent *event) {
    Request request;
    if (kind == EVENT_SEND) {
        add_send(recorder, event);
    } else if (kind == EVENT_RECEIVE) {
        add_receive(recorder, event);
    } else if (kind == EVENT_RECEIVE_POSTED) {
        open_request(recorder, event->request, post(recorder, false));
    } else if (take_request(recorder, event->request, &request) && kind == EVENT_CANCELLED) {
        bitset_add(&recorder->context->recorded->cancelled, request.number);
    }
}

void end_recorder_finish(EndRecorder *recorder) {
    give_up_all(recorder);
    recorder->ends = 0;
}
