#include "ingest/analyses/run_span.h"

#include "ingest/record/call_stack.h"
#include "ingest/record/holders.h"

/* What a location's calls show, beyond its LocationSpan. */
typedef struct {
    int64_t starting_ns; /* when it entered its start-up */
    bool shuts_down;
} Ends;

typedef struct {
    const Recording *recording;
    LocationSpan *spans;
    Ends *ends;
} Search;

static void search_location(void *context, int worker G_GNUC_UNUSED, size_t id) {
    const Search *search = context;
    const Recording *recording = search->recording;
    LocationSpan *span = &search->spans[id];
    Ends *ends = &search->ends[id];
    g_auto(CallStack) stack = call_stack_open(recording, (uint32_t)id);
    while (stack.has_next && !ends->shuts_down) {
        Step step = stack.next;
        const OpenCall *call = call_stack_step(&stack);
        Role role = recording_role_of(recording, call->path);
        if (role == ROLE_MPI_SHUTDOWN) {
            span->ended_ns = recording_ns(recording, (uint32_t)id, call->entered);
            ends->shuts_down = true;
        } else if (role == ROLE_MPI_STARTUP && step.is_leave) {
            ends->starting_ns = recording_ns(recording, (uint32_t)id, call->entered);
            span->started_ns = recording_ns(recording, (uint32_t)id, step.time);
            span->startup_path = recording->paths.settled[call->path].path;
        }
    }
}

static bool is_main_thread_of_rank(const Recording *recording, uint32_t id) {
    return location_leads_rank(recording, id) && recording->locations[id].states > 0;
}

/* A tracer that wraps whole threads begins inside MPI_Init, and does not record it. */
static void start_at_first_events(const Search *search) {
    const Recording *recording = search->recording;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (is_main_thread_of_rank(recording, id)) {
            search->spans[id].started_ns =
                recording_ns(recording, id, recording->locations[id].first_time);
        }
    }
}

/* Ranks that begin their start-up after others have ended theirs were spawned during the run. */
static int64_t find_start(const Search *search) {
    uint32_t count = recording_location_count(search->recording);
    int64_t first_ns = INT64_MAX;
    for (uint32_t id = 0; id < count; id++) {
        if (search->spans[id].startup_path != NO_ID) {
            first_ns = MIN(first_ns, search->spans[id].started_ns);
        }
    }
    int64_t last_ns = 0;
    for (uint32_t id = 0; id < count; id++) {
        if (search->ends[id].starting_ns <= first_ns) {
            last_ns = MAX(last_ns, search->spans[id].started_ns);
        }
    }
    return last_ns;
}

/* A rank that never shuts down, as after a crash, counts with its last event. */
static int64_t find_end(const Search *search) {
    const Recording *recording = search->recording;
    bool any_shuts_down = false;
    int64_t last_ns = 0;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        any_shuts_down |= search->ends[id].shuts_down;
        if (search->ends[id].shuts_down || is_main_thread_of_rank(recording, id)) {
            last_ns = MAX(last_ns, search->spans[id].ended_ns);
        }
    }
    return any_shuts_down ? last_ns : recording->duration_ns;
}

RunSpan run_span_find(const Recording *recording) {
    uint32_t count = recording_location_count(recording);
    g_autofree Ends *ends = g_new0(Ends, count);
    Search search = {recording, g_new(LocationSpan, count), ends};
    for (uint32_t id = 0; id < count; id++) {
        const RecordedLocation *recorded = &recording->locations[id];
        int64_t last_ns =
            recorded->events > 0 ? recording_ns(recording, id, recorded->last_time) : 0;
        search.spans[id] = (LocationSpan){0, NO_ID, last_ns};
    }
    bool has_startup = recording_has_role(recording, ROLE_MPI_STARTUP);
    if (has_startup || recording_has_role(recording, ROLE_MPI_SHUTDOWN)) {
        JobPlaces places = location_places(recording);
        jobs_share(recording->workers, count, places, search_location, &search);
        gather_by_place(recording->workers->ranks, places, ITEMS_OF(search.spans, count));
        gather_by_place(recording->workers->ranks, places, ITEMS_OF(ends, count));
    }
    if (!has_startup && recording_has_role(recording, ROLE_THREAD_BODY)) {
        start_at_first_events(&search);
    }
    RunSpan span = {find_start(&search), find_end(&search), search.spans};
    if (span.from_ns >= span.to_ns) {
        span.from_ns = 0;
        span.to_ns = recording->duration_ns;
    }
    return span;
}

void run_span_clear(RunSpan *span) {
    g_free(span->locations);
}

void run_span_insert(const RunSpan *span, Inserter *out) {
    insert_into(out, "run_span");
    insert_integer(out, span->from_ns);
    insert_integer(out, span->to_ns);
}
