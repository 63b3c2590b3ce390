#include "ingest/analyses/causes.h"

#include "ingest/analyses/balance.h"
#include "ingest/analyses/history.h"
#include "ingest/base/tournament.h"
#include "schema/saturating.h"

enum {
    ENTRIES_OF_ALL_HISTORIES = 1 << 20,
    FEWEST_ENTRIES = 64,
    MOST_ENTRIES = 2048,
    SHARE_FIELDS = 3,
};

/* A location that waits, or is waited for. */
typedef struct {
    Timeline timeline;
    History history;
    SpoolWriter causes;
    bool is_in_chain;
} Walker;

/* The latest waits that one arrival at a meeting has ended. */
typedef struct {
    Wait first;
    VECTOR(uint32_t) waiters;
} Gathering;

typedef struct {
    Causes *causes;
    const Recording *recording;
    const Leg *leg;
    const atomic_bool *is_member; /* of the epochs */
    Walker **walkers;             /* by location; made when first needed */
    size_t room;                  /* of each history */
    Tournament ends;              /* of each location's next wait */
    Spending spent;               /* the histories' scratch */
    Balance balance;
    VECTOR(uint32_t) chain;
    Gathering gathering;
    size_t involved; /* the locations that ever wait, or are waited for */
} Walk;

Causes causes_new(const Timelines *timelines, const RunSpan *span) {
    const Recording *recording = timelines->recording;
    return (Causes){timelines,
                    timelines->waits,
                    span,
                    timelines->paths,
                    spool_new_beside(recording->spool),
                    .runs = g_new0(SpoolRun *, recording_location_count(recording)),
                    .worked_ns = g_new0(int64_t, recording_location_count(recording))};
}

void causes_clear(Causes *causes) {
    for (uint32_t id = 0; id < recording_location_count(causes->waits->recording); id++) {
        spool_run_free(causes->runs[id]);
    }
    g_free(causes->runs);
    g_clear_pointer(&causes->spool, spool_free);
    g_free(causes->worked_ns);
    sums_clear(&causes->costs);
}

static void take_costs(void *costs, int rank G_GNUC_UNUSED, ByteReader *message) {
    for (KeySums item; message_left(message) > 0;) {
        MESSAGE_GET(message, item);
        add_saturating(sums_of(costs, item.key), item.sums[0]);
    }
}

void causes_gather(Causes *causes) {
    Ranks *ranks = causes->waits->recording->workers->ranks;
    uint32_t count = recording_location_count(causes->waits->recording);
    spool_pool_runs(causes->spool, ranks, RUNS_OF(causes->runs, count));
    gather_sums(ranks, ITEMS_OF(causes->worked_ns, count));
    if (ranks) {
        g_autoptr(GByteArray) own = g_byte_array_new();
        message_put(own, causes->costs.items, causes->costs.count * sizeof(KeySums));
        sums_empty(&causes->costs); /* so that the keys come in the order of one walk */
        ranks_exchange_all(ranks, own, take_costs, &causes->costs);
    }
}

/* A path is stored plus 1, which makes NO_ID 0. */
static void write_causes(SpoolWriter *writer, const WaitCauses *causes) {
    size_t fields = 1 + (size_t)causes->count * SHARE_FIELDS;
    uint8_t *next = spool_reserve(writer, fields * VARINT_MAX_BYTES);
    next = varint_put(next, (uint64_t)causes->count);
    for (const CauseShare *share = causes->shares; share < causes->shares + causes->count;
         share++) {
        next = varint_put(next, share->location);
        next = varint_put(next, share->path + 1U);
        next = varint_put(next, (uint64_t)share->ns);
    }
    spool_commit(writer, next);
}

bool causes_read(SpoolReader *reader, WaitCauses *causes) {
    if (!spool_has_record(reader)) {
        return false;
    }
    const uint8_t *next = reader->bytes.next;
    causes->count = (int)varint_take(&next);
    for (CauseShare *share = causes->shares; share < causes->shares + causes->count; share++) {
        share->location = (uint32_t)varint_take(&next);
        share->path = (uint32_t)varint_take(&next) - 1U;
        share->ns = (int64_t)varint_take(&next);
    }
    reader->bytes.next = next;
    return true;
}

