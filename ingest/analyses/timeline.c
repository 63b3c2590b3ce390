#include "ingest/analyses/timeline.h"

enum {
    PREFETCH_BYTES = 128
};

Timelines timelines_new(const Waits *waits) {
    const Recording *recording = waits->recording;
    return (Timelines){recording, waits, path_facts_new(recording), turns_new(recording)};
}

void timelines_clear(Timelines *timelines) {
    turns_clear(&timelines->turns);
    g_free(timelines->paths);
}

Timeline timeline_open(const Timelines *timelines, uint32_t location) {
    Timeline timeline = {
        .turn = turn_at_start(&timelines->turns),
        .turns = turns_open(&timelines->turns, location),
        .waits = waits_open(timelines->waits, location),
    };
    turn_pass(&timeline.turn, &timeline.turns);
    timeline_pass_wait(&timeline);
    return timeline;
}

void timeline_clear(Timeline *timeline) {
    spool_reader_clear(&timeline->turns.steps);
    spool_reader_clear(&timeline->waits);
}

void timeline_pass_wait(Timeline *timeline) {
    timeline->last_wait = timeline->wait;
    timeline->wait = waits_next(&timeline->waits);
    /* A walk through many locations side by side has too many streams for the CPU to foresee. */
    if (timeline->wait.end_ns < INT64_MAX && timeline->turn.next) {
        __builtin_prefetch(timeline->waits.bytes.next + PREFETCH_BYTES);
        __builtin_prefetch(timeline->turn.next + PREFETCH_BYTES);
    }
}
