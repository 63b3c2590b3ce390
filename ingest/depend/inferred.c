#include "ingest/depend/inferred.h"

#include "ingest/depend/rank_ends.h"

static bool has_blocking_calls(const Recording *recording) {
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (role_blocks_for_ranks(role) && recording_has_role(recording, role)) {
            return true;
        }
    }
    return false;
}

static void add_up_times(Coverage *coverage, const UnrecordedCalls *calls, uint32_t locations) {
    for (const LocationCalls *own = calls->locations; own < calls->locations + locations; own++) {
        for (Role role = 0; role < ROLE_COUNT; role++) {
            if (role != ROLE_MPI_SHUTDOWN) { /* which lies outside the run */
                call_times_add(&coverage->calls[role], &own->times[role]);
            }
        }
    }
}

void dependencies_add_inferred(Dependencies *dependencies) {
    dependencies_add_rank_ends(dependencies);
    known_calls_gather(&dependencies->known_calls);
    if (!has_blocking_calls(dependencies->recording)) {
        return;
    }
    g_auto(UnrecordedCalls) calls = unrecorded_calls_find(dependencies);
    infer_collectives(dependencies, &calls);
    add_up_times(&dependencies->coverage, &calls,
                 recording_location_count(dependencies->recording));
    if (coverage_hides_waits(&dependencies->coverage)) {
        known_calls_gather(&dependencies->known_calls);
        infer_waits_for_busy_ranks(dependencies, &calls);
    }
}