static Walker *walker_new(Walk *walk, uint32_t location) {
    Walker *walker = g_new(Walker, 1);
    *walker = (Walker){
        .timeline = leg_timeline(walk->leg, location),
        .history = history_new(walk->room, &walk->spent),
        .causes = {walk->causes->spool, recording_piece_size(walk->recording)},
    };
    return walker;
}

static inline Walker *walker_of(Walk *walk, uint32_t location) {
    if (G_UNLIKELY(!walk->walkers[location])) {
        walk->walkers[location] = walker_new(walk, location);
    }
    return walk->walkers[location];
}

typedef struct {
    const PathFacts *paths;
    OwnTimes own;
    int64_t worked_ns;
} OwnPeriod;

ALWAYS_INLINE void add_turn(void *context, uint32_t path, int64_t ns,
                            int64_t rest_ns G_GNUC_UNUSED) {
    OwnPeriod *period = context;
    own_time_of(&period->own, path)->ns[0] += ns;
    period->worked_ns += ns * !period->paths[path].is_overhead;
}

static void add_own_period(Walk *walk, uint32_t location, int64_t until_ns) {
    Walker *walker = walk->walkers[location];
    OwnPeriod period = {walk->causes->paths, walk->spent.own, 0};
    timeline_visit(&walker->timeline, until_ns, add_turn, &period);
    walk->spent.own.count = period.own.count;
    walk->causes->worked_ns[location] += period.worked_ns;
    history_add_own(&walker->history, until_ns, location);
}

/* All of start-up is one thing: what matters is when it ended, and not when each part of it began.
 */
static void add_startup(Walk *walk, uint32_t location, int64_t until_ns) {
    Walker *walker = walk->walkers[location];
    uint32_t path = index_of_path(walk->causes->span->locations[location].startup_path);
    own_time_of(&walk->spent.own, path)->ns[0] += until_ns - walker->timeline.now_ns;
    timeline_skip(&walker->timeline, until_ns);
    history_add_own(&walker->history, until_ns, location);
}

/* Brings a history up to a time, or to the start of a wait that is still to be explained. */
static void advance(Walk *walk, uint32_t location, int64_t time_ns) {
    const Timeline *timeline = &walk->walkers[location]->timeline;
    int64_t started_ns = walk->causes->span->locations[location].started_ns;
    int64_t until_ns = MIN(time_ns, timeline->wait.start_ns);
    if (G_UNLIKELY(timeline->now_ns < MIN(started_ns, until_ns))) {
        add_startup(walk, location, MIN(started_ns, until_ns));
    }
    if (timeline->now_ns < until_ns) {
        add_own_period(walk, location, until_ns);
    }
}

/* A history's numbers for whom it met: a dependency's meeting, or one location. */
static uint32_t with_all_of(uint32_t meeting) {
    return meeting;
}

static uint32_t with_location(uint32_t location) {
    return MAX_MEETINGS + location;
}

static int64_t last_met_ns(const Walk *walk, uint32_t location, uint32_t partner) {
    const History *own = &walk->walkers[location]->history;
    const History *other = &walk->walkers[partner]->history;
    int64_t met_ns = history_last_meeting(other, with_location(location));
    for (int i = 0; i < own->meeting_count; i++) {
        Meeting meeting = own->meetings[i];
        if (meeting.with == with_location(partner)) {
            met_ns = MAX(met_ns, meeting.time_ns);
        } else if (meeting.with < with_location(0)) {
            int64_t other_ns = history_last_meeting(other, meeting.with);
            met_ns = MAX(met_ns, MIN(meeting.time_ns, other_ns));
        }
    }
    return met_ns;
}

static void note_meeting(const Walk *walk, uint32_t location, const Wait *wait) {
    bool is_pair = wait->meeting == NO_ID;
    history_note_meeting(&walk->walkers[location]->history,
                         is_pair ? with_location(wait->partner) : with_all_of(wait->meeting),
                         wait->end_ns);
    history_note_meeting(&walk->walkers[wait->partner]->history,
                         is_pair ? with_location(location) : with_all_of(wait->meeting),
                         wait->end_ns);
}

/* In these waits the two do not run a race, so all that counts is what the partner did meanwhile.
 */
static bool waits_for_service(WaitKind kind) {
    return kind == WAIT_UNRECORDED || (wait_is_of_threads(kind) && kind != WAIT_AT_THREAD_BARRIER);
}

