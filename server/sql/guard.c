#include "server/sql/guard.h"

#include <glib.h>
#include <string.h>

enum {
    MIB = 1 << 20
};

/* Each name has a space on both sides. */
static const char ALLOWED_FUNCTIONS[] =
    /* aggregates */
    " avg count group_concat max min string_agg sum total "
    /* windows */
    "cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank "
    "row_number "
    /* values */
    "coalesce if ifnull iif likelihood likely nullif random sqlite_version typeof unlikely "
    /* text */
    "char concat concat_ws format glob hex instr length like lower ltrim octet_length printf quote "
    "replace rtrim substr substring trim unicode upper "
    /* numbers */
    "abs acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh degrees exp floor ln log "
    "log10 log2 mod pi pow power radians round sign sin sinh sqrt tan tanh trunc "
    /* dates */
    "date datetime julianday strftime time unixepoch "
    /* JSON */
    "-> ->> json json_array json_array_length json_extract json_group_array json_group_object "
    "json_insert json_object json_patch json_quote json_remove json_replace json_set json_type "
    "json_valid ";

static bool is_allowed_function(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *word = g_strconcat(" ", lower, " ", NULL);
    return strstr(ALLOWED_FUNCTIONS, word) != NULL;
}

static int authorize(G_GNUC_UNUSED void *context, int action, G_GNUC_UNUSED const char *table,
                     const char *name, G_GNUC_UNUSED const char *database,
                     G_GNUC_UNUSED const char *view) {
    bool is_allowed = action == SQLITE_SELECT || action == SQLITE_READ ||
                      action == SQLITE_RECURSIVE ||
                      (action == SQLITE_FUNCTION && is_allowed_function(name));
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

bool sql_guard(sqlite3 *db) {
    static const char *kept_modules[] = {"json_each", "json_tree", NULL};
    /* Sorting in memory keeps a statement off the disk. The first use of a virtual table looks to
     * an authorizer like a change of the schema, so it happens here. */
    static const char SETUP[] = "PRAGMA temp_store = MEMORY;"
                                "SELECT 1 FROM json_each('[]'), json_tree('[]')";
    sqlite3_hard_heap_limit64((sqlite3_int64)SQL_MAX_MEMORY_MIB * MIB);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, SQL_MAX_VALUE_MIB * MIB);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    return sqlite3_exec(db, SETUP, NULL, NULL, NULL) == SQLITE_OK &&
           sqlite3_drop_modules(db, kept_modules) == SQLITE_OK &&
           sqlite3_set_authorizer(db, authorize, NULL) == SQLITE_OK;
}
