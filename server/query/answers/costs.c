/* The main costs of a window, as ranked sentences, and what the trace can't show. */
#include "server/query/answers/answers.h"
#include "server/query/costs/cost.h"

/* Losses come before work, however hot that is. */
static int compare_costs(const void *first, const void *second) {
    const Cost *a = first;
    const Cost *b = second;
    if (a->is_loss != b->is_loss) {
        return a->is_loss ? -1 : 1;
    }
    return (a->ns < b->ns) - (a->ns > b->ns);
}

static void write_id(Reply *reply, int64_t id) {
    if (id == NO_ID) {
        reply_null(reply);
    } else {
        reply_integer(reply, id);
    }
}

static void write_cost(Query *query, const Cost *cost, double available_ns) {
    Reply *reply = &query->reply;
    reply_text(reply, cost->kind);
    reply_text(reply, cost->sentence->str);
    reply_integer(reply, cost->ns);
    reply_integer(reply, cost->is_loss ? cost->ns : 0);
    reply_real(reply, (double)cost->ns / available_ns);
    reply_text(reply, cost->pattern);
    write_id(reply, cost->region);
    if (cost->cause == NO_ID) {
        reply_null(reply);
        reply_null(reply);
    } else {
        query_write_row(query, "SELECT id, rank FROM locations WHERE id = ?1", cost->cause,
                        "locations");
    }
    write_id(reply, cost->cause_region);
    const Instance *worst = &cost->worst;
    bool is_found = worst->location != NO_ID;
    write_id(reply, is_found ? worst->span.from : NO_ID);
    write_id(reply, is_found ? worst->span.to - worst->span.from : NO_ID);
    write_id(reply, worst->location);
    write_id(reply, worst->state);
}

static void write_costs(const Ledger *ledger, const GArray *costs, int64_t limit) {
    static const char *const COLUMNS[] = {
        "kind",           "sentence", "time_ns",        "lost_ns",     "share",
        "pattern",        "region",   "cause",          "cause_rank",  "cause_region",
        "worst_start_ns", "worst_ns", "worst_location", "worst_state", NULL};
    Query *query = ledger->query;
    double available_ns = ledger_available_ns(ledger);
    double lost_ns = 0;
    reply_begin_table(&query->reply, "costs", COLUMNS);
    for (guint i = 0; i < costs->len; i++) {
        const Cost *cost = &g_array_index(costs, Cost, i);
        lost_ns += cost->is_loss ? (double)cost->ns : 0;
        if (i < limit) {
            write_cost(query, cost, available_ns);
        }
    }
    reply_end_table(&query->reply);
    reply_integer(reply_key(&query->reply, "window_ns"), ledger_window_ns(ledger));
    reply_integer(reply_key(&query->reply, "workers"), ledger->workers);
    reply_real(reply_key(&query->reply, "lost_share"), lost_ns / available_ns);
    reply_bool(reply_key(&query->reply, "truncated"), costs->len > limit);
    if (costs->len > limit) {
        query->notice = g_strdup("The list was cut at its limit. For the rest, raise limit.");
    }
}

static void write_caveats(const Ledger *ledger) {
    static const char *const COLUMNS[] = {"coverage", "sentence", NULL};
    Query *query = ledger->query;
    reply_begin_table(&query->reply, "caveats", COLUMNS);
    if (!ledger->uses.has_mpi && ledger->waits.items->len == 0) {
        reply_text(&query->reply, "unavailable");
        reply_text(&query->reply,
                   "The trace records no MPI calls, so waits between processes are not measured.");
    } else {
        sqlite3_stmt *row = query_start(
            query,
            "SELECT coverage, iif(coverage = 'partial', 'Only partly', 'Not') || ' measured: ' || "
            "group_concat(replace(replace(kind, '_', ' '), 'nxn', 'N×N'), ', ') || '. ' || note "
            "FROM wait_patterns WHERE coverage != 'complete' GROUP BY coverage, note "
            "ORDER BY min(rowid)",
            NULL, 0);
        while (query_step(query, row)) {
            reply_row(&query->reply, row);
        }
    }
    reply_end_table(&query->reply);
}

void answer_costs(Query *query) {
    Window window = parameter_window(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    int64_t limit = parameter_limit(query);
    g_auto(Ledger) ledger = ledger_read(query, &locations, window);
    g_autoptr(GArray) costs = costs_new();
    if (!query->error) {
        find_wait_costs(&ledger, costs);
        find_region_costs(&ledger, costs);
        find_idle_costs(&ledger, costs);
    }
    g_array_sort(costs, compare_costs); /* stable */
    write_costs(&ledger, costs, limit);
    write_caveats(&ledger);
}
