#include "ingest/record/message_ends.h"

#include "ingest/record/shared_requests.h"

enum {
    /* Past this many open requests, the tracer evidently records no completions: give them up. */
    MAX_OPEN_REQUESTS = 1 << 19,
    MAX_COMPLETED = 1 << 16, /* held for one call */
};

void end_recorder_init(EndRecorder *recorder, TrackContext *context) {
    recorder->context = context;
    recorder->open.displaced = key_table_new(g_free);
}

void end_recorder_clear(EndRecorder *recorder) {
    g_hash_table_unref(recorder->open.displaced);
    g_free(recorder->completed.items);
}

void message_end_spool(const Recording *recording, int worker, const MessageEnd *end,
                       bool is_send) {
    size_t partition = message_end_is_link(end) ? key_hash(end->processes) % SHUFFLE_PARTITIONS
                                                : shuffle_partition_of_id(key_high(end->processes));
    SHUFFLE_ADD(is_send ? recording->sends : recording->receives, worker, partition, end);
}

/* A process's locations are next to each other. */
static bool has_other_threads(const TrackContext *context) {
    const Definitions *definitions = &context->recording->definitions;
    uint32_t own = context->location;
    return definitions_first_of_process(definitions, own) != own ||
           (own + 1 < recording_location_count(context->recording) &&
            definitions_first_of_process(definitions, own + 1) == own);
}

static void spool_half(const EndRecorder *recorder, const Request *request, bool is_completion) {
    const TrackContext *context = recorder->context;
    const MessageEnd *end = &request->end;
    uint32_t process =
        definitions_first_of_process(&context->recording->definitions, context->location);
    RequestHalf half = {process, request->id, end->posted, is_completion, end->place, *end};
    SHUFFLE_ADD(context->recording->request_halves, context->worker,
                key_hash(process) % SHUFFLE_PARTITIONS, &half);
}

static void spool_end(const EndRecorder *recorder, const Request *request) {
    const TrackContext *context = recorder->context;
    if (G_UNLIKELY(request->lacks_posting)) {
        spool_half(recorder, request, true);
    } else {
        message_end_spool(context->recording, context->worker, &request->end, request->is_send);
    }
}

void end_recorder_leave_call(EndRecorder *recorder) {
    for (size_t i = 0; i < recorder->completed.count; i++) {
        Request *request = &recorder->completed.items[i];
        request->end.completion.left = recorder->context->time;
        spool_end(recorder, request);
    }
    recorder->completed.count = 0;
}

/* The place after the completed ones, where an end is put together so that it needs no copying. */
static Request *next_request(EndRecorder *recorder) {
    Request *request = VECTOR_PUSH(recorder->completed);
    recorder->completed.count--;
    return request;
}

/* `request` is from next_request. */
ALWAYS_INLINE void complete(EndRecorder *recorder, Request *request) {
    request->end.completion = recorder->context->call;
    if (!request->end.completion.is_known) {
        spool_end(recorder, request);
    } else if (++recorder->completed.count == MAX_COMPLETED) {
        end_recorder_leave_call(recorder);
    }
}

static void note_lost(const EndRecorder *recorder, const Request *request) {
    if (!request->is_send && has_other_threads(recorder->context)) {
        spool_half(recorder, request, false);
        return;
    }
    RecordedLocation *recorded = recorder->context->recorded;
    bitset_add(request->is_send ? &recorded->lost_sends : &recorded->lost_receives,
               message_end_number(&request->end));
    if (request->is_send) {
        spool_end(recorder, request);
    }
}

static gboolean give_up(gpointer id G_GNUC_UNUSED, gpointer request, gpointer recorder) {
    note_lost(recorder, request);
    return TRUE;
}

static void give_up_all(EndRecorder *recorder) {
    OpenRequests *open = &recorder->open;
    g_hash_table_foreach_remove(open->displaced, give_up, recorder);
    for (size_t slot = 0; slot < G_N_ELEMENTS(open->slots); slot++) {
        if (open->is_taken[slot]) {
            note_lost(recorder, &open->slots[slot]);
            open->is_taken[slot] = false;
        }
    }
    open->count = 0;
}

static size_t slot_of(uint64_t id) {
    return key_hash(id) >> (KEY_HALF_BITS - REQUEST_SLOT_BITS);
}

static bool take_request(OpenRequests *open, uint64_t id, Request *request) {
    size_t slot = slot_of(id);
    if (open->is_taken[slot] && open->slots[slot].id == id) {
        *request = open->slots[slot];
        open->is_taken[slot] = false;
    } else {
        g_autofree void *displaced = NULL;
        if (g_hash_table_size(open->displaced) == 0 ||
            !g_hash_table_steal_extended(open->displaced, GSIZE_TO_POINTER(id), NULL, &displaced)) {
            return false;
        }
        *request = *(const Request *)displaced;
    }
    open->count--;
    return true;
}

