#include "ingest/record/track.h"

#include "ingest/record/collectives.h"
#include "ingest/record/message_ends.h"
#include "ingest/record/pairing.h"
#include "ingest/record/samples.h"

struct Track {
    TrackContext context;
    uint64_t shift; /* added to recorded times, to undo the steps back so far */
    Pairing pairing;
    SampleRecorder samples;
    EndRecorder ends;
    CollectiveRecorder collectives;
};

Track *track_new(Recording *recording, int worker) {
    Track *track = g_new0(Track, 1);
    track->context = (TrackContext){.recording = recording, .worker = worker};
    pairing_init(&track->pairing, &track->context);
    sample_recorder_init(&track->samples, &track->context);
    end_recorder_init(&track->ends, &track->context);
    collective_recorder_init(&track->collectives, &track->context);
    return track;
}

void track_free(Track *track) {
    pairing_clear(&track->pairing);
    sample_recorder_clear(&track->samples);
    end_recorder_clear(&track->ends);
    collective_recorder_clear(&track->collectives);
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
    collective_recorder_finish(&track->collectives);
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
        collective_recorder_add(&track->collectives, &event->collective,
                                shifted(track, event->collective.start));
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
