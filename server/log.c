#include "server/log.h"

#include <stdio.h>

void log_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *text = g_utf8_make_valid(raw, -1);
    g_autoptr(GString) line = g_string_new("tracedeck: ");
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character)) {
            g_string_append_printf(line, "\\x%02x", character);
        } else {
            g_string_append_unichar(line, character);
        }
    }
    g_string_append_c(line, '\n');
    (void)fputs(line->str, stderr);
}
