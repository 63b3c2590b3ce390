/* A counter's samples as they were recorded, page by page. Their ids are in the order of location
 * and time, so a page goes on from an id. */
#include "server/query/answers/answers.h"
#include "server/query/parameters.h"
#include "server/query/read/counter_reader.h"

typedef struct {
    int64_t room;
    int64_t last; /* the id that was written last, on this page or the one before */
    bool is_cut;
} SamplePage;

static void write_samples(Query *query, RowRange samples, SamplePage *page) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT id, location, time_ns, value, fault FROM "
                                    "counter_samples WHERE id >= ?1 AND id < ?2 ORDER BY id",
                                    MAX(samples.first, page->last + 1), samples.end);
    while (query_step(query, row)) {
        if (page->room-- == 0) {
            page->is_cut = true;
            return;
        }
        page->last = sqlite3_column_int64(row, 0);
        reply_columns(&query->reply, row, 1, sqlite3_column_count(row));
    }
}

void answer_samples(Query *query) {
    static const char *const COLUMNS[] = {"location", "time_ns", "value", "fault", NULL};
    Window window = parameter_window(query);
    g_auto(Counter) counter = parameter_counter(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    SamplePage page = {.room = parameter_limit(query), .last = parameter_after(query)};
    reply_text(reply_key(&query->reply, "unit"), counter.unit);
    reply_begin_table(&query->reply, "samples", COLUMNS);
    for (uint32_t id = 0; id < query->location_count && !page.is_cut && !query->error; id++) {
        Series series;
        if (location_set_has(&locations, id) && series_find(query, &counter, id, &series) &&
            series.samples.end - 1 > page.last) {
            write_samples(query, series_samples_in(query, &series, window), &page);
        }
    }
    reply_end_table(&query->reply);
    query_end_page(query, page.is_cut ? page.last : NO_NEXT_PAGE);
}
