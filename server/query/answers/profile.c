/* Calls and times of each region in a window, the most exclusive time first. */
#include "server/query/answers/answers.h"
#include "server/query/read/window_totals.h"

static int compare_regions(const void *first, const void *second, void *context) {
    const RegionTotals *totals = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    if (totals[a].exclusive_ns != totals[b].exclusive_ns) {
        return totals[a].exclusive_ns > totals[b].exclusive_ns ? -1 : 1;
    }
    return (a > b) - (a < b);
}

void answer_profile(Query *query) {
    static const char *const COLUMNS[] = {"id",           "name",         "calls",
                                          "inclusive_ns", "exclusive_ns", NULL};
    Window window = parameter_window(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    g_autofree RegionTotals *totals = window_totals_read(query, &locations, window);

    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t region = 0; region < query->region_count; region++) {
        if (totals[region].calls > 0 || totals[region].inclusive_ns > 0) {
            g_array_append_val(regions, region);
        }
    }
    g_array_sort_with_data(regions, compare_regions, totals);

    Reply *reply = &query->reply;
    reply_begin_table(reply, "regions", COLUMNS);
    for (guint i = 0; i < regions->len; i++) {
        uint32_t region = g_array_index(regions, uint32_t, i);
        query_write_row(query, "SELECT id, name FROM regions WHERE id = ?1", region, "regions");
        reply_integer(reply, totals[region].calls);
        reply_integer(reply, totals[region].inclusive_ns);
        reply_integer(reply, totals[region].exclusive_ns);
    }
    reply_end_table(reply);
}
