/* The usual derived metrics that a trace has the makings of, as expressions for `series`. */
#include "server/query/answers/answers.h"
#include "server/query/metrics/expression.h"
#include "server/query/read/counter_reader.h"
#include "server/query/read/transfer_reader.h"

enum {
    MAX_CATEGORIES = 100
};

typedef struct {
    const char *name;
    const char *unit;
    const char *across; /* the way that suits it */
    const char *description;
} Offer;

/* Each lists the counters that will do, the best first, with commas between. */
#define CYCLES "PAPI_TOT_CYC,cycles,cpu-cycles,perf::CYCLES,PERF_COUNT_HW_CPU_CYCLES"
#define INSTRUCTIONS "PAPI_TOT_INS,instructions,perf::INSTRUCTIONS,PERF_COUNT_HW_INSTRUCTIONS"
#define BRANCHES "PAPI_BR_CN,PAPI_BR_INS,branches,branch-instructions,perf::BRANCHES"
#define BRANCH_MISSES "PAPI_BR_MSP,branch-misses,perf::BRANCH-MISSES"

#define MISS_RATIO(cache)                                                                          \
    { cache " miss ratio", "", "sum", "Misses for each access" }
#define MISSES_PER_INSTRUCTION(cache)                                                              \
    { cache " misses per instruction", "", "sum", "Misses for each completed instruction" }

/* The rate of one counter, or the quotient of two rates. */
static const struct {
    Offer offer;
    const char *dividend;
    const char *divisor;
} RECIPES[] = {
    {{"IPC", "", "sum", "Instructions per cycle"}, INSTRUCTIONS, CYCLES},
    {{"Clock frequency", "Hz", "mean", "Cycles per second; lower while a thread is not running"},
     CYCLES,
     NULL},
    {{"FLOP/s", "FLOP/s", "sum", "Floating-point operations per second"}, "PAPI_FP_OPS", NULL},
    {{"Double-precision FLOP/s", "FLOP/s", "sum", "Operations on doubles per second"},
     "PAPI_DP_OPS",
     NULL},
    {{"Single-precision FLOP/s", "FLOP/s", "sum", "Operations on floats per second"},
     "PAPI_SP_OPS",
     NULL},
    {{"Floating-point instructions", "1/s", "sum", "A vector instruction counts as one"},
     "PAPI_FP_INS",
     NULL},
    {MISS_RATIO("L1 data cache"), "PAPI_L1_DCM", "PAPI_L1_DCA,PAPI_LST_INS"},
    {MISS_RATIO("L1 load"), "L1-dcache-load-misses", "L1-dcache-loads"},
    {MISS_RATIO("L1 cache"), "PAPI_L1_TCM", "PAPI_L1_TCA"},
    {MISS_RATIO("L2 data cache"), "PAPI_L2_DCM", "PAPI_L2_DCA,PAPI_L1_DCM"},
    {MISS_RATIO("L2 cache"), "PAPI_L2_TCM", "PAPI_L2_TCA,PAPI_L1_TCM"},
    {MISS_RATIO("L3 cache"), "PAPI_L3_TCM", "PAPI_L3_TCA,PAPI_L2_TCM"},
    {MISS_RATIO("Last-level load"), "LLC-load-misses", "LLC-loads"},
    {MISS_RATIO("Cache"), "cache-misses,perf::CACHE-MISSES",
     "cache-references,perf::CACHE-REFERENCES"},
    {MISSES_PER_INSTRUCTION("L1"), "PAPI_L1_TCM,PAPI_L1_DCM", INSTRUCTIONS},
    {MISSES_PER_INSTRUCTION("L2"), "PAPI_L2_TCM,PAPI_L2_DCM", INSTRUCTIONS},
    {MISSES_PER_INSTRUCTION("L3"), "PAPI_L3_TCM,PAPI_L3_DCM", INSTRUCTIONS},
    {{"Branch miss ratio", "", "sum", "Mispredictions for each branch"}, BRANCH_MISSES, BRANCHES},
};

