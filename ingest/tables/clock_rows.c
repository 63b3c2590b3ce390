#include "ingest/tables/clock_rows.h"

#include "ingest/base/bitset.h"

static void insert_causality(Inserter *out, const Recording *recording) {
    static const char *const NAMES[CAUSALITY_KINDS] = {
        [CAUSALITY_MESSAGES] = "messages",
        [CAUSALITY_COLLECTIVES] = "collectives",
    };
    insert_into(out, "causality");
    for (CausalityKind kind = 0; kind < CAUSALITY_KINDS; kind++) {
        const Causality *causality = &recording->causality[kind];
        insert_text(out, NAMES[kind]);
        insert_integer(out, causality->checked);
        insert_integer(out, causality->recorded);
        insert_integer(out, causality->after_fit);
        insert_integer(out, causality->remaining);
    }
}

static void insert_clocks(Inserter *out, const Recording *recording) {
    insert_into(out, "clocks");
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const RecordedLocation *location = &recording->locations[id];
        const Clock *clock = &location->clock;
        if (!clock->is_changed && location->step_back_count == 0) {
            continue;
        }
        insert_integer(out, id);
        insert_integer(out, location->step_back_count);
        insert_integer(out, clock->line.since);
        insert_integer(out, clock->line.offset);
        insert_real(out, clock->line.drift);
        insert_integer_or_null(out, clock->warp.count > 0, clock->warp.id);
        insert_integer(out, clock->warp.moves);
        insert_integer(out, clock->warp.largest_ns);
        insert_integer(out, clock->origin);
    }
}

static void insert_knots(Inserter *out, const Clock *clock) {
    int64_t last_ns = INT64_MIN;
    for (size_t i = clock->warp.count; i-- > 0;) {
        Knot knot = clock->warp.knots[i];
        int64_t shift_ns = knot.shift / SHIFT_PARTS;
        int64_t time_ns = knot.time + shift_ns - clock->origin;
        if (time_ns > last_ns) {
            insert_integer(out, clock->warp.id);
            insert_integer(out, time_ns);
            insert_integer(out, shift_ns);
        }
        last_ns = time_ns;
    }
}

static void insert_shifts(Inserter *out, const Recording *recording) {
    insert_into(out, "clock_shifts");
    Bitset written = {0};
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const Clock *clock = &recording->locations[id].clock;
        if (clock->warp.count > 0 && !bitset_has(&written, clock->warp.id)) {
            bitset_add(&written, clock->warp.id);
            insert_knots(out, clock);
        }
    }
    bitset_clear(&written);
}

static void insert_steps(Inserter *out, const Recording *recording) {
    insert_into(out, "clock_steps");
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        const RecordedLocation *location = &recording->locations[id];
        Clock clock = location->clock;
        g_auto(SpoolReader) reader = {.spool = recording->spool, .run = location->shift_changes};
        int64_t last_ns = INT64_MIN;
        for (const ShiftChange *step; (step = spool_take(&reader, sizeof *step));) {
            int64_t time_ns = clock_ns(&clock, step->time);
            Wide total_ns = timebase_length_ns(&clock.timebase, step->total);
            if (time_ns > last_ns) { /* wild times may have been moved onto each other */
                insert_integer(out, id);
                insert_integer(out, time_ns);
                insert_integer(out, (int64_t)MIN(total_ns, (Wide)MAX_DURATION_NS));
            }
            last_ns = MAX(last_ns, time_ns);
        }
    }
}

void insert_clock_tables(Inserter *out, const Recording *recording) {
    insert_causality(out, recording);
    insert_clocks(out, recording);
    insert_shifts(out, recording);
    insert_steps(out, recording);
}
