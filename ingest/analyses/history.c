#include "ingest/analyses/history.h"

enum {
    RECENT_PERIODS = 8,  /* are never joined: a meeting may yet be noted at their ends */
    WHOLE_PERIODS = 3,   /* the latest, which most waits go back to, lose no entries in a join */
    GRADED_PERIODS = 12, /* stay besides, ever longer with their age */
    /* Old periods are joined once there are this many. A large history waits longer, which saves
     * time. */
    FEWEST_TO_JOIN = 2 * (RECENT_PERIODS + REMEMBERED_MEETINGS + GRADED_PERIODS),
    MOST_PERIODS = 256,
    ENTRIES_PER_PERIOD = 8,
    FEWEST_ENTRIES = 4, /* that a period may keep */
};

History history_new(size_t room, Spending *scratch) {
    History history = {
        .room = room,
        .most_periods = CLAMP(room / ENTRIES_PER_PERIOD, FEWEST_TO_JOIN, MOST_PERIODS),
        .scratch = scratch,
    };
    /* With room in both lists, no range of entries starts at NULL. */
    (void)VECTOR_APPEND(history.own, 0);
    (void)VECTOR_APPEND(history.waiting, 0);
    *VECTOR_PUSH(history.periods) = (Period){0};
    return history;
}

void history_clear(History *history) {
    g_free(history->own.items);
    g_free(history->waiting.items);
    g_free(history->periods.items);
}

void history_forget(History *history) {
    Period empty = {.end_ns = VECTOR_LAST(history->periods)->end_ns};
    history->own.count = history->waiting.count = 0;
    history->periods.count = 1;
    *VECTOR_PUSH(history->periods) = empty;
}

static int compare_longest_first(const void *left, const void *right) {
    const Spent *a = left;
    const Spent *b = right;
    int order = order_of(b->ns, a->ns);
    order = order != 0 ? order : order_of(a->location, b->location);
    return order != 0 ? order : order_of(a->path, b->path);
}

/* Of the entries from `first` on, keeps the longest. Returns the new end. */
static inline uint32_t keep_longest(SpentList *list, size_t first, size_t most) {
    size_t count = list->count - first;
    if (G_UNLIKELY(count > most)) {
        qsort(&list->items[first], count, sizeof(Spent), compare_longest_first);
        list->count = first + most;
    }
    return (uint32_t)list->count;
}

/* Makes a period of the entries after the last one's. */
static inline void end_period(History *history, int64_t end_ns, size_t most) {
    Period last = *VECTOR_LAST(history->periods);
    *VECTOR_PUSH(history->periods) =
        (Period){end_ns, keep_longest(&history->own, last.own_end, most),
                 keep_longest(&history->waiting, last.waiting_end, most)};
}

/* Moves own time out of the scratch. `location` spent it all, unless that is NO_ID. */
ALWAYS_INLINE void take_own(History *history, uint32_t location) {
    const OwnTimes own = history->scratch->own;
    Spent *items = VECTOR_APPEND(history->own, own.count);
    for (size_t i = 0; i < own.count; i++) {
        PathTime *time = &own.times[own.used[i]];
        items[i] = (Spent){own.used[i], location == NO_ID ? time->where : location, time->ns[0]};
        time->ns[0] = 0;
    }
    history->scratch->own.count = 0;
}

static void take_scratch(History *history) {
    take_own(history, NO_ID);
    Sums *waiting = &history->scratch->waiting;
    for (uint32_t i = 0; i < waiting->count; i++) {
        const KeySums *item = &waiting->items[i];
        *VECTOR_PUSH(history->waiting) =
            (Spent){key_low(item->key), key_high(item->key), item->sums[0]};
    }
    sums_empty(waiting);
}

static inline int64_t part_of(int64_t ns, double part) {
    return part < 1 ? (int64_t)((double)ns * part) : ns;
}

