#include "ingest/record/track.h"

#include "ingest/record/message_ends.h"
#include "ingest/record/pairing.h"
#include "ingest/record/samples.h"

struct Track {
    TrackContext context;
    uint64_t shift; /* added to recorded times, to undo the steps back so far */
    Pairing pairing;
    SampleRecorder samples;
    EndRecorder ends;
    SpoolWriter collectives;
    GHashTable *collective_counts; /* by communicator */
};

Track *track_new(Recording *recording, int worker) {
    Track *track = g_new0(Track, 1);
    track->context = (TrackContext){.recording = recording, .worker = worker};
    pairing_init(&track->pairing, &track->context);
    sample_recorder_init(&track->samples, &track->context);
    end_recorder_init(&track->ends, &track->context);
    track->collectives = (SpoolWriter){.spool = recording->spool, .piece_size = SPOOL_SMALL_PIECE};
    track->collective_counts = g_hash_table_new(NULL, NULL);
    return track;
}

void track_free(Track *track) {
    pairing_clear(&track->pairing);
    sample_recorder_clear(&track->samples);
    end_recorder_clear(&track->ends);
    g_hash_table_unref(track->collective_counts);
    g_free(track);
}

void track_begin(Track *track, uint32_t location) {
    Recording *recording = track->context.recording;
    track->context = (TrackContext){
        .recording = recording,
        .worker = track->context.worker,
        .location = location,
        .recorded = &recording->locations[location],
    };
    track->shift = 0;
}

void track_end(Track *track) {
    TrackContext *context = &track->context;
    context->recorded->last_time = context->time;
    pairing_finish(&track->pairing);
    sample_recorder_finish(&track->samples);
    end_recorder_finish(&track->ends);
    context->recorded->collectives = spool_finish(&track->collectives);
    g_hash_table_remove_all(track->collective_counts);
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        findings_add(&context->recording->findings, kind, &context->tallies[kind], NULL);
    }
}

static int64_t shifted(const Track *track, int64_t time) {
    return (int64_t)((uint64_t)time + track->shift);
}

static void advance_clock(Track *track, int64_t recorded_time) {
    TrackContext *context = &track->context;
    int64_t time = shifted(track, recorded_time);
    if (G_UNLIKELY(!context->recorded->has_events)) {
        context->recorded->has_events = true;
        context->recorded->first_time = time;
    } else if (G_UNLIKELY(time < context->time)) {
        track->shift += (uint64_t)context->time - (uint64_t)time;
        track_context_note(context, FINDING_CLOCK_STEP_BACK);
        return;
    }
    context->time = time;
}

static void add_collective(Track *track, const CollectiveEvent *event) {
    TrackContext *context = &track->context;
    gpointer communicator = GUINT_TO_POINTER(event->communicator);
    gsize sequence = GPOINTER_TO_SIZE(g_hash_table_lookup(track->collective_counts, communicator));
    g_hash_table_insert(track->collective_counts, communicator, GSIZE_TO_POINTER(sequence + 1));
    RecordedCollective collective = {
        .start = CLAMP(shifted(track, event->start), context->recorded->first_time, context->time),
        .end = context->time,
        .sequence = (int64_t)sequence,
        .bytes_sent = event->bytes_sent,
        .bytes_received = event->bytes_received,
        .communicator = event->communicator,
        .root = track_context_file_id(context, event->root),
        .operation = event->operation,
    };
    spool_append(&track->collectives, &collective, sizeof collective);
    context->recorded->collective_count++;
}

void track_add(Track *track, const Event *event) {
    advance_clock(track, event->time);
    switch (event->kind) {
    case EVENT_OTHER:
        break;
    case EVENT_ENTER:
        pairing_enter(&track->pairing, event->region);
        break;
    case EVENT_LEAVE:
        pairing_leave(&track->pairing, event->region);
        break;
    case EVENT_SAMPLE:
        sample_recorder_add(&track->samples, &event->sample);
        break;
    case EVENT_COLLECTIVE:
        add_collective(track, &event->collective);
        break;
    default:
        end_recorder_add(&track->ends, event->kind, &event->message);
    }
}

void track_report(Track *track, FindingKind kind, const char *detail) {
    TrackContext *context = &track->context;
    /* With no event yet there is no time to name. */
    int64_t time = context->recorded->has_events ? context->time : NO_FINDING_TIME;
    FindingTally tally = {0};
    finding_tally_add(&tally, context->location, time);
    findings_add(&context->recording->findings, kind, &tally, detail);
}
