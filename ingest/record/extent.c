#include "ingest/record/extent.h"

enum {
    WILD_RATIO = 1000
};

static void extend(Extent *extent, int64_t time) {
    extent->first = MIN(extent->first, time);
    extent->last = MAX(extent->last, time);
}

/* Empty if too few events vouch for it. */
static Extent calm_extent(const Recording *recording) {
    Extent calm = {INT64_MAX, INT64_MIN};
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const RecordedLocation *location = &recording->locations[id];
        if (location->events > 2 * STRAY_EVENTS && !recording_clock_floats(recording, id)) {
            extend(&calm, location->calm_first);
            extend(&calm, location->calm_last);
        }
    }
    return calm;
}

static bool is_wild(const Recording *recording, Extent calm, int64_t time) {
    if (calm.first > calm.last) {
        return false;
    }
    int64_t nearest = CLAMP(time, calm.first, calm.last);
    return is_wild_gap(recording, MIN(time, nearest), MAX(time, nearest)) &&
           ticks_between(time, nearest) / WILD_RATIO > ticks_between(calm.first, calm.last);
}

Extent extent_find(Recording *recording) {
    Extent calm = calm_extent(recording);
    Extent extent = calm;
    FindingTally wild = {0};
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const RecordedLocation *location = &recording->locations[id];
        const int64_t ends[] = {location->first_time, location->last_time};
        bool counts = location->events > 0 && !recording_clock_floats(recording, id);
        int distinct = !counts ? 0 : 1 + (ends[0] != ends[1]);
        for (int end = 0; end < distinct; end++) {
            if (is_wild(recording, calm, ends[end])) {
                finding_tally_add(&wild, id, ends[end]);
            } else {
                extend(&extent, ends[end]);
            }
        }
    }
    findings_add(&recording->findings, FINDING_TIME_OUTLIER, &wild, NULL);
    return extent;
}
