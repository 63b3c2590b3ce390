/* Queries read summaries, not every row. Work is counted in ways that don't depend on the clock:
 * instructions of SQLite's virtual machine, and bytes read, which include the pages that are read
 * past SQLite. */
#include "tests/unit/plain_tables.h"
#include "tests/unit/query_client.h"
#include "tests/unit/random_trace.h"

enum {
    STEPS = 1000000,
    VIEWS = 40,
    BYTE_SAVING = 4,         /* less, since whole pages are read */
    OPENING_BYTES = 1 << 20, /* of the schema, and the upper pages of the tables */
    SAVING = 10,             /* a query does less than this part of the work of reading its table */
};

static RandomTrace *trace;
static int64_t instructions;

static int count_statement(G_GNUC_UNUSED unsigned event, G_GNUC_UNUSED void *context,
                           void *statement, G_GNUC_UNUSED void *elapsed) {
    instructions += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
    return 0;
}

static int watch_connection(sqlite3 *db, G_GNUC_UNUSED char **message,
                            G_GNUC_UNUSED const sqlite3_api_routines *api) {
    return sqlite3_trace_v2(db, SQLITE_TRACE_PROFILE, count_statement, NULL);
}

static int64_t bytes_read(void) {
    g_autofree char *figures = NULL;
    g_assert_true(g_file_get_contents("/proc/self/io", &figures, NULL, NULL));
    return g_ascii_strtoll(figures + strlen("rchar:"), NULL, 10);
}

static int64_t cost_of_sql(const char *sql) {
    g_autoptr(sqlite3) db = trace_file_open(trace->path, NULL);
    instructions = 0;
    g_assert_cmpint(sqlite3_exec(db, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    return instructions;
}

typedef struct {
    const char *name;
    const char *request;
    const char *all_rows;
} Case;

#define ALL_STATES "SELECT * FROM states"

static const Case CASES[] = {
    {"timeline", "timeline?width=1920", ALL_STATES},
    {"narrow-timeline", "timeline?width=10&stacks=0", ALL_STATES},
    {"stack", "timeline?width=500&stacks=0", ALL_STATES},
    {"profile", "profile?locations=0", ALL_STATES},
    {"states", "states?limit=100", ALL_STATES},
    {"long-states", "states?limit=100&region=region 1&min_duration=1000s", ALL_STATES},
    {"longest-states", "states?limit=1&order=longest&pattern=ion 1", ALL_STATES},
    {"latest-states", "states?limit=100&order=latest", ALL_STATES},
    {"counts", "profile?counters=accumulated_start", ALL_STATES},
    {"durations", "durations?region=region 1", ALL_STATES},
    {"marks", "states/marks?region=region 1&width=10", ALL_STATES},
    {"summary", "summary?by=category", ALL_STATES},
    {"series", "series?counter=accumulated_start&view=rate&buckets=500",
     "SELECT * FROM counter_samples LIMIT (SELECT max(samples) FROM counter_series)"},
    {"statistics", "statistics?expr=rate(accumulated_start)",
     "SELECT * FROM counter_samples LIMIT (SELECT max(samples) FROM counter_series)"},
    {"time-inside", "statistics?expr=inside('region 1')", ALL_STATES},
    {"message-rate", "series?expr=message_rate()", "SELECT * FROM messages"},
    {"messages", "messages?sample=1&limit=100", "SELECT * FROM messages"},
    {"matrix", "matrix?times=1", "SELECT * FROM messages"},
    {"io", "io?limit=100", "SELECT * FROM activities"},
    {"activities", "activities?limit=100&kind=task", "SELECT * FROM activities"},
};

/* A page, wherever it begins, costs less than a mere pass over the blocks. */
static void test_skips_activity_blocks(void) {
    int64_t allowed = cost_of_sql("SELECT * FROM activity_blocks") / 2;
    json_auto_t *rows = plain_select(trace->db, "SELECT max(id) AS id FROM activities");
    int64_t last = integer_of(json_array_get(rows, 0), "id");
    for (int view = 0; view < VIEWS; view++) {
        instructions = 0;
        g_free(ask_text(trace->path, "activities?limit=1&after=%" PRId64, last * view / VIEWS));
        g_test_message("%" PRId64 " instructions of %" PRId64, instructions, allowed);
        g_assert_cmpint(instructions, <, allowed);
    }
}

static void test_reads_few_rows(const void *data) {
    const Case *tested = data;
    int64_t before = bytes_read();
    int64_t allowed = cost_of_sql(tested->all_rows) / SAVING;
    int64_t allowed_bytes = (bytes_read() - before) / BYTE_SAVING + OPENING_BYTES;
    for (int view = 0; view < VIEWS; view++) {
        Span window = view == 0 ? (Span){0, trace->duration_ns + 1} : random_window(trace);
        instructions = 0;
        before = bytes_read();
        g_free(ask_text(trace->path, "%s&" WINDOW, tested->request, window.from, window.to));
        g_test_message("%" PRId64 " instructions of %" PRId64, instructions, allowed);
        g_assert_cmpint(instructions, >, 0);
        g_assert_cmpint(instructions, <, allowed);
        g_assert_cmpint(bytes_read() - before, <, allowed_bytes);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    TraceShape shape = {.locations = 1, .regions = 8, .steps = STEPS, .depth = 5, .gap_bits = 10};
    trace = random_trace_new(1, shape, 2);
    sqlite3_auto_extension((void (*)(void))watch_connection);
    g_test_add_func("/cost/activity-pages", test_skips_activity_blocks);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/cost/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_reads_few_rows);
    }
    int status = g_test_run();
    random_trace_free(trace);
    return status;
}
