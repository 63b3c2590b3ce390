#include "server/query/read/longest_search.h"

/* The states that end in a tile. */
typedef struct {
    Tile tile;
    int64_t longest; /* at most */
} Lead;

typedef struct {
    Query *query;
    StateSearch *search;
    const State *bar;
    Window ends;      /* states that end later are found at the window's edge */
    GSequence *leads; /* the most promising first */
} Hunt;

static int compare_leads(const void *first, const void *second, void *context G_GNUC_UNUSED) {
    const Lead *a = first;
    const Lead *b = second;
    if (a->longest != b->longest) {
        return a->longest > b->longest ? -1 : 1;
    }
    if (a->tile.owner != b->tile.owner) {
        return a->tile.owner < b->tile.owner ? -1 : 1;
    }
    return tile_window(a->tile).from < tile_window(b->tile).from ? -1 : 1;
}

static void add_lead(const Hunt *hunt, Lead lead) {
    if (window_is_empty(window_intersect(tile_window(lead.tile), hunt->ends))) {
        return;
    }
    state_filter_read_longest(hunt->query, hunt->search->filter, lead.tile, &lead.longest);
    if (lead.longest >= hunt->search->filter->min_duration) {
        g_sequence_insert_sorted(hunt->leads, g_memdup2(&lead, sizeof lead), compare_leads, NULL);
    }
}

/* Reports the matches that end in `ends`, and start before `before`. */
static void scan(const Hunt *hunt, const Location *location, Window ends, int64_t before) {
    StateSearch *search = hunt->search;
    g_auto(StateCursor) cursor =
        state_filter_open(hunt->query, search->filter, location, (Window){ends.from, before});
    for (State state; state_filter_next(search->filter, &cursor, &state);) {
        if (state.end < ends.to && state_overlaps(&state, search->window) &&
            window_holds(search->starts, state.start)) {
            search->found(search, &state);
        }
    }
}

/* Of states that are equally long, those that end later have higher ids. */
static bool may_pass(const State *bar, const Lead *lead, const Location *location) {
    if (lead->longest != bar->end - bar->start) {
        return lead->longest > bar->end - bar->start;
    }
    return location->states.end <= bar->id ||
           (location->states.first < bar->id && tile_window(lead->tile).from <= bar->end);
}

/* Returns false if neither this lead nor any later one can pass the bar. */
static bool follow(const Hunt *hunt, const Lead *lead) {
    Location location = location_read(hunt->query, (uint32_t)lead->tile.owner);
    if (!may_pass(hunt->bar, lead, &location)) {
        return false;
    }
    if (tile_is_crowded(hunt->query, lead->tile)) {
        add_lead(hunt, (Lead){tile_half(lead->tile, 0), lead->longest});
        add_lead(hunt, (Lead){tile_half(lead->tile, 1), lead->longest});
    } else {
        Window ends = window_intersect(tile_window(lead->tile), hunt->ends);
        scan(hunt, &location, ends, ends.to);
    }
    return true;
}

void longest_search(Query *query, const LocationSet *locations, StateSearch *search,
                    const State *bar) {
    g_autoptr(GSequence) leads = g_sequence_new(g_free);
    Hunt hunt = {query, search, bar, search->window, leads};
    int64_t edge = search->window.to;
    for (uint32_t i = 0; i < locations->count && !query->error; i++) {
        if (edge <= query->duration_ns) {
            Location location = location_read(query, locations->ids[i]);
            scan(&hunt, &location, (Window){edge, INT64_MAX}, edge);
        }
        add_lead(&hunt, (Lead){tile_root(query, locations->ids[i]), query->duration_ns});
    }
    for (bool goes_on = true; goes_on && !g_sequence_is_empty(leads) && !query->error;) {
        GSequenceIter *first = g_sequence_get_begin_iter(leads);
        Lead lead = *(const Lead *)g_sequence_get(first);
        g_sequence_remove(first);
        goes_on = follow(&hunt, &lead);
    }
}

typedef struct {
    uint32_t path;
    State longest;
} Champion;

static void keep_if_longest(StateSearch *search, const State *state) {
    Champion *champion = search->context;
    const State *longest = &champion->longest;
    int64_t excess = (state->end - state->start) - (longest->end - longest->start);
    if ((champion->path == ANY_PATH || champion->path == state->path) &&
        (excess > 0 || (excess == 0 && state->id < longest->id))) {
        champion->longest = *state;
    }
}

bool longest_call_find(Query *query, CallSearch wanted, State *call) {
    g_auto(LocationSet) only = {0};
    location_set_init_range(&only, query->location_count, wanted.location, wanted.location + 1);
    g_auto(StateFilter) filter = state_filter_of_region(query, wanted.region);
    Champion champion = {wanted.path, .longest.id = INT64_MAX};
    StateSearch search = {wanted.window, ANY_START, &filter, .found = keep_if_longest,
                          .context = &champion};
    longest_search(query, &only, &search, &champion.longest);
    *call = champion.longest;
    return call->id != INT64_MAX;
}
