#include "ingest/waits/waits.h"

typedef struct {
    const Recording *recording;
    Shuffle *by_location;
    WaitHistory *histories;
    SpoolWriter jumps;

    const Shuffle *delays;
    size_t partitions_done;
    GMutex turn_lock;
    GCond turn_passed;
} WaitFinder;

/* Adds as much of a delay as the location's earlier waits don't cover. */
static void add_wait(WaitFinder *finder, const Delay *delay) {
    const Recording *recording = finder->recording;
    Wait wait = {
        .location = delay->location,
        .start_ns = MAX(delay->entered_ns, wait_history_end(&finder->histories[delay->location])),
        .end_ns = delay->until_ns,
        .state = delay->state,
        .partner = delay->partner,
        .call_path = recording->paths.settled[delay->path].path,
        .kind = delay->kind,
    };
    if (wait.end_ns <= wait.start_ns) {
        return;
    }
    blame_wait(finder->histories, &wait);
    Jump jump = {wait.end_ns, (uint32_t)wait.location, wait.partner};
    spool_append(&finder->jumps, &jump, sizeof jump);
    shuffle_add(finder->by_location, 0, recording_partition_of(recording, (uint32_t)wait.location),
                &wait);
}

static bool outlasts(const Delay *delay, const Delay *other) {
    return delay->until_ns > other->until_ns ||
           (delay->until_ns == other->until_ns && delay->partner < other->partner);
}

static bool is_same_call(const Delay *a, const Delay *b) {
    return a->left_ns == b->left_ns && a->location == b->location && a->state == b->state;
}

/* Takes the delays of one call, from `delay` on, and returns the one after them. The longest of
 * each kind is a wait. */
static const Delay *add_call(WaitFinder *finder, RecordCursor *cursor, const Delay *delay) {
    Delay longest[WAIT_KIND_COUNT];
    unsigned kinds = 0;
    for (Delay first = *delay; delay && is_same_call(delay, &first);
         delay = record_cursor_next(cursor)) {
        if (!(kinds & 1U << delay->kind) || outlasts(delay, &longest[delay->kind])) {
            longest[delay->kind] = *delay;
            kinds |= 1U << delay->kind;
        }
    }
    for (; kinds != 0; kinds &= kinds - 1) {
        add_wait(finder, &longest[__builtin_ctz(kinds)]);
    }
    return delay;
}

/* Partitions are sorted side by side, but taken in turn, since a cause lies in earlier waits. */
static void add_partition(void *context, int worker G_GNUC_UNUSED, size_t partition) {
    WaitFinder *finder = context;
    g_autoptr(SortedRecords) sorted = shuffle_sort(finder->delays, partition, SHUFFLE_SORT_BYTES);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    g_mutex_lock(&finder->turn_lock);
    while (finder->partitions_done < partition) {
        g_cond_wait(&finder->turn_passed, &finder->turn_lock);
    }
    for (const Delay *delay = record_cursor_next(cursor); delay;) {
        delay = add_call(finder, cursor, delay);
    }
    finder->partitions_done++;
    g_cond_broadcast(&finder->turn_passed);
    g_mutex_unlock(&finder->turn_lock);
}

Waits waits_find(const Delays *delays) {
    const Recording *recording = delays->recording;
    g_autofree WaitHistory *histories = g_new0(WaitHistory, recording_location_count(recording));
    WaitFinder finder = {
        .recording = recording,
        .by_location = shuffle_new(recording->spool, RECORD_SHAPE(Wait, end_ns), 1),
        .histories = histories,
        .jumps = {.spool = recording->spool, .piece_size = SPOOL_LARGE_PIECE},
        .delays = delays->found,
    };
    workers_run(recording->workers, SHUFFLE_PARTITIONS, add_partition, &finder);
    shuffle_seal(finder.by_location);
    SpoolRun *jumps = spool_finish(&finder.jumps);
    Waits waits = {delays->coverage, finder.by_location, critical_path_walk(recording, jumps)};
    spool_run_free(jumps);
    return waits;
}

void waits_clear(Waits *waits) {
    shuffle_free(waits->by_location);
    critical_path_clear(&waits->path);
}