static void find_causes(Walk *walk, uint32_t location, const Wait *wait, WaitCauses *found) {
    advance(walk, location, wait->start_ns);
    advance(walk, wait->partner, wait->end_ns);
    int64_t since_ns = wait->start_ns;
    if (!waits_for_service(wait->kind)) {
        since_ns = MIN(since_ns, last_met_ns(walk, location, wait->partner));
    }
    int64_t waited_ns = history_sum(&walk->walkers[location]->history, since_ns, INT64_MAX,
                                    &walk->balance.spent, SIDE_WAITER);
    /* A partner that waited for longer than the waiter did, as a master does, spent the earlier
     * part of that while the waiter still worked. That part delayed nobody. */
    add_saturating(&waited_ns, wait->end_ns - wait->start_ns);
    history_sum(&walk->walkers[wait->partner]->history, since_ns, waited_ns, &walk->balance.spent,
                SIDE_PARTNER);
    if (wait->kind == WAIT_UNRECORDED) { /* which is as long as the partner's work, by definition */
        balance_keep_only_work(&walk->balance);
    }
    balance_settle(&walk->balance, wait->partner, wait->end_ns - wait->start_ns, found);
}

static void add_costs(Causes *causes, const Wait *wait, const WaitCauses *found) {
    int64_t within_ns =
        MIN(wait->end_ns, causes->span->to_ns) - MAX(wait->start_ns, causes->span->from_ns);
    double part = (double)within_ns / (double)(wait->end_ns - wait->start_ns);
    for (int i = 0; i < found->count && within_ns > 0; i++) {
        const CauseShare *share = &found->shares[i];
        const PathFacts *facts = path_facts_of(causes->paths, share->path);
        if (!facts->is_overhead) {
            add_saturating(sums_of(&causes->costs, key_of_pair(share->location, facts->region)),
                           (int64_t)((double)share->ns * part));
        }
    }
}

static void await_next_end(Walk *walk, uint32_t location) {
    tournament_set(walk->ends, location, walker_of(walk, location)->timeline.wait.end_ns);
}

/* Returns whether all who are involved in waits have now met in this one's meeting. */
static bool completes_gathering(Walk *walk, uint32_t location, const Wait *wait) {
    Gathering *gathering = &walk->gathering;
    if (wait->end_ns != gathering->first.end_ns || wait->meeting != gathering->first.meeting ||
        wait->partner != gathering->first.partner) {
        gathering->first = *wait;
        gathering->waiters.count = 0;
    }
    *VECTOR_PUSH(gathering->waiters) = location;
    return gathering->waiters.count + 1 == walk->involved &&
           walk->walkers[wait->partner]->timeline.wait.start_ns >= wait->end_ns;
}

/* No later wait needs what came before. Short histories stay in the CPU's cache, and need no joins.
 */
static void forget_before_gathering(Walk *walk) {
    const Gathering *gathering = &walk->gathering;
    history_forget(&walk->walkers[gathering->first.partner]->history);
    for (size_t i = 0; i < gathering->waiters.count; i++) {
        history_forget(&walk->walkers[gathering->waiters.items[i]]->history);
    }
}

static void explain_wait(Walk *walk, uint32_t location, const Wait *wait) {
    Walker *walker = walk->walkers[location];
    WaitCauses found;
    find_causes(walk, location, wait, &found);
    write_causes(&walker->causes, &found);
    add_costs(walk->causes, wait, &found);
    note_meeting(walk, location, wait);
    history_add_wait(&walker->history, wait->end_ns, &found);
    if (wait->meeting != NO_ID && completes_gathering(walk, location, wait)) {
        forget_before_gathering(walk);
    }
}

/* What the partner did meanwhile, and whom it met, counts as the location's own. A rank's kernels
 * are thereby compared with those of the rank that waits for it, whichever of its locations waits.
 */
static void take_over(Walk *walk, uint32_t location, const Wait *handoff) {
    advance(walk, location, handoff->start_ns);
    advance(walk, handoff->partner, handoff->end_ns);
    History *own = &walk->walkers[location]->history;
    const History *other = &walk->walkers[handoff->partner]->history;
    history_copy(own, other, handoff->start_ns, handoff->end_ns);
    for (int i = 0; i < other->meeting_count; i++) {
        Meeting meeting = other->meetings[i];
        if (meeting.time_ns > history_last_meeting(own, meeting.with)) {
            history_note_meeting(own, meeting.with, meeting.time_ns);
        }
    }
}

