#include "ingest/clocks/logical/sweep.h"

#include "ingest/base/keys.h"
#include "ingest/base/vector.h"
#include "ingest/clocks/dependencies.h"

/* How many events can wait. */
enum {
    LEAST_BACKLOG = 1 << 18,
    MOST_BACKLOG = 1 << 21,
    BACKLOG_PER_CLOCK = 128,
};

typedef enum {
    CAUSE_WAITING,
    CAUSE_TIMED,
    CAUSE_GIVEN_UP,
} CauseStatus;

typedef struct {
    int64_t time;
    int64_t faded;
    uint32_t clock;
    CauseStatus status;
} Cause;

/* A dependency from its first event until all are settled. */
typedef struct {
    int64_t id;
    int64_t latest_cause; /* these two are shifted times */
    int64_t earliest_effect;
    uint32_t cause_count;
    uint32_t causes_seen;
    uint32_t causes_awaited;
    uint32_t first_awaited; /* no cause before this one is waiting */
    uint32_t events_left;
    uint32_t first_waiter; /* a clock, or NO_ID */
    bool is_abandoned;     /* the causes that were not seen yet are given up */
    bool is_simultaneous;  /* part of a circle that takes no time, so it can have no latency */
    Cause causes[];
} Meeting;

typedef struct {
    int64_t time;
    Meeting *meeting; /* NULL once it is settled */
    uint32_t clock;
    uint32_t cause; /* its index in the meeting; NO_ID for an effect */
    uint32_t next;  /* of the same clock in the backlog */
} Happening;

/* One with a backlog waits at its first happening, an effect. */
typedef struct {
    int64_t faded;
    uint32_t first; /* in the backlog, or NO_ID */
    uint32_t last;
    uint32_t next_waiter; /* for the same meeting */
    uint64_t last_search;
} SweptClock;

struct Sweep {
    Shuffle *pins;
    uint32_t clock_count;
    SweptClock *clocks;
    GHashTable *meetings;
    VECTOR(uint32_t) woken; /* clocks */
    uint64_t searches;

    Happening *backlog; /* a ring, in order of time */
    size_t capacity;
    size_t oldest;
    size_t used;
};

Sweep *sweep_new(uint32_t clock_count, Shuffle *pins) {
    Sweep *sweep = g_new0(Sweep, 1);
    sweep->pins = pins;
    sweep->clock_count = clock_count;
    sweep->clocks = g_new(SweptClock, clock_count);
    for (uint32_t clock = 0; clock < clock_count; clock++) {
        sweep->clocks[clock] = (SweptClock){.faded = INT64_MIN, .first = NO_ID};
    }
    sweep->meetings = key_table_new(g_free);
    sweep->capacity = CLAMP((size_t)clock_count * BACKLOG_PER_CLOCK, LEAST_BACKLOG, MOST_BACKLOG);
    sweep->backlog = g_new(Happening, sweep->capacity);
    return sweep;
}

static void add_pin(Sweep *sweep, Pin pin) {
    shuffle_add(sweep->pins, 0, (size_t)pin.clock * SHUFFLE_PARTITIONS / sweep->clock_count, &pin);
}

static int64_t shifted(const Sweep *sweep, uint32_t clock, int64_t time) {
    return time + fading_shift(sweep->clocks[clock].faded, time) / SHIFT_PARTS;
}

static void stop_awaiting(Sweep *sweep, Meeting *meeting, uint32_t causes) {
    meeting->causes_awaited -= causes;
    while (meeting->causes_awaited == 0 && meeting->first_waiter != NO_ID) {
        *VECTOR_PUSH(sweep->woken) = meeting->first_waiter;
        meeting->first_waiter = sweep->clocks[meeting->first_waiter].next_waiter;
    }
}

static void time_cause(Sweep *sweep, Meeting *meeting, Cause *cause) {
    cause->status = CAUSE_TIMED;
    cause->faded = sweep->clocks[cause->clock].faded;
    meeting->latest_cause = MAX(meeting->latest_cause, shifted(sweep, cause->clock, cause->time));
    stop_awaiting(sweep, meeting, 1);
}

