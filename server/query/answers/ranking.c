/* The locations, by their time in one region or category. */
#include "server/query/answers/answers.h"
#include "server/query/read/state_filter.h"
#include "server/query/read/window_totals.h"

typedef struct {
    uint32_t location;
    int64_t ns;
} Ranked;

static int compare_most_first(const void *first, const void *second) {
    const Ranked *a = first;
    const Ranked *b = second;
    if (a->ns != b->ns) {
        return a->ns > b->ns ? -1 : 1;
    }
    return (a->location > b->location) - (a->location < b->location);
}

/* A category's regions call each other, so only their exclusive times add up. */
static int64_t time_in(const WindowTotals *totals, const StateFilter *filter, bool is_category) {
    RegionTotals sum = {0};
    for (guint i = 0; i < totals->keys->len; i++) {
        uint32_t region = g_array_index(totals->keys, uint32_t, i);
        if (!filter->is_member || filter->is_member[region]) {
            totals_merge_checked(totals->query, &sum, &totals->times[region]);
        }
    }
    return is_category ? sum.exclusive_ns : sum.inclusive_ns;
}

void answer_ranking(Query *query) {
    static const char *const COLUMNS[] = {"location", "time_ns", NULL};
    bool is_category = parameter_text(query, "category") != NULL;
    if (is_category == (parameter_text(query, "region") != NULL)) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "give either region or category: the locations are ranked by their time in it");
    }
    g_auto(StateFilter) filter = parameter_state_filter(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_auto(WindowTotals) totals =
        window_totals_new(query, BY_REGION, query->region_count, parameter_window(query));
    g_autoptr(GArray) ranking = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        if (window_totals_of_one(&totals, locations.ids[i])) {
            Ranked ranked = {locations.ids[i], time_in(&totals, &filter, is_category)};
            g_array_append_val(ranking, ranked);
        }
    }
    g_array_sort(ranking, compare_most_first);
    reply_begin_table(&query->reply, "locations", COLUMNS);
    for (guint i = 0; i < ranking->len; i++) {
        reply_integer(&query->reply, g_array_index(ranking, Ranked, i).location);
        reply_integer(&query->reply, g_array_index(ranking, Ranked, i).ns);
    }
    reply_end_table(&query->reply);
}