/* These two add a part of the periods after `before`, up to `last`. */
ALWAYS_INLINE void add_own(const History *history, Period before, Period last, double part,
                           Spending *sums, int side) {
    OwnTimes own = sums->own; /* a copy stays in registers */
    const Spent *end = history->own.items + last.own_end;
    for (const Spent *spent = history->own.items + before.own_end; spent < end; spent++) {
        int64_t ns = part_of(spent->ns, part);
        if (part < 1 && ns == 0) {
            continue;
        }
        PathTime *time = own_time_of(&own, spent->path);
        if (side == 0) {
            time->where = ns >= time->ns[0] ? spent->location : time->where;
        }
        time->ns[side] += ns;
    }
    sums->own.count = own.count;
}

ALWAYS_INLINE void add_waiting(const History *history, Period before, Period last, double part,
                               Spending *sums, int side) {
    const Spent *end = history->waiting.items + last.waiting_end;
    for (const Spent *spent = history->waiting.items + before.waiting_end; spent < end; spent++) {
        uint64_t key = key_of_pair(spent->location, spent->path);
        sums_of(&sums->waiting, key)[side] += part_of(spent->ns, part);
    }
}

static bool is_meeting(const History *history, int64_t time_ns) {
    bool is_found = false;
    for (int i = 0; i < history->meeting_count; i++) {
        is_found |= history->meetings[i].time_ns == time_ns;
    }
    return is_found;
}

/* Marks the periods whose ends stay, and returns how many. The first with time does, since it may
 * be the start-up. A join spreads its parts' time evenly, so none makes a period longer than it is
 * old. */
static size_t choose_ends(const History *history, bool *stays) {
    const Period *periods = history->periods.items;
    size_t count = history->periods.count;
    int64_t now_ns = periods[count - 1].end_ns;
    int64_t joined_end_ns = now_ns;
    size_t kept = 0;
    size_t graded = 0;
    for (size_t i = count - 1; i > 0; i--) {
        stays[i] = i == 1 || i + RECENT_PERIODS >= count || is_meeting(history, periods[i].end_ns);
        if (!stays[i] && graded < GRADED_PERIODS) {
            stays[i] = joined_end_ns - periods[i - 1].end_ns > now_ns - joined_end_ns;
            graded += stays[i];
        }
        joined_end_ns = stays[i] ? periods[i].end_ns : joined_end_ns;
        kept += stays[i];
    }
    return kept;
}

static void move_up(SpentList *list, uint32_t first, uint32_t end) {
    memmove(list->items + list->count, list->items + first, (end - first) * sizeof(Spent));
    list->count += end - first;
}

/* Works in place, since joining never makes more entries. */
static void join_old_periods(History *history) {
    size_t count = history->periods.count;
    size_t room = history->room;
    bool stays[MOST_PERIODS];
    size_t kept = choose_ends(history, stays);
    bool is_full = history->own.count + history->waiting.count > room;
    size_t most = is_full ? MAX(room / 2 / MAX(kept, 1), FEWEST_ENTRIES) : room;
    history->own.count = history->waiting.count = 0;
    history->periods.count = 1;
    Period before = {0};
    for (size_t i = 1; i < count; i++) {
        if (!stays[i]) {
            continue;
        }
        Period last = history->periods.items[i];
        bool is_alone = i == 1 || stays[i - 1];
        if (is_alone) {
            move_up(&history->own, before.own_end, last.own_end);
            move_up(&history->waiting, before.waiting_end, last.waiting_end);
        } else {
            add_own(history, before, last, 1, history->scratch, 0);
            add_waiting(history, before, last, 1, history->scratch, 0);
            take_scratch(history);
        }
        end_period(history, last.end_ns, is_alone && i + WHOLE_PERIODS >= count ? room : most);
        before = last;
    }
}

static inline void add_period(History *history, int64_t end_ns) {
    end_period(history, end_ns, history->room / 2);
    if (G_UNLIKELY(history->periods.count == history->most_periods ||
                   history->own.count + history->waiting.count > 2 * history->room)) {
        join_old_periods(history);
    }
}

void history_add_own(History *history, int64_t end_ns, uint32_t location) {
    take_own(history, location);
    add_period(history, end_ns);
}

void history_add_wait(History *history, int64_t end_ns, const WaitCauses *causes) {
    Spent *items = VECTOR_APPEND(history->waiting, (size_t)causes->count);
    for (int i = 0; i < causes->count; i++) {
        const CauseShare *share = &causes->shares[i];
        items[i] = (Spent){share->path, share->location, share->ns};
    }
    add_period(history, end_ns);
}

