#include "ingest/depend/rank_ends.h"

#include "ingest/record/call_stack.h"

static bool leaves_its_body(const Recording *recording, uint32_t location) {
    g_auto(CallStack) stack = call_stack_open(recording, location);
    while (stack.has_next) {
        const OpenCall *call = call_stack_step(&stack);
        if (recording_role_of(recording, call->path) == ROLE_THREAD_BODY) {
            return !bitset_has(&recording->locations[location].unfinished, (uint64_t)call->state);
        }
    }
    return false;
}

static void add_ends(void *context G_GNUC_UNUSED, size_t job G_GNUC_UNUSED,
                     DependencyWriter *writer) {
    const Recording *recording = writer->dependencies->recording;
    g_autofree Part *parts = g_new(Part, recording_location_count(recording));
    size_t count = 0;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (!location_leads_rank(recording, id)) {
            continue;
        }
        if (!leaves_its_body(recording, id)) {
            return;
        }
        int64_t ended = recording->locations[id].last_time;
        parts[count++] = (Part){ended, call_within(NULL, ended, END_OF_TRACE), .location = id,
                                .is_cause = true, .is_effect = true};
    }
    if (count > 1) {
        dependency_write(writer, &(Dependency){WAIT_AT_FINALIZE, false, NO_ID, count, parts});
        writer->coverage.checked[WAIT_AT_FINALIZE] = (int64_t)count;
    }
}

void dependencies_add_rank_ends(Dependencies *dependencies) {
    const Recording *recording = dependencies->recording;
    if (recording_has_role(recording, ROLE_THREAD_BODY) &&
        !recording_has_role(recording, ROLE_MPI_SHUTDOWN)) {
        dependencies_add(dependencies, 1, JOBS_IN_TURN, add_ends, NULL);
    }
}
