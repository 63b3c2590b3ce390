#include "server/sql/child.h"

#include "ingest/confine/confine.h"
#include "server/sql/protocol.h"
#include "server/sql/statement.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* SQLite's progress handler can't stop one slow function, but a signal can. */
static void limit_process(int seconds) {
    prctl(PR_SET_NAME, "tracedeck-sql");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGALRM, SIG_DFL);
    alarm((unsigned)seconds);
}

static GHashTable *table_of(json_t *object) {
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        g_hash_table_insert(table, (char *)name, (char *)json_string_value(value));
    }
    return table;
}

static SqlExit finish(SqlExit status, const char *output) {
    return fputs(output, stdout) != EOF && fflush(stdout) == 0 ? status : SQL_EXIT_FAILED;
}

static SqlExit answer(const QueryRequest *request, const char *sql) {
    Query query = {0};
    query_open(&query, request);
    /* Not sooner, since a re-ingest may put another file at this path at any time. */
    if (!query.error && confine_files(request->trace_path, NULL, &query.error)) {
        confine_calls(&query.error);
    }
    bool is_cut = sql_answer(&query, sql);
    g_autoptr(GString) body = reply_finish(&query.reply);
    reply_clear(&query.reply);
    g_autoptr(GError) error = NULL;
    if (!query_close(&query, &error)) {
        return finish(error->domain == QUERY_ERROR ? SQL_EXIT_REFUSED : SQL_EXIT_FAILED,
                      error->message);
    }
    return finish(is_cut ? SQL_EXIT_CUT : SQL_EXIT_WHOLE, body->str);
}

int sql_child_main(void) {
    json_auto_t *call = json_loadf(stdin, 0, NULL);
    const char *path = NULL;
    const char *sql = NULL;
    int seconds = 0;
    json_auto_t *given = NULL;
    if (json_unpack(call, SQL_CALL_FORMAT, &path, &sql, &seconds, &given) != 0) {
        return finish(SQL_EXIT_FAILED, SQL_CHILD_OPTION " is for the server's own use");
    }
    limit_process(seconds);
    g_autofree char *unescaped = g_uri_unescape_string(path, NULL);
    g_autoptr(GHashTable) parameters = table_of(given);
    return answer(&(QueryRequest){.trace_path = unescaped, .parameters = parameters}, sql);
}