/* The last period that is over by a time. */
static inline const Period *period_before(const History *history, int64_t time_ns) {
    const Period *period = VECTOR_LAST(history->periods);
    while (period->end_ns > time_ns && period > history->periods.items) {
        period--;
    }
    return period;
}

static inline double part_since(const Period *period, int64_t since_ns) {
    int64_t start_ns = period[-1].end_ns;
    return start_ns < since_ns
               ? (double)(period->end_ns - since_ns) / (double)(period->end_ns - start_ns)
               : 1;
}

void history_copy(History *history, const History *other, int64_t since_ns, int64_t end_ns) {
    int64_t reached_ns = since_ns;
    const Period *last = VECTOR_LAST(other->periods);
    for (const Period *period = period_before(other, since_ns) + 1; period <= last; period++) {
        double part = part_since(period, since_ns);
        add_own(other, period[-1], *period, part, history->scratch, 0);
        add_waiting(other, period[-1], *period, part, history->scratch, 0);
        take_scratch(history);
        reached_ns = MIN(period->end_ns, end_ns);
        add_period(history, reached_ns);
    }
    if (reached_ns < end_ns) { /* the other is in a wait that is still to be explained */
        add_period(history, end_ns);
    }
}

static double waiting_in(const History *history, const Period *period) {
    double sum_ns = 0;
    for (uint32_t i = period[-1].waiting_end; i < period->waiting_end; i++) {
        sum_ns += (double)history->waiting.items[i].ns;
    }
    return sum_ns;
}

static int64_t add_latest_waiting(const History *history, const Period *before, int64_t since_ns,
                                  int64_t most_ns, Spending *sums, int side) {
    double waited_ns = 0;
    for (const Period *period = VECTOR_LAST(history->periods);
         period->waiting_end > before->waiting_end; period--) {
        if (period[-1].waiting_end == period->waiting_end) {
            continue;
        }
        double part = part_since(period, since_ns);
        double waiting_ns = waiting_in(history, period);
        double left_ns = MAX((double)most_ns - waited_ns, 0);
        part = part * waiting_ns > left_ns ? left_ns / waiting_ns : part;
        waited_ns += part * waiting_ns;
        add_waiting(history, period[-1], *period, part, sums, side);
    }
    return (int64_t)waited_ns;
}

int64_t history_sum(const History *history, int64_t since_ns, int64_t most_waiting_ns,
                    Spending *sums, int side) {
    const Period *last = VECTOR_LAST(history->periods);
    const Period *before = period_before(history, since_ns);
    const Period *before_whole = before;
    if (before < last && before->end_ns < since_ns) {
        before_whole++;
        add_own(history, *before, *before_whole, part_since(before_whole, since_ns), sums, side);
    }
    if (side == 0) { /* a constant side makes a shorter loop */
        add_own(history, *before_whole, *last, 1, sums, 0);
    } else {
        add_own(history, *before_whole, *last, 1, sums, 1);
    }
    return add_latest_waiting(history, before, since_ns, most_waiting_ns, sums, side);
}

static int place_of_oldest_meeting(const History *history) {
    int oldest = 0;
    for (int i = 1; i < REMEMBERED_MEETINGS; i++) {
        oldest = history->meetings[i].time_ns < history->meetings[oldest].time_ns ? i : oldest;
    }
    return oldest;
}

static inline int find_meeting(const History *history, uint32_t with) {
    int place = 0;
    while (place < history->meeting_count && history->meetings[place].with != with) {
        place++;
    }
    return place;
}

void history_note_meeting(History *history, uint32_t with, int64_t time_ns) {
    int place = find_meeting(history, with);
    if (place == REMEMBERED_MEETINGS) {
        place = place_of_oldest_meeting(history);
    }
    history->meeting_count = MAX(history->meeting_count, place + 1);
    history->meetings[place] = (Meeting){time_ns, with};
}

int64_t history_last_meeting(const History *history, uint32_t with) {
    int place = find_meeting(history, with);
    return place < history->meeting_count ? history->meetings[place].time_ns : 0;
}
