#include "ingest/record/track.h"

#include "ingest/record/collectives.h"
#include "ingest/record/details.h"
#include "ingest/record/message_ends.h"
#include "ingest/record/packed_event.h"
#include "ingest/record/pairing.h"
#include "ingest/record/poll_loop.h"
#include "ingest/record/samples.h"
#include "ingest/record/timekeeper.h"

/* Past this, events of one time are judged without the time after them. */
enum {
    MAX_SUSPECT_BYTES = 16 * 1024
};

/* A stream's kernels may overlap a little, so the latest is not enough. */
enum {
    WHOLE_CALLS = 4
};

struct Track {
    TrackContext context;
    /* The context's, while it is read. In the recording's array, threads would share cache lines.
     */
    RecordedLocation recorded;
    Timekeeper keeper;
    GByteArray *suspects; /* packed events whose time may be wild, until the next time shows */
    int64_t suspect_time;
    Pairing pairing;
    SampleRecorder samples;
    EndRecorder ends;
    CollectiveRecorder collectives;
    SpoolWriter activities;
    CallKinds call_kinds;
    int64_t call_state;             /* that of the context's call, or NO_STATE */
    Frame whole_calls[WHOLE_CALLS]; /* the latest whole states that are calls, as a ring */
    size_t whole_call_count;
    PollLoop polls;
};

Track *track_new(Recording *recording, int worker) {
    Track *track = g_new0(Track, 1);
    track->context = (TrackContext){.recording = recording, .worker = worker};
    track->suspects = g_byte_array_new();
    track->call_state = NO_STATE;
    pairing_init(&track->pairing, &track->context);
    sample_recorder_init(&track->samples, &track->context);
    end_recorder_init(&track->ends, &track->context);
    collective_recorder_init(&track->collectives, &track->context);
    track->activities = (SpoolWriter){.spool = recording->spool, .piece_size = SPOOL_SMALL_PIECE};
    return track;
}

void track_free(Track *track) {
    g_byte_array_unref(track->suspects);
    pairing_clear(&track->pairing);
    sample_recorder_clear(&track->samples);
    end_recorder_clear(&track->ends);
    collective_recorder_clear(&track->collectives);
    g_free(track->call_kinds.items);
    g_free(track);
}

G_GNUC_NO_INLINE static void leave_call(Track *track) {
    end_recorder_leave_call(&track->ends);
    collective_recorder_leave_call(&track->collectives);
    track->call_state = NO_STATE;
    track->context.call = (Call){0};
    track->context.call_kind = CALL_NONE;
}

/* The loop waited for the test's request, so its probes say nothing of the next receive. */
static void end_polls(Track *track, Call *test) {
    test->entered = poll_loop_end(&track->polls, *test);
    if (poll_loop_waits(&track->polls) && track->ends.probe.entered == track->polls.call.entered) {
        track->ends.probe = (Call){0};
    }
}

/* Makes a state the context's call, if it is a call at all. */
static void enter_call(Track *track, const Frame *frame) {
    TrackContext *context = &track->context;
    CallKind kind =
        call_kind_of(&track->call_kinds, &context->recording->definitions, frame->region);
    if (kind != CALL_NONE && frame->path < NO_CALL_PATH) {
        track->call_state = frame->state;
        context->call_kind = kind;
        context->call = (Call){frame->time, .is_known = true, .state = (uint64_t)frame->state,
                               .path = frame->path};
        if (G_UNLIKELY(kind == CALL_TESTING)) {
            end_polls(track, &context->call);
        }
    }
}

/* Sets the context's call, for an event that communicates. */
static void find_call(Track *track) {
    if (pairing_innermost(&track->pairing) == track->call_state) {
        return;
    }
    if (track->call_state != NO_STATE) {
        leave_call(track);
    }
    if (track->pairing.stack.count > 0) {
        enter_call(track, VECTOR_LAST(track->pairing.stack));
    }
}

static int64_t add_whole_state(Track *track, const StateEvent *whole) {
    TrackContext *context = &track->context;
    int64_t state = pairing_add_whole(&track->pairing, whole->region,
                                      timekeeper_reach_ahead(&track->keeper, whole->duration));
    if (state != NO_STATE && call_kind_of(&track->call_kinds, &context->recording->definitions,
                                          whole->region) != CALL_NONE) {
        uint32_t path = VECTOR_LAST(track->pairing.whole.enclosing)->path;
        track->whole_calls[track->whole_call_count++ % WHOLE_CALLS] =
            (Frame){state, context->time, whole->region, .path = path};
    }
    return state;
}

/* Its call is the whole state that starts with it, or else the innermost entered one. */
static void add_collective(Track *track, const Event *event) {
    int64_t start = timekeeper_shifted(&track->keeper, event->collective.start);
    for (size_t i = 0; i < MIN(track->whole_call_count, (size_t)WHOLE_CALLS); i++) {
        if (track->whole_calls[i].time == start) {
            leave_call(track);
            enter_call(track, &track->whole_calls[i]);
            collective_recorder_add(&track->collectives, event, start);
            leave_call(track);
            return;
        }
    }
    find_call(track);
    collective_recorder_add(&track->collectives, event, start);
}

