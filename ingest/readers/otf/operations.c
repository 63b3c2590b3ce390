#include "ingest/readers/otf/operations.h"

#include "ingest/base/keys.h"
#include "ingest/readers/otf/meanings.h"

/* libotf fixes the handlers' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static int64_t byte_count(uint64_t bytes) {
    return bytes > INT64_MAX ? 0 : (int64_t)bytes; /* a failed call's -1 */
}

/* Adds the time at which an operation starts, and notes that in the event. */
static Lane *start(EventReader *reader, Event *event, uint64_t time, uint32_t process) {
    Lane *lane = event_reader_place(reader, event, time, process);
    if (lane) {
        lane_add(lane, &(Event){.kind = EVENT_OTHER, .time = event->time});
    }
    *(event->kind == EVENT_COLLECTIVE ? &event->collective.start : &event->activity.start) =
        event->time;
    return lane;
}

static int add_whole(EventReader *reader, Event *event, uint64_t time, uint32_t process,
                     uint64_t duration) {
    Lane *lane = duration <= INT64_MAX ? start(reader, event, time, process) : NULL;
    if (!lane) {
        return OTF_RETURN_ABORT;
    }
    event->time = otf_clock_correct(&reader->scope->clock, time + duration);
    lane_schedule(lane, event);
    return OTF_RETURN_OK;
}

static int begin(EventReader *reader, Event *event, uint64_t time, uint32_t process,
                 OperationKind kind, uint64_t id) {
    Lane *lane = start(reader, event, time, process);
    if (!lane) {
        return OTF_RETURN_ABORT;
    }
    lane_begin(lane, kind, id, event);
    return OTF_RETURN_OK;
}

/* Ends operations of which the begin records have told everything. */
static int end(EventReader *reader, uint64_t time, uint32_t process, OperationKind kind,
               uint64_t id) {
    Event now = {.kind = EVENT_OTHER};
    Lane *lane = event_reader_place(reader, &now, time, process);
    if (!lane) {
        return OTF_RETURN_ABORT;
    }
    if (!lane_find(lane, kind, id)) {
        /* Transfers also end at their targets, and at fences that had nothing to wait for. */
        lane->lost_count += kind != OPERATION_TRANSFER;
        lane_add(lane, &now);
    }
    while (lane_find(lane, kind, id)) {
        lane_end(lane, kind, id, &now);
    }
    return OTF_RETURN_OK;
}

static bool has_root(CollectiveOperation operation) {
    return operation == COLLECTIVE_BCAST || operation == COLLECTIVE_SCATTER ||
           operation == COLLECTIVE_GATHER || operation == COLLECTIVE_REDUCE;
}

static Event collective_new(EventReader *reader, uint32_t token, uint32_t group, uint32_t root,
                            uint64_t sent, uint64_t received) {
    CollectiveOperation operation = event_reader_id(reader, TOKEN_COLLECTIVE, token);
    CollectiveEvent collective = {
        .operation = operation,
        .communicator = event_reader_id(reader, TOKEN_GROUP, group),
        .root = has_root(operation) ? event_reader_location(reader, root) : NO_ID,
        .bytes_sent = byte_count(sent),
        .bytes_received = byte_count(received),
    };
    return (Event){EVENT_COLLECTIVE, .collective = collective};
}

static int on_collective(void *reader, uint64_t time, uint32_t process, uint32_t token,
                         uint32_t group, uint32_t root, uint32_t sent, uint32_t received,
                         uint64_t duration, uint32_t source, OTF_KeyValueList *list) {
    Event event = collective_new(reader, token, group, root, sent, received);
    return add_whole(reader, &event, time, process, duration);
}

static int on_collective_begin(void *reader, uint64_t time, uint32_t process, uint32_t token,
                               uint64_t id, uint32_t group, uint32_t root, uint64_t sent,
                               uint64_t received, uint32_t source, OTF_KeyValueList *list) {
    Event event = collective_new(reader, token, group, root, sent, received);
    return begin(reader, &event, time, process, OPERATION_COLLECTIVE, id);
}

static int on_collective_end(void *reader, uint64_t time, uint32_t process, uint64_t id,
                             OTF_KeyValueList *list) {
    return end(reader, time, process, OPERATION_COLLECTIVE, id);
}

static Event file_operation_new(EventReader *reader, uint32_t file, uint32_t operation,
                                uint64_t bytes, const OTF_KeyValueList *list) {
    uint32_t code = operation & OTF_FILEOP_BITS;
    ActivityEvent activity = {
        .kind = ACTIVITY_IO,
        .peer = NO_ID,
        .bytes = code == OTF_FILEOP_READ || code == OTF_FILEOP_WRITE ? byte_count(bytes) : -1,
        .name = otf_file_operation(operation, reader->attributes),
        .object = event_reader_meaning(reader, TOKEN_FILE, file),
    };
    return (Event){EVENT_ACTIVITY, .activity = activity,
                   .attributes = event_reader_attributes(reader, list)};
}

