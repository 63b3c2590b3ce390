#include "server/base/log.h"

#include "server/base/files.h"

#include <stdio.h>

/* Ids and tokens are 32 hexadecimal digits, and users' text may quote one. */
static void hide_secrets(GString *line) {
    static const char DIGITS[] = "0123456789abcdefABCDEF";
    for (char *at = line->str; *at; at += strcspn(at, DIGITS)) {
        size_t length = strspn(at, DIGITS);
        if (length >= SECRET_LENGTH) {
            memset(at, '*', length);
        }
        at += length;
    }
}

static GString *make_line(const char *raw) {
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    GString *line = g_string_new("tracedeck: ");
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character)) {
            g_string_append_printf(line, "\\x%02x", character);
        } else {
            g_string_append_unichar(line, character);
        }
    }
    hide_secrets(line);
    return line;
}

void log_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = make_line(raw);
    (void)fputs(g_string_append_c(line, '\n')->str, stderr);
}

void log_link(const char *name, const char *url) {
    if (!isatty(STDERR_FILENO)) {
        log_line("%s is in the library", name);
        return;
    }
    g_autoptr(GString) line = make_line(name);
    (void)fprintf(stderr, "%s is at %s\n", line->str, url);
}