/* A loop of MPI_Iprobe is a probe. It replaces an earlier one, which did not find the message. */
G_GNUC_NO_INLINE static void note_probe(Track *track, CallKind kind, Call call) {
    if (kind == CALL_PROBING) {
        end_recorder_add_probe(&track->ends, call);
        return;
    }
    poll_loop_add(&track->polls, call);
    if (kind == CALL_PEEKING && poll_loop_waits(&track->polls)) {
        track->ends.probe = track->polls.call;
    }
}

/* Takes a state that is left at `left`. */
static inline void note_if_probe(Track *track, const Frame *frame, int64_t left) {
    Definitions *definitions = &track->context.recording->definitions;
    CallKind kind = call_kind_of(&track->call_kinds, definitions, frame->region);
    if (G_UNLIKELY(kind >= CALL_TESTING) && frame->path < NO_CALL_PATH) {
        note_probe(track, kind,
                   (Call){frame->time, left, .is_known = true, .state = (uint64_t)frame->state,
                          .path = frame->path});
    }
}

ALWAYS_INLINE int64_t leave(Track *track, uint32_t region) {
    if (track->pairing.stack.count > 0) {
        note_if_probe(track, VECTOR_LAST(track->pairing.stack), track->context.time);
    }
    int64_t state = pairing_leave(&track->pairing, region);
    if (state <= track->call_state && state != NO_STATE) {
        leave_call(track);
    }
    return state;
}

static inline void add_message(Track *track, EventKind kind, const MessageEvent *message) {
    find_call(track);
    end_recorder_add(&track->ends, kind, message);
}

/* Records an event at the context's time. */
static void record(Track *track, const Event *event) {
    int64_t state = NO_STATE;
    switch (event->kind) {
    case EVENT_OTHER:
        break;
    case EVENT_ENTER:
        state = pairing_enter(&track->pairing, event->region);
        break;
    case EVENT_LEAVE:
        state = leave(track, event->region);
        break;
    case EVENT_STATE:
        state = add_whole_state(track, &event->state);
        break;
    case EVENT_ATTRIBUTES:
        state = pairing_innermost(&track->pairing);
        break;
    case EVENT_SAMPLE:
        sample_recorder_add(&track->samples, &event->sample);
        break;
    case EVENT_COLLECTIVE:
        add_collective(track, event);
        break;
    case EVENT_ACTIVITY:
        details_add_activity(&track->context, &track->activities, event,
                             timekeeper_reach_back(&track->keeper, event->activity.start));
        break;
    default:
        add_message(track, event->kind, &event->message);
    }
    if (G_UNLIKELY(event->attributes)) {
        details_add_attributes(&track->context, state, event->attributes);
    }
}

static void hold_suspect(Track *track, const Event *event) {
    guint used = track->suspects->len;
    uint8_t *bytes =
        g_byte_array_set_size(track->suspects, used + (guint)packed_event_bound(event))->data;
    g_byte_array_set_size(track->suspects, (guint)(event_pack(bytes + used, event) - bytes));
    track->suspect_time = event->time;
}

/* Wild ones get the time of the event before them. A receive or the end of a collective would then
 * seem to come too early and move the clocks, so those count as lost. */
static void release_suspects(Track *track, bool are_wild) {
    int64_t time = are_wild ? track->keeper.recorded : track->suspect_time;
    if (are_wild) {
        track_context_note(&track->context, FINDING_TIME_OUTLIER);
    }
    const uint8_t *next = track->suspects->data;
    while (next < track->suspects->data + track->suspects->len) {
        Event event;
        next = event_unpack(next, &event);
        if (event.kind == EVENT_ACTIVITY && event.activity.start == track->suspect_time) {
            event.activity.start = time;
        }
        if (are_wild && (event.kind == EVENT_RECEIVE || event.kind == EVENT_COLLECTIVE)) {
            event.kind = EVENT_OTHER;
        }
        timekeeper_jump(&track->keeper, time);
        record(track, &event);
    }
    g_byte_array_set_size(track->suspects, 0);
}

static void add_unsteady(Track *track, const Event *event) {
    bool is_another_time = event->time != track->suspect_time;
    if (track->suspects->len > 0 && (is_another_time || track->suspects->len > MAX_SUSPECT_BYTES)) {
        release_suspects(track,
                         timekeeper_is_wild(&track->keeper, track->suspect_time, event->time));
    }
    if (timekeeper_is_suspect(&track->keeper, event->time)) {
        hold_suspect(track, event);
    } else {
        timekeeper_jump(&track->keeper, event->time);
        record(track, event);
    }
}

/* Stands in for the timekeeper, since stored times need no repair and come table by table. */
static void take_stored_times(TrackContext *context, int64_t start, int64_t end) {
    RecordedLocation *recorded = context->recorded;
    recorded->first_time = recorded->events++ > 0 ? MIN(recorded->first_time, start) : start;
    recorded->last_time = MAX(recorded->last_time, end);
    context->time = start;
}

