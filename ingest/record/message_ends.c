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
static uint32_t party_of(const Recording *recording, uint32_t id) {
    if (id == NO_ID) {
        return NO_ID;
    }
    const Location *location = definitions_location(&recording->definitions, id);
    return recording->dialect.peers_are_exact
               ? location->file_id
               : definitions_process(&recording->definitions, location->info.process)
                     ->first_location;
}

static uint64_t parties_of(const TrackContext *context, bool is_send, const MessageEvent *event) {
    if (event->link != 0) {
        uint64_t mark = (uint64_t)LINK_MARK << LINK_BITS;
        return mark | (event->link & (mark - 1));
    }
    const Recording *recording = context->recording;
    uint32_t own =
        party_of(recording, id_in_order(recording->definitions.location_order, context->location));
    uint32_t peer = party_of(recording, event->peer);
    return is_send ? key_of_pair(own, peer) : key_of_pair(peer, own);
}

static void add_end(const EndRecorder *recorder, const Request *request,
                    const MessageEvent *event) {
    const TrackContext *context = recorder->context;
    const Recording *recording = context->recording;
    MessageEnd end = {
        .processes = parties_of(context, request->is_send, event),
        .envelope = key_of_pair(event->communicator, (uint32_t)event->tag),
        .posted = request->posted,
        .place = (uint64_t)context->location << END_NUMBER_BITS | request->number,
        .time = context->time,
        .bytes = event->bytes,
    };
    if (event->is_optional) {
        bitset_add(&context->recorded->optional_ends, request->number);
    }
    uint64_t sender = event->link != 0 ? end.processes : key_high(end.processes);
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
