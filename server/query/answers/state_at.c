/* The state under a click: the one at an instant, or else the nearest. */
#include "server/query/answers/answers.h"
#include "server/query/read/state_search.h"

enum {
    ANY_DEPTH = -1,
    NO_STATE = -1,
    RADIUS_GROWTH = 8,
};

typedef struct {
    int64_t time;
    int64_t depth;
    int64_t tolerance;
    int64_t best_id;
    int64_t best_distance;
} Click;

/* -1 for an open state, so that it wins over one of no length at the same instant. */
static int64_t distance_to(const State *state, int64_t time) {
    if (time < state->start) {
        return state->start - time;
    }
    return time < state->end ? -1 : time - MAX(state->start, state->end - 1);
}

/* States come in order of entry, so a tie goes to the one entered last. */
static void consider(StateSearch *search, const State *state) {
    Click *click = search->context;
    int64_t distance = distance_to(state, click->time);
    if ((click->depth == ANY_DEPTH || click->depth == state->depth) &&
        (click->best_id == NO_STATE || distance <= click->best_distance)) {
        click->best_id = state->id;
        click->best_distance = distance;
    }
}

/* Looks in ever wider windows, so that a wide tolerance costs nothing when a state is near. */
static void find_nearest(Query *query, const Location *location, int64_t region, Click *click) {
    g_auto(StateFilter) filter = state_filter_of_region(query, region);
    for (int64_t radius = 0; click->best_id == NO_STATE;) {
        StateSearch search = {
            .window = {click->time - radius, click->time + radius + 1},
            .starts = ANY_START,
            .filter = &filter,
            .found = consider,
            .context = click,
        };
        state_search(query, location, &search);
        if (radius == click->tolerance) {
            return;
        }
        radius = MIN((radius + 1) * RADIUS_GROWTH, click->tolerance);
    }
}

void answer_state_at(Query *query) {
    parameter_require(query, "location", "the id of one of /locations");
    parameter_require(query, "time", "an instant, such as 1.5s");
    IntegerRule location_ids = {0, (int64_t)query->location_count - 1, 0};
    Location location =
        location_read(query, (uint32_t)parameter_integer(query, "location", location_ids));
    Click click = {
        .time = parameter_time(query, "time", 0),
        .depth = parameter_integer(query, "depth", (IntegerRule){0, INT32_MAX, ANY_DEPTH}),
        .tolerance = parameter_duration(query, "tolerance"),
        .best_id = NO_STATE,
    };
    find_nearest(query, &location, parameter_region(query), &click);
    if (parameter_text(query, "region")) {
        find_nearest(query, &location, ANY_REGION, &click);
    }
    if (click.best_id == NO_STATE) {
        query_fail(query, QUERY_ERROR_NOT_FOUND,
                   "no state is at that time, or within the tolerance of it");
        return;
    }
    write_state_details(query, click.best_id);
}
