#include "server/query/costs/timesheet.h"

#include "server/query/query_jobs.h"

static void note_wait(void *waits, const WaitTotal *total) {
    g_array_append_vals(waits, total, 1);
}

Timesheet *timesheet_read(OwnTimes *times, uint32_t location) {
    GArray *waits = g_array_new(FALSE, FALSE, sizeof(WaitTotal));
    times->sink = note_wait;
    times->context = waits;
    own_times_read(times, location);
    times->sink = NULL;
    const GArray *regions = times->totals.keys;
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(TimesheetEntry), regions->len);
    for (guint i = 0; i < regions->len; i++) {
        uint32_t region = g_array_index(regions, uint32_t, i);
        TimesheetEntry entry = {region, own_time_in(times, region),
                                times->totals.times[region].calls, times->waited_ns[region]};
        g_array_append_val(entries, entry);
    }
    Timesheet *sheet = g_new(Timesheet, 1);
    *sheet = (Timesheet){location,
                         entries,
                         times->outside_ns,
                         times->waited_ns[times->roles->region_count],
                         times->polled_outside_ns,
                         waits};
    return sheet;
}

void timesheet_free(Timesheet *sheet) {
    g_array_unref(sheet->entries);
    g_clear_pointer(&sheet->waits, g_array_unref);
    g_free(sheet);
}

typedef struct {
    const RegionRoles *roles;
    Window window;
    const GArray *locations;
    TimesheetTaker take;
    void *context;
} Survey;

typedef struct {
    const GArray *locations;
    OwnTimes times;
} Reader;

static void *open_reader(void *context, Query *query) {
    const Survey *survey = context;
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){survey->locations, own_times_new(query, survey->roles, survey->window)};
    return reader;
}

static void close_reader(void *context) {
    Reader *reader = context;
    own_times_clear(&reader->times);
    g_free(reader);
}

static void *read_sheet(void *context, uint32_t index) {
    Reader *reader = context;
    return timesheet_read(&reader->times, g_array_index(reader->locations, uint32_t, index));
}

static void hand_over(void *context, void *sheet) {
    const Survey *survey = context;
    survey->take(survey->context, sheet);
}

void timesheets_read(Query *query, const RegionRoles *roles, Window window, const GArray *locations,
                     TimesheetTaker take, void *context) {
    Survey survey = {roles, window, locations, take, context};
    query_jobs_run(query, &(QueryJobs){locations->len, &survey, open_reader, close_reader,
                                       read_sheet, hand_over});
}