static void time_effect(Sweep *sweep, const Happening *effect) {
    Meeting *meeting = effect->meeting;
    int64_t time = shifted(sweep, effect->clock, effect->time);
    if (time < meeting->latest_cause) {
        time = meeting->latest_cause + (meeting->is_simultaneous ? 0 : LEAST_LATENCY_NS);
        int64_t faded = effect->time + (time - effect->time) * SHIFT_PARTS;
        sweep->clocks[effect->clock].faded = faded;
        add_pin(sweep, (Pin){effect->clock, -effect->time, faded, PIN_IS_JUMP});
    }
    meeting->earliest_effect = MIN(meeting->earliest_effect, time);
}

static void end_meeting(Sweep *sweep, const Meeting *meeting) {
    for (uint32_t i = 0; i < meeting->cause_count; i++) {
        const Cause *cause = &meeting->causes[i];
        if (cause->status == CAUSE_TIMED) {
            int64_t room = meeting->earliest_effect - LEAST_LATENCY_NS - cause->time;
            add_pin(sweep, (Pin){cause->clock, -cause->time, cause->faded, room * SHIFT_PARTS});
        }
    }
    g_hash_table_remove(sweep->meetings, GSIZE_TO_POINTER(meeting->id));
}

/* Returns false, and has the clock woken later, if the happening must wait. */
static bool settle(Sweep *sweep, const Happening *happening) {
    Meeting *meeting = happening->meeting;
    if (happening->cause != NO_ID) {
        Cause *cause = &meeting->causes[happening->cause];
        if (cause->status == CAUSE_WAITING) {
            time_cause(sweep, meeting, cause);
        }
    } else if (meeting->causes_awaited == 0) {
        time_effect(sweep, happening);
    } else {
        sweep->clocks[happening->clock].next_waiter = meeting->first_waiter;
        meeting->first_waiter = happening->clock;
        return false;
    }
    if (--meeting->events_left == 0) {
        end_meeting(sweep, meeting);
    }
    return true;
}

static void run_woken(Sweep *sweep) {
    while (sweep->woken.count > 0) {
        SweptClock *clock = &sweep->clocks[sweep->woken.items[--sweep->woken.count]];
        while (clock->first != NO_ID && settle(sweep, &sweep->backlog[clock->first])) {
            sweep->backlog[clock->first].meeting = NULL;
            clock->first = sweep->backlog[clock->first].next;
        }
    }
    while (sweep->used > 0 && !sweep->backlog[sweep->oldest].meeting) {
        sweep->oldest = (sweep->oldest + 1) % sweep->capacity;
        sweep->used--;
    }
}

static const Happening *waiting_effect(const Sweep *sweep, uint32_t clock) {
    return &sweep->backlog[sweep->clocks[clock].first];
}

/* A cause that a waiting clock needs, or NULL if those that it needs were not seen yet. */
static Cause *awaited_cause(const Sweep *sweep, uint32_t clock) {
    Meeting *meeting = waiting_effect(sweep, clock)->meeting;
    for (; meeting->first_awaited < meeting->causes_seen; meeting->first_awaited++) {
        if (meeting->causes[meeting->first_awaited].status == CAUSE_WAITING) {
            return &meeting->causes[meeting->first_awaited];
        }
    }
    return NULL;
}

/* With a coarse clock, each location of a circle may send in the very tick in which it receives.
 * That is no contradiction: it all happens at once. */
static bool is_simultaneous(const Sweep *sweep, uint32_t start) {
    uint32_t clock = start;
    do {
        const Cause *cause = awaited_cause(sweep, clock);
        clock = cause->clock;
        if (cause->time != waiting_effect(sweep, clock)->time) {
            return false;
        }
    } while (clock != start);
    return true;
}

