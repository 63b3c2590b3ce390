#include "ingest/analyses/turns.h"

#include "ingest/record/holders.h"
#include "ingest/record/open_calls.h"

static uint32_t no_call(const Recording *recording) {
    return recording->paths.met->len;
}

static PathLink *link_paths(const Recording *recording) {
    uint32_t none = no_call(recording);
    PathLink *links = g_new(PathLink, none + 1);
    for (uint32_t id = 0; id < none; id++) {
        uint32_t parent = g_array_index(recording->paths.met, CallPath, id).parent;
        links[id] = (PathLink){parent == NO_ID ? none : parent,
                               index_of_path(recording->paths.settled[id].path)};
    }
    links[none] = (PathLink){none, index_of_path(NO_ID)};
    return links;
}

static SpoolRun *untangle(const Recording *recording, uint32_t id) {
    const RecordedLocation *location = &recording->locations[id];
    SpoolWriter writer = {recording->walk_spool, .piece_size = recording_piece_size(recording)};
    int64_t last_time = 0;
    g_auto(SpoolReader) steps = steps_open(recording, id);
    g_auto(OpenCalls) open = open_calls_new(location);
    for (Step step = {0}; step_read(&steps, &step);) {
        open_calls_take(&open, step);
        const OpenCall *running = open_calls_top(&open);
        step_write(&writer, &last_time,
                   (Step){step.time, .subject = running ? running->path : no_call(recording)});
    }
    return spool_finish(&writer);
}

static void prepare_location(void *context, int worker G_GNUC_UNUSED, size_t id) {
    const Turns *turns = context;
    const Recording *recording = turns->recording;
    LocationTurns *own = &turns->locations[id];
    g_auto(SpoolReader) steps = steps_open(recording, (uint32_t)id);
    Step first = {0};
    if (!step_read(&steps, &first)) {
        own->first_call_ns = INT64_MAX;
        return;
    }
    own->first_call_ns = recording_ns(recording, (uint32_t)id, first.time);
    /* Where there were too many paths, the later ones have no parents. */
    if (recording->locations[id].is_tangled || recording->paths.overflowed) {
        own->untangled = untangle(recording, (uint32_t)id);
    }
}

Turns turns_new(const Recording *recording) {
    uint32_t count = recording_location_count(recording);
    Turns turns = {recording, link_paths(recording), g_new0(LocationTurns, count)};
    Ranks *ranks = recording->workers->ranks;
    JobPlaces places = location_places(recording);
    jobs_share(recording->workers, count, places, prepare_location, &turns);
    spool_gather_runs(recording->walk_spool, ranks,
                      RUN_FIELDS_OF(turns.locations, count, untangled));
    gather_by_place(ranks, places, FIELDS_OF(turns.locations, count, first_call_ns));
    return turns;
}

void turns_clear(Turns *turns) {
    for (uint32_t id = 0; id < recording_location_count(turns->recording); id++) {
        spool_run_free(turns->locations[id].untangled);
    }
    g_free(turns->locations);
    g_free(turns->links);
}

TurnReader turns_open(const Turns *turns, uint32_t location) {
    const Recording *recording = turns->recording;
    const SpoolRun *untangled = turns->locations[location].untangled;
    SpoolReader steps = untangled ? (SpoolReader){.spool = recording->walk_spool, .run = untangled}
                                  : steps_open(recording, location);
    const RecordedLocation *recorded = &recording->locations[location];
    return (TurnReader){
        steps, turns->links, recorded->clock,
        recorded->states > 0 ? recording_ns(recording, location, recorded->last_time) : 0};
}

Turn turn_at_start(const Turns *turns) {
    return (Turn){.path = index_of_path(NO_ID), .following = no_call(turns->recording)};
}
