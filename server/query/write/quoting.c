#include "server/query/write/quoting.h"

#include <stdbool.h>
#include <string.h>

void quote_for_json(GString *body, const char *text) {
    g_string_append_c(body, '"');
    for (; *text; text++) {
        if (g_ascii_iscntrl(*text)) {
            g_string_append_printf(body, "\\u%04x", (unsigned)*text);
            continue;
        }
        if (*text == '"' || *text == '\\') {
            g_string_append_c(body, '\\');
        }
        g_string_append_c(body, *text);
    }
    g_string_append_c(body, '"');
}

static bool starts_formula(const char *text) {
    text += strspn(text, " \"\t\r\n");
    return *text && strchr("=+-@", *text);
}

/* An apostrophe keeps a spreadsheet from running a formula. Some spreadsheets split lines at
 * semicolons or tabs, quoted or not, so a cell may also begin after one of those. */
void quote_for_csv(GString *body, const char *text) {
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    g_string_append(body, quote);
    for (bool may_begin_cell = true; *text; text++) {
        if (may_begin_cell && starts_formula(text)) {
            g_string_append_c(body, '\'');
        }
        if (*text == '"') {
            g_string_append_c(body, '"');
        }
        g_string_append_c(body, *text);
        may_begin_cell = strchr(";\t\r\n", *text) != NULL;
    }
    g_string_append(body, quote);
}