static int on_file_operation(void *reader, uint64_t time, uint32_t file, uint32_t process,
                             uint64_t handle, uint32_t operation, uint64_t bytes, uint64_t duration,
                             uint32_t source, OTF_KeyValueList *list) {
    Event event = file_operation_new(reader, file, operation, bytes, list);
    return add_whole(reader, &event, time, process, duration);
}

static int on_file_begin(void *reader, uint64_t time, uint32_t process, uint64_t id,
                         uint32_t source, OTF_KeyValueList *list) {
    Event event = {EVENT_ACTIVITY,
                   .activity = {ACTIVITY_IO, NO_ID, .bytes = -1, .name = "unknown operation"}};
    return begin(reader, &event, time, process, OPERATION_FILE, id);
}

/* It tells all but the start, so one with no begin is kept, with no length. */
static int on_file_end(void *reader, uint64_t time, uint32_t process, uint32_t file, uint64_t id,
                       uint64_t handle, uint32_t operation, uint64_t bytes, uint32_t source,
                       OTF_KeyValueList *list) {
    Event event = file_operation_new(reader, file, operation, bytes, list);
    Lane *lane = event_reader_place(reader, &event, time, process);
    if (!lane) {
        return OTF_RETURN_ABORT;
    }
    Event *begun = lane_find(lane, OPERATION_FILE, id);
    event.activity.start = begun ? begun->activity.start : event.time;
    if (begun) {
        begun->activity = event.activity;
        lane_end(lane, OPERATION_FILE, id, &event);
    } else {
        lane_add(lane, &event);
    }
    return OTF_RETURN_OK;
}

/* A record may be written by the target, on behalf of the origin. */
static Event transfer_new(EventReader *reader, const char *name, uint32_t process, uint32_t origin,
                          uint32_t target, uint64_t bytes) {
    uint32_t peer = target == process && origin != 0 ? origin : target;
    return (Event){EVENT_ACTIVITY, .activity = {.kind = ACTIVITY_RMA,
                                                .peer = event_reader_location(reader, peer),
                                                .bytes = byte_count(bytes),
                                                .name = name}};
}

static int on_put(void *reader, uint64_t time, uint32_t process, uint32_t origin, uint32_t target,
                  uint32_t group, uint32_t tag, uint64_t bytes, uint32_t source,
                  OTF_KeyValueList *list) {
    Event event = transfer_new(reader, "put", process, origin, target, bytes);
    return begin(reader, &event, time, process, OPERATION_TRANSFER, key_of_pair(group, tag));
}

static int on_get(void *reader, uint64_t time, uint32_t process, uint32_t origin, uint32_t target,
                  uint32_t group, uint32_t tag, uint64_t bytes, uint32_t source,
                  OTF_KeyValueList *list) {
    Event event = transfer_new(reader, "get", process, origin, target, bytes);
    return begin(reader, &event, time, process, OPERATION_TRANSFER, key_of_pair(group, tag));
}

/* Its end is in the target's stream, so it is shown with no length. */
static int on_put_with_remote_end(void *reader, uint64_t time, uint32_t process, uint32_t origin,
                                  uint32_t target, uint32_t group, uint32_t tag, uint64_t bytes,
                                  uint32_t source, OTF_KeyValueList *list) {
    Event event = transfer_new(reader, "put", process, origin, target, bytes);
    return add_whole(reader, &event, time, process, 0);
}

static int on_transfer_end(void *reader, uint64_t time, uint32_t process, uint32_t remote,
                           uint32_t group, uint32_t tag, uint32_t source, OTF_KeyValueList *list) {
    return end(reader, time, process, OPERATION_TRANSFER, key_of_pair(group, tag));
}

void otf_set_operation_handlers(OTF_HandlerArray *handlers, EventReader *reader) {
    SET_HANDLER(handlers, COLLOP, CollectiveOperation, on_collective, reader);
    SET_HANDLER(handlers, BEGINCOLLOP, BeginCollectiveOperation, on_collective_begin, reader);
    SET_HANDLER(handlers, ENDCOLLOP, EndCollectiveOperation, on_collective_end, reader);
    SET_HANDLER(handlers, FILEOPERATION, FileOperation, on_file_operation, reader);
    SET_HANDLER(handlers, BEGINFILEOP, BeginFileOperation, on_file_begin, reader);
    SET_HANDLER(handlers, ENDFILEOP, EndFileOperation, on_file_end, reader);
    SET_HANDLER(handlers, RMAPUT, RMAPut, on_put, reader);
    SET_HANDLER(handlers, RMAPUTRE, RMAPutRemoteEnd, on_put_with_remote_end, reader);
    SET_HANDLER(handlers, RMAGET, RMAGet, on_get, reader);
    SET_HANDLER(handlers, RMAEND, RMAEnd, on_transfer_end, reader);
}