/* Times the latest cause of a simultaneous circle; of any other, gives up the most violated. */
static void break_circle(Sweep *sweep, uint32_t start) {
    bool at_once = is_simultaneous(sweep, start);
    uint32_t chosen = start;
    int64_t best = INT64_MIN;
    uint32_t clock = start;
    do {
        const Happening *effect = waiting_effect(sweep, clock);
        const Cause *cause = awaited_cause(sweep, clock);
        effect->meeting->is_simultaneous |= at_once;
        int64_t merit =
            at_once ? shifted(sweep, cause->clock, cause->time) : cause->time - effect->time;
        if (merit > best) {
            best = merit;
            chosen = clock;
        }
        clock = cause->clock;
    } while (clock != start);

    Meeting *meeting = waiting_effect(sweep, chosen)->meeting;
    Cause *cause = awaited_cause(sweep, chosen);
    if (at_once) {
        time_cause(sweep, meeting, cause);
    } else {
        cause->status = CAUSE_GIVEN_UP;
        stop_awaiting(sweep, meeting, 1);
    }
}

/* Follows who waits for whom from the oldest happening, and clears what is at the end of that. */
static void clear_obstacle(Sweep *sweep) {
    uint32_t clock = sweep->backlog[sweep->oldest].clock;
    sweep->searches++;
    for (const Cause *cause; (cause = awaited_cause(sweep, clock)); clock = cause->clock) {
        if (sweep->clocks[clock].last_search == sweep->searches) {
            break_circle(sweep, clock);
            return;
        }
        sweep->clocks[clock].last_search = sweep->searches;
    }
    Meeting *meeting = waiting_effect(sweep, clock)->meeting;
    meeting->is_abandoned = true;
    stop_awaiting(sweep, meeting, meeting->causes_awaited);
}

static void shorten_backlog(Sweep *sweep, size_t most) {
    while (sweep->used > most) {
        clear_obstacle(sweep);
        run_woken(sweep);
    }
}

static Meeting *meeting_of(Sweep *sweep, const SweepEvent *event) {
    int64_t id = event->role & ~ROLE_IS_CAUSE;
    Meeting *meeting = g_hash_table_lookup(sweep->meetings, GSIZE_TO_POINTER(id));
    if (!meeting) {
        meeting = g_malloc(sizeof(Meeting) + event->cause_count * sizeof(Cause));
        *meeting = (Meeting){
            .id = id,
            .latest_cause = INT64_MIN,
            .earliest_effect = INT64_MAX,
            .cause_count = event->cause_count,
            .causes_awaited = event->cause_count,
            .events_left = event->cause_count + event->effect_count,
            .first_waiter = NO_ID,
        };
        g_hash_table_insert(sweep->meetings, GSIZE_TO_POINTER(id), meeting);
    }
    return meeting;
}

static void add_to_backlog(Sweep *sweep, const Happening *happening) {
    SweptClock *clock = &sweep->clocks[happening->clock];
    uint32_t place = (uint32_t)((sweep->oldest + sweep->used++) % sweep->capacity);
    sweep->backlog[place] = *happening;
    *(clock->first == NO_ID ? &clock->first : &sweep->backlog[clock->last].next) = place;
    clock->last = place;
}

void sweep_add(Sweep *sweep, const SweepEvent *event) {
    shorten_backlog(sweep, sweep->capacity - 1);
    Meeting *meeting = meeting_of(sweep, event);
    Happening happening = {event->time, meeting, (uint32_t)event->clock, NO_ID, NO_ID};
    if (event->role & ROLE_IS_CAUSE) {
        happening.cause = meeting->causes_seen++;
        meeting->causes[happening.cause] = (Cause){
            .time = event->time,
            .clock = happening.clock,
            .status = meeting->is_abandoned ? CAUSE_GIVEN_UP : CAUSE_WAITING,
        };
    }
    if (sweep->clocks[happening.clock].first == NO_ID && settle(sweep, &happening)) {
        run_woken(sweep);
    } else {
        add_to_backlog(sweep, &happening);
    }
}

void sweep_finish(Sweep *sweep) {
    shorten_backlog(sweep, 0);
    g_free(sweep->clocks);
    g_hash_table_unref(sweep->meetings);
    g_free(sweep->woken.items);
    g_free(sweep->backlog);
    g_free(sweep);
}
