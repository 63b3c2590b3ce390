#include "server/query/costs/caveats.h"

#include "server/query/costs/cost.h"
#include "server/query/costs/wording.h"

static void caveat_clear(void *pointer) {
    Caveat *caveat = pointer;
    g_free(caveat->coverage);
    g_free(caveat->sentence);
}

static void add_caveat(GArray *caveats, const char *coverage, const char *sentence) {
    Caveat caveat = {g_strdup(coverage), g_strdup(sentence)};
    g_array_append_val(caveats, caveat);
}

/* A tracer may record messages in calls that it does not name as MPI's. */
static bool shows_mpi(const Ledger *ledger) {
    for (guint i = 0; i < ledger->waits.count; i++) {
        if (!wait_is_of_threads(ledger->waits.items[i].class.kind)) {
            return true;
        }
    }
    return ledger->roles.has_mpi;
}

/* A caveat for each thing that the kinds from `first` on lack. A kind's rowid is its number plus 1.
 */
static void add_lacks(GArray *caveats, Query *query, WaitKind first) {
    sqlite3_stmt *row = QUERY_START(
        query,
        "SELECT min(coverage), iif(min(coverage) = 'partial', 'Only partly', 'Not') || "
        "' measured: ' || "
        "group_concat(replace(replace(kind, '_', ' '), 'nxn', 'N×N'), ', ') || '. ' || note "
        "FROM wait_patterns WHERE rowid > ?1 AND coverage != 'complete' AND note IS NOT NULL "
        "GROUP BY note ORDER BY min(rowid)",
        first);
    while (query_step(query, row)) {
        add_caveat(caveats, (const char *)sqlite3_column_text(row, 0),
                   (const char *)sqlite3_column_text(row, 1));
    }
}

GArray *caveats_find(const Ledger *ledger) {
    Query *query = ledger->query;
    GArray *caveats = g_array_new(FALSE, FALSE, sizeof(Caveat));
    g_array_set_clear_func(caveats, caveat_clear);
    if (run_has_wrong_clocks(query)) {
        add_caveat(caveats, "partial",
                   "The clocks disagree: messages arrive before they are sent. The waits are "
                   "therefore unreliable, and nobody is named.");
    }
    bool has_mpi = shows_mpi(ledger);
    if (gpus_hide_copies(ledger)) {
        add_caveat(caveats, "partial",
                   "The GPUs' copies are recorded as one-sided transfers, and not as their work. "
                   "They count as idle time, and for the host's calls that wait for them.");
    }
    if (ledger->pollers > 0) {
        add_caveat(caveats, "partial",
                   "Some ranks poll, as with MPI_Test or MPI_Iprobe. The time between their polls "
                   "counts as work, and can be given as a cause, though it may be waiting.");
    }
    if (run_lacks_ranks(query)) {
        add_caveat(caveats, "partial",
                   "The trace holds only some of the run's ranks, so a late rank "
                   "may be missing, and waiting for it looks like a transfer.");
    } else if (!has_mpi) {
        add_caveat(caveats, "unavailable",
                   "The trace records no MPI calls, so waits between processes are not measured.");
    }
    if (has_mpi || ledger->roles.has_openmp || ledger->waits.count > 0) {
        add_lacks(caveats, query, has_mpi ? WAIT_LATE_SENDER : WAIT_AT_THREAD_BARRIER);
    }
    return caveats;
}

void say_left_out(GString *text, int64_t startup_ns, int64_t shutdown_ns) {
    g_string_append(text, "Left out: ");
    if (startup_ns > 0) {
        say_duration(text, startup_ns);
        g_string_append(text, shutdown_ns > 0 ? " of start-up and " : " of start-up.");
    }
    if (shutdown_ns > 0) {
        say_duration(text, shutdown_ns);
        g_string_append(text, " of shut-down.");
    }
}