static const struct {
    Offer offer;
    const char *expression;
    TransferKind first_kind;
    TransferKind last_kind;
} FLOWS[] = {
    {{"Message rate", "messages/s", "sum", "Point-to-point messages, when they are sent"},
     "message_rate()",
     TRANSFER_SENT,
     TRANSFER_SENT_UNMATCHED},
    {{"Message bandwidth", "B/s", "sum", "Bytes of point-to-point messages, when they are sent"},
     "message_bandwidth()",
     TRANSFER_SENT,
     TRANSFER_SENT_UNMATCHED},
    {{"I/O bandwidth", "B/s", "sum", "Bytes read and written, spread over each operation"},
     "io_bandwidth()",
     TRANSFER_READ,
     TRANSFER_OTHER_IO},
    {{"Read bandwidth", "B/s", "sum", "Bytes read, spread over each operation"},
     "read_bandwidth()",
     TRANSFER_READ,
     TRANSFER_READ},
    {{"Write bandwidth", "B/s", "sum", "Bytes written, spread over each operation"},
     "write_bandwidth()",
     TRANSFER_WRITTEN,
     TRANSFER_WRITTEN},
};

static void write_offer(Reply *reply, const Offer *offer, const char *expression, bool is_suspect) {
    reply_text(reply, offer->name);
    reply_text(reply, expression);
    reply_text(reply, offer->unit);
    reply_text(reply, offer->across);
    reply_text(reply, offer->description);
    reply_bool(reply, is_suspect);
}

/* Appends the rate of the first of some counters that has samples. Returns false if none has. */
static bool append_rate(Query *query, const char *names, GString *expression, bool *is_suspect) {
    g_auto(GStrv) candidates = g_strsplit(names, ",", -1);
    for (char **name = candidates; *name; name++) {
        sqlite3_stmt *row =
            query_named_row(query,
                            "SELECT " COUNTER_IS_SUSPECT " FROM counters WHERE name = ?1 AND "
                            "EXISTS (SELECT 1 FROM counter_series WHERE counter = counters.id)",
                            *name);
        if (row) {
            g_autofree char *quoted = expression_quote(*name);
            g_string_append_printf(expression, "%srate(%s)", expression->len ? " / " : "", quoted);
            *is_suspect |= sqlite3_column_int(row, 0) != 0;
            return true;
        }
    }
    return false;
}

/* NULL if the trace lacks a counter for it. */
static char *recipe_expression(Query *query, size_t recipe, bool *is_suspect) {
    GString *expression = g_string_new(NULL);
    const char *divisor = RECIPES[recipe].divisor;
    bool is_whole = append_rate(query, RECIPES[recipe].dividend, expression, is_suspect) &&
                    (!divisor || append_rate(query, divisor, expression, is_suspect));
    return g_string_free(expression, !is_whole);
}

char *derived_expression(Query *query, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(RECIPES); i++) {
        if (g_str_equal(RECIPES[i].offer.name, name)) {
            bool is_suspect = false;
            return recipe_expression(query, i, &is_suspect);
        }
    }
    return NULL;
}

static void offer_recipes(Query *query) {
    for (size_t i = 0; i < G_N_ELEMENTS(RECIPES); i++) {
        bool is_suspect = false;
        g_autofree char *expression = recipe_expression(query, i, &is_suspect);
        if (expression) {
            write_offer(&query->reply, &RECIPES[i].offer, expression, is_suspect);
        }
    }
}

static void offer_flows(Query *query) {
    for (size_t i = 0; i < G_N_ELEMENTS(FLOWS); i++) {
        if (transfers_exist(query, FLOWS[i].first_kind, FLOWS[i].last_kind)) {
            write_offer(&query->reply, &FLOWS[i].offer, FLOWS[i].expression, false);
        }
    }
}

static void offer_categories(Query *query) {
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT ifnull(category, '') FROM regions GROUP BY 1 "
                                    "ORDER BY count(*) DESC, 1 LIMIT ?1",
                                    MAX_CATEGORIES);
    while (query_step(query, row)) {
        const char *category = (const char *)sqlite3_column_text(row, 0);
        g_autofree char *name = g_strconcat("Locations in ", category, NULL);
        g_autofree char *quoted = expression_quote(category);
        g_autofree char *expression = g_strdup_printf("category(%s)", quoted);
        Offer offer = {name, "locations", "sum", "Those whose innermost state is of this category"};
        write_offer(&query->reply, &offer, expression, false);
    }
}

void answer_derived(Query *query) {
    static const char *const COLUMNS[] = {"name",        "expr",    "unit", "across",
                                          "description", "suspect", NULL};
    reply_begin_table(&query->reply, "derived", COLUMNS);
    offer_recipes(query);
    offer_flows(query);
    offer_categories(query);
    reply_end_table(&query->reply);
}