void track_add_stored_state(Track *track, const StoredState *state, const char *attributes) {
    take_stored_times(&track->context, state->start, state->end);
    int64_t number = pairing_add_stored(&track->pairing, state);
    note_if_probe(track, &(Frame){number, state->start, state->region, .path = state->path},
                  state->end);
    if (attributes) {
        details_add_attributes(&track->context, number, attributes);
    }
}

void track_add_in_call(Track *track, const Event *event, const StoredState *call,
                       bool knows_start) {
    TrackContext *context = &track->context;
    bool is_collective = event->kind == EVENT_COLLECTIVE;
    take_stored_times(context, is_collective ? event->collective.start : event->time, event->time);
    context->time = event->time;
    context->lacks_start = !knows_start;
    if (call) {
        enter_call(track, &(Frame){call->number, call->start, call->region, .path = call->path});
    }
    if (is_collective) {
        collective_recorder_add(&track->collectives, event, event->collective.start);
    } else {
        end_recorder_add(&track->ends, event->kind, &event->message);
    }
    context->time = call ? call->end : event->time;
    leave_call(track);
}

/* Moves on to the time of an event, unless that needs a closer look. */
ALWAYS_INLINE bool take_steady_time(Track *track, int64_t time) {
    if (G_UNLIKELY(!timekeeper_is_steady(&track->keeper, time) || track->suspects->len > 0)) {
        return false;
    }
    timekeeper_tick(&track->keeper, &track->context, time);
    return true;
}

void track_add(Track *track, const Event *event) {
    if (take_steady_time(track, event->time)) {
        record(track, event);
    } else if (track->context.recording->is_stored) {
        take_stored_times(&track->context, event->time, event->time);
        record(track, event);
    } else {
        add_unsteady(track, event);
    }
}

void track_pass(Track *track, int64_t time) {
    if (!take_steady_time(track, time)) {
        track_add(track, &(Event){.kind = EVENT_OTHER, .time = time});
    }
}

void track_enter(Track *track, int64_t time, uint32_t region, const char *attributes) {
    if (G_LIKELY(!attributes) && take_steady_time(track, time)) {
        pairing_enter(&track->pairing, region);
    } else {
        track_add(track, &(Event){EVENT_ENTER, time, .region = region, .attributes = attributes});
    }
}

void track_leave(Track *track, int64_t time, uint32_t region, const char *attributes) {
    if (G_LIKELY(!attributes) && take_steady_time(track, time)) {
        leave(track, region);
    } else {
        track_add(track, &(Event){EVENT_LEAVE, time, .region = region, .attributes = attributes});
    }
}

void track_add_sample(Track *track, int64_t time, const SampleEvent *sample) {
    if (take_steady_time(track, time)) {
        sample_recorder_add(&track->samples, sample);
    } else {
        track_add(track, &(Event){EVENT_SAMPLE, time, .sample = *sample});
    }
}

void track_add_message(Track *track, int64_t time, EventKind kind, const MessageEvent *message) {
    if (take_steady_time(track, time)) {
        add_message(track, kind, message);
    } else {
        track_add(track, &(Event){kind, time, .message = *message});
    }
}

static bool has_suspect_enter(const Track *track, uint32_t region) {
    const uint8_t *next = track->suspects->data;
    for (Event event;
         track->suspects->len > 0 && next < track->suspects->data + track->suspects->len;) {
        next = event_unpack(next, &event);
        if (event.kind == EVENT_ENTER && (region == NO_ID || event.region == region)) {
            return true;
        }
    }
    return false;
}

LocationKind track_kind(const Track *track) {
    return recording_location_info(track->context.recording, track->context.location)->kind;
}

bool track_is_in(const Track *track, uint32_t region) {
    return pairing_is_in(&track->pairing, region) || has_suspect_enter(track, region);
}

void track_report(Track *track, FindingKind kind, const char *detail) {
    TrackContext *context = &track->context;
    /* With no event yet there is no time to name. */
    int64_t time = context->recorded->events > 0 ? context->time : NO_FINDING_TIME;
    FindingTally tally = {0};
    finding_tally_add(&tally, context->location, time);
    findings_add(&context->recording->findings, kind, &tally, detail);
}

void track_begin(Track *track, uint32_t location) {
    Recording *recording = track->context.recording;
    track->context = (TrackContext){
        .recording = recording,
        .worker = track->context.worker,
        .location = location,
        .recorded = &track->recorded,
    };
    track->recorded = recording->locations[location];
    track->keeper = timekeeper_begin(&track->context);
    track->whole_call_count = 0;
    track->polls = (PollLoop){0};
}

void track_end(Track *track) {
    TrackContext *context = &track->context;
    if (track->suspects->len > 0) {
        release_suspects(track, timekeeper_is_wild_at_end(&track->keeper, track->suspect_time));
    }
    leave_call(track);
    timekeeper_end(&track->keeper);
    pairing_finish(&track->pairing);
    sample_recorder_finish(&track->samples);
    end_recorder_finish(&track->ends);
    collective_recorder_finish(&track->collectives);
    track->recorded.activities = spool_finish(&track->activities);
    context->recording->locations[context->location] = track->recorded;
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        findings_add(&context->recording->findings, kind, &context->tallies[kind], NULL);
    }
}