static void explain_next_wait(Walk *walk, uint32_t location) {
    Walker *walker = walk->walkers[location];
    const Wait wait = walker->timeline.wait;
    (wait.kind == WAIT_HANDOFF ? take_over : explain_wait)(walk, location, &wait);
    timeline_skip(&walker->timeline, wait.end_ns);
    await_next_end(walk, location);
}

/* Where messages take no time, a partner's own wait may end at the same instant. It comes first. */
static void explain_chain(Walk *walk, uint32_t location, int64_t end_ns) {
    for (Walker *walker = walk->walkers[location];
         walker->timeline.wait.end_ns == end_ns && !walker->is_in_chain;) {
        walker->is_in_chain = true;
        *VECTOR_PUSH(walk->chain) = location;
        location = walker->timeline.wait.partner;
        walker = walker_of(walk, location);
    }
    while (walk->chain.count > 0) {
        location = walk->chain.items[--walk->chain.count];
        walk->walkers[location]->is_in_chain = false;
        explain_next_wait(walk, location);
    }
}

/* All have met, so the histories start afresh. They then are the same whichever rank walks here. */
static void begin_epoch(Walk *walk, const Rendezvous *start) {
    for (uint32_t id = 0; id < recording_location_count(walk->recording); id++) {
        if (walk->is_member[id]) {
            Walker *walker = walker_of(walk, id);
            timeline_skip(&walker->timeline, start->time_ns);
            history_clear(&walker->history);
            walker->history = history_new(walk->room, &walk->spent);
            history_add_own(&walker->history, start->time_ns, id);
            history_note_meeting(&walker->history, with_all_of(start->meeting), start->time_ns);
        }
    }
}

/* One that has arrived together with the last has yet to count its work. */
static void end_epoch(Walk *walk, int64_t end_ns) {
    for (uint32_t id = 0; id < recording_location_count(walk->recording); id++) {
        if (walk->is_member[id]) {
            walker_of(walk, id);
            advance(walk, id, MIN(end_ns, walk->causes->span->locations[id].ended_ns));
        }
    }
}

static void walk_epoch(Walk *walk, const Rendezvous *start) {
    int64_t end_ns = start[1].time_ns;
    if (start->members > 0) {
        begin_epoch(walk, start);
    }
    int64_t last_ns = MIN(end_ns, INT64_MAX - 1);
    for (Timed next; (next = tournament_winner(walk->ends)).time <= last_ns;) {
        uint32_t location = (uint32_t)next.what;
        const Walker *walker = walker_of(walk, location);
        g_assert(walker->timeline.wait.end_ns == next.time);
        explain_chain(walk, location, next.time);
    }
    end_epoch(walk, end_ns);
}

static void finish_walk(Walk *walk) {
    for (uint32_t id = 0; id < recording_location_count(walk->recording); id++) {
        g_autofree Walker *walker = walk->walkers[id];
        if (walker) {
            walk->causes->runs[id] = spool_finish(&walker->causes);
            timeline_clear(&walker->timeline);
            history_clear(&walker->history);
        }
    }
    g_free(walk->walkers);
    g_free(walk->ends.winners);
    g_free(walk->chain.items);
    g_free(walk->gathering.waiters.items);
    spending_clear(&walk->spent);
    balance_clear(&walk->balance);
}

void causes_trace(Causes *causes, const Legs *legs) {
    g_autoptr(Leg) leg = leg_open(legs, WALK_OF_CAUSES);
    if (!leg) {
        return;
    }
    const Recording *recording = causes->waits->recording;
    uint32_t count = recording_location_count(recording);
    Walk walk = {
        .causes = causes,
        .recording = recording,
        .leg = leg,
        .is_member = legs->epochs->is_member,
        .walkers = g_new0(Walker *, count),
        .room = CLAMP(ENTRIES_OF_ALL_HISTORIES / count, FEWEST_ENTRIES, MOST_ENTRIES),
        .ends = tournament_new(count),
        .spent = spending_new(recording->paths.in_file->len),
        .balance = balance_new(recording, causes->paths),
    };
    for (uint32_t id = 0; id < count; id++) {
        const LocationWaits *own = &causes->waits->locations[id];
        walk.involved += own->run || own->is_awaited;
        if (own->run) {
            await_next_end(&walk, id);
        }
    }
    for (const Rendezvous *start = leg->start; start < leg->end; start++) {
        walk_epoch(&walk, start);
    }
    finish_walk(&walk);
}
