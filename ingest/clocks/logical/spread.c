#include "ingest/clocks/logical/spread.h"

#include <stdio.h>

typedef struct {
    Recording *recording;
    const Shuffle *pins;
    Warp *warps;
} Spreading;

/* Goes backwards through one clock's time. */
typedef struct {
    FILE *knots;
    Warp *warp;
    Knot last; /* the earliest so far */
} Spreader;

/* All the pins of one time. */
typedef struct {
    int64_t time;
    int64_t faded;
    int64_t most_shift;
    bool has_jump;
} Place;

static void add_knot(Spreader *spreader, int64_t time, int64_t shift) {
    if (time < spreader->last.time) {
        spreader->last = (Knot){time, shift};
        fwrite_unlocked(&spreader->last, sizeof(Knot), 1, spreader->knots);
        spreader->warp->count++;
        spreader->warp->largest_ns = MAX(spreader->warp->largest_ns, shift / SHIFT_PARTS);
    }
}

/* When the shift must start to build up for the last knot. */
static int64_t rise_start(const Spreader *spreader) {
    return spreader->last.time - spreader->last.shift;
}

/* Adds the knots where the fade from a jump meets the rise to the next. */
static void add_valley(Spreader *spreader, const Place *jump) {
    int64_t rise = rise_start(spreader);
    if (jump->faded <= rise) {
        add_knot(spreader, rise, 0);
        add_knot(spreader, jump->faded, 0);
    } else {
        int64_t lowest = rise + (jump->faded - rise) / 2;
        add_knot(spreader, lowest, jump->faded - lowest);
    }
}

static void visit(Spreader *spreader, const Place *place) {
    int64_t fading = fading_shift(place->faded, place->time);
    int64_t start = rise_start(spreader);
    int64_t rising = place->time > start ? place->time - start : 0;
    int64_t allowed = MAX(place->most_shift, fading);
    if (rising > allowed) {
        add_knot(spreader, place->time, allowed);
    } else if (place->has_jump) {
        if (rising < fading) {
            add_valley(spreader, place);
        }
        add_knot(spreader, place->time, MAX(rising, fading));
    }
}

/* Takes the pins of `pin`'s clock, and returns the one after them. */
static const Pin *spread_clock(Spreader *spreader, RecordCursor *cursor, const Pin *pin) {
    int64_t clock = pin->clock;
    while (pin && pin->clock == clock) {
        Place place = {-pin->negated_time, INT64_MIN, INT64_MAX, false};
        for (; pin && pin->clock == clock && pin->negated_time == -place.time;
             pin = record_cursor_next(cursor)) {
            place.faded = MAX(place.faded, pin->faded);
            place.most_shift = MIN(place.most_shift, pin->most_shift);
            place.has_jump |= pin->most_shift == PIN_IS_JUMP;
        }
        spreader->warp->moves += place.has_jump;
        visit(spreader, &place);
    }
    add_knot(spreader, rise_start(spreader), 0);
    return pin;
}

/* Returns the clocks that it wrote knots for, in order, or NULL with errno set. */
static GPtrArray *write_knots(const Spreading *spreading, size_t partition, const char *path) {
    FILE *file = fopen(path, "we");
    if (!file) {
        return NULL;
    }
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    g_autoptr(SortedRecords) sorted = shuffle_sort(spreading->pins, partition, SHUFFLE_SORT_BYTES);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    for (const Pin *pin = record_cursor_next(cursor); pin;) {
        Spreader spreader = {file, &spreading->warps[pin->clock], {INT64_MAX, 0}};
        pin = spread_clock(&spreader, cursor, pin);
        if (spreader.warp->count > 0) {
            g_ptr_array_add(written, spreader.warp);
        }
    }
    bool has_failed = ferror(file);
    return fclose(file) == 0 && !has_failed ? g_steal_pointer(&written) : NULL;
}

/* A trace can have more knots than memory should hold, so they are mapped from a file. */
static void spread_partition(void *context, int worker G_GNUC_UNUSED, size_t partition) {
    const Spreading *spreading = context;
    Recording *recording = spreading->recording;
    g_autofree char *path = g_strdup_printf("%s/knots.%zu", recording->scratch, partition);
    g_autoptr(GPtrArray) written = write_knots(spreading, partition, path);
    GMappedFile *file = written ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!file) {
        failure_from_errno(&recording->workers->failure, "write a scratch file");
        return;
    }
    recording->knot_files[partition] = file;
    const Knot *knots = (const Knot *)g_mapped_file_get_contents(file);
    for (guint i = 0; i < written->len; i++) {
        Warp *warp = written->pdata[i];
        warp->knots = knots;
        knots += warp->count;
    }
}

Warp *spread_shifts(Recording *recording, const Shuffle *pins, uint32_t clock_count) {
    Warp *warps = g_new0(Warp, clock_count);
    workers_run(recording->workers, SHUFFLE_PARTITIONS, spread_partition,
                &(Spreading){recording, pins, warps});
    for (uint32_t clock = 0; clock < clock_count; clock++) {
        warps[clock].id = clock;
        if (!warps[clock].knots) { /* also if writing them failed */
            warps[clock].count = 0;
        }
    }
    return warps;
}