/* Returns the place of a new request, which is yet to be posted. */
static Request *open_request(EndRecorder *recorder, uint64_t id) {
    OpenRequests *open = &recorder->open;
    Request earlier;
    if (take_request(open, id, &earlier)) {
        note_lost(recorder, &earlier);
    } else if (open->count == MAX_OPEN_REQUESTS) {
        give_up_all(recorder);
    }
    size_t slot = slot_of(id);
    Request *request = &open->slots[slot];
    if (open->is_taken[slot]) {
        g_hash_table_insert(open->displaced, GSIZE_TO_POINTER(request->id),
                            g_memdup2(request, sizeof *request));
    }
    open->is_taken[slot] = true;
    open->count++;
    return request;
}

ALWAYS_INLINE void post(EndRecorder *recorder, Request *request, bool is_send, uint64_t id) {
    const TrackContext *context = recorder->context;
    int64_t called = context->call.is_known ? context->call.entered : context->time;
    uint64_t place = (uint64_t)context->location << END_NUMBER_BITS | recorder->ends++;
    /* Member by member, since a compiler may clear a struct of this size with a slow instruction.
     */
    request->end.processes = 0;
    request->end.envelope = 0;
    request->end.posted = context->time;
    request->end.place = place;
    request->end.time = 0;
    request->end.bytes = 0;
    request->end.called = context->lacks_start ? NO_CALL_TIME : called;
    request->end.completion = (Call){0};
    request->is_send = is_send;
    request->lacks_posting = false;
    request->id = id;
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

ALWAYS_INLINE uint64_t parties_of(const TrackContext *context, bool is_send,
                                  const MessageEvent *event) {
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

ALWAYS_INLINE void address(const EndRecorder *recorder, Request *request,
                           const MessageEvent *event) {
    const TrackContext *context = recorder->context;
    MessageEnd *end = &request->end;
    end->processes = parties_of(context, request->is_send, event);
    end->envelope = key_of_pair(event->communicator, (uint32_t)event->tag);
    end->time = context->time;
    end->bytes = event->bytes;
    if (event->is_optional) {
        bitset_add(&context->recorded->optional_ends, message_end_number(end));
    }
}

/* Tracers that record no requests show a non-blocking call at only one of its two ends. */
static void add_send(EndRecorder *recorder, const MessageEvent *event) {
    CallKind call = recorder->context->call_kind;
    Request *request =
        event->has_request ? open_request(recorder, event->request) : next_request(recorder);
    post(recorder, request, true, event->request);
    address(recorder, request, event);
    if (call == CALL_COMPLETING || call == CALL_TESTING) {
        request->end.called = NO_CALL_TIME;
    }
    if (event->has_request) {
        return;
    }
    if (call == CALL_STARTING) {
        spool_end(recorder, request);
    } else {
        complete(recorder, request);
    }
}

void end_recorder_add_probe(EndRecorder *recorder, Call probe) {
    if (call_ticks(probe) > call_ticks(recorder->probe)) {
        recorder->probe = probe;
    }
}

/* A receive that was posted before the probe has taken another message. */
static void claim_probe(EndRecorder *recorder, Request receive) {
    const Call *probe = &recorder->probe;
    if (receive.end.posted >= probe->entered && receive.end.time >= probe->left) {
        receive.end.posted = (int64_t)((uint64_t)receive.end.posted - 1);
        receive.end.time = NO_CALL_TIME;
        receive.end.completion = *probe;
        receive.lacks_posting = false;
        spool_end(recorder, &receive);
        recorder->probe = (Call){0};
    }
}

static void add_receive(EndRecorder *recorder, const MessageEvent *event) {
    Request *request = next_request(recorder);
    bool is_taken = event->has_request && take_request(&recorder->open, event->request, request);
    if (is_taken && request->is_send) {
        spool_end(recorder, request);
    }
    if (!is_taken || request->is_send) {
        post(recorder, request, false, event->request);
        request->lacks_posting = event->has_request && has_other_threads(recorder->context);
        if (recorder->context->call_kind != CALL_BLOCKING) {
            request->end.called = NO_CALL_TIME;
        }
    }
    address(recorder, request, event);
    if (G_UNLIKELY(recorder->probe.is_known)) {
        claim_probe(recorder, *request);
    }
    complete(recorder, request);
}

static void close_request(EndRecorder *recorder, EventKind kind, uint64_t id) {
    Request *request = next_request(recorder);
    if (!take_request(&recorder->open, id, request)) {
        return;
    }
    if (kind == EVENT_CANCELLED) {
        bitset_add(&recorder->context->recorded->cancelled, message_end_number(&request->end));
    }
    if (request->is_send) {
        complete(recorder, request);
    }
}

void end_recorder_add(EndRecorder *recorder, EventKind kind, const MessageEvent *event) {
    if (kind == EVENT_SEND) {
        add_send(recorder, event);
    } else if (kind == EVENT_RECEIVE) {
        add_receive(recorder, event);
    } else if (kind == EVENT_RECEIVE_POSTED) {
        post(recorder, open_request(recorder, event->request), false, event->request);
    } else {
        close_request(recorder, kind, event->request);
    }
}

void end_recorder_finish(EndRecorder *recorder) {
    give_up_all(recorder);
    recorder->ends = 0;
    recorder->probe = (Call){0};
}
