#include "server/settings.h"

#include <math.h>

#define DEFAULT_LISTEN "127.0.0.1:8470"
#define DEFAULT_MAX_UPLOAD "64G"
#define DEFAULT_MAX_QUEUE 256
#define DEFAULT_SQL_SECONDS 10

static bool refuse(GError **error, const char *option, const char *expected) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s takes %s", option, expected);
    return false;
}

static bool parse_size(const char *text, uint64_t *bytes) {
    static const char PREFIXES[] = "KMGT";
    enum {
        BITS_PER_PREFIX = 10
    };
    if (!g_regex_match_simple("^\\d+(\\.\\d+)? ?([KMGT]i?)?B?$", text, G_REGEX_CASELESS, 0)) {
        return false;
    }
    char *unit = NULL;
    double size = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(PREFIXES, g_ascii_toupper(*unit)) : NULL;
    if (prefix) {
        size = ldexp(size, BITS_PER_PREFIX * (int)(prefix - PREFIXES + 1));
    }
    if (size < 1 || size >= (double)INT64_MAX) {
        return false;
    }
    *bytes = (uint64_t)size;
    return true;
}

static bool parse_address(const char *address, Settings *settings) {
    g_autofree char *url = g_strconcat("http://", address, NULL);
    int port = -1;
    bool ok = g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &settings->host, &port, NULL);
    settings->port = (uint16_t)port;
    return ok && *settings->host && port >= 0;
}

static bool trim_public_url(char *url) {
    size_t length = strlen(url);
    while (length > 0 && url[length - 1] == '/') {
        url[--length] = '\0';
    }
    return g_str_is_ascii(url) && g_regex_match_simple("^https?://[^\\s?#]+\\z", url, 0, 0);
}

static bool complete(Settings *settings, const char *address, const char *max_upload,
                     GError **error) {
    if (!settings->data_folder) {
        settings->data_folder = g_build_filename(g_get_user_data_dir(), "tracedeck", NULL);
    }
    if (!parse_address(address ? address : DEFAULT_LISTEN, settings)) {
        return refuse(error, "--listen", "HOST:PORT, such as " DEFAULT_LISTEN " or [::1]:0");
    }
    if (!parse_size(max_upload ? max_upload : DEFAULT_MAX_UPLOAD, &settings->max_upload)) {
        return refuse(error, "--max-upload", "a size such as 500M or 20G");
    }
    if (settings->max_queue < 1) {
        return refuse(error, "--max-queue", "a number from 1 up");
    }
    if (settings->max_sql_seconds < 1) {
        return refuse(error, "--max-sql-seconds", "a number from 1 up");
    }
    if (settings->public_url && !trim_public_url(settings->public_url)) {
        return refuse(error, "--public-url", "an address such as https://example.org/tracedeck");
    }
    return true;
}

bool settings_parse(Settings *settings, char **command_line, GError **error) {
    *settings = (Settings){.max_queue = DEFAULT_MAX_QUEUE, .max_sql_seconds = DEFAULT_SQL_SECONDS};
    g_autofree char *address = NULL;
    g_autofree char *max_upload = NULL;
    const GOptionEntry entries[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &settings->data_folder,
         "Keep the library here (default: $XDG_DATA_HOME/tracedeck)", "DIR"},
        {"listen", 0, 0, G_OPTION_ARG_STRING, &address,
         "Listen here; port 0 takes any free one (default: " DEFAULT_LISTEN ")", "HOST:PORT"},
        {"public-url", 0, 0, G_OPTION_ARG_STRING, &settings->public_url,
         "Start links with this address, as behind a proxy", "URL"},
        {"max-upload", 0, 0, G_OPTION_ARG_STRING, &max_upload,
         "Refuse larger uploads (default: " DEFAULT_MAX_UPLOAD ")", "SIZE"},
        {"max-queue", 0, 0, G_OPTION_ARG_INT, &settings->max_queue,
         "Refuse uploads while N are unfinished (default: " G_STRINGIFY(DEFAULT_MAX_QUEUE) ")",
         "N"},
        {"max-sql-seconds", 0, 0, G_OPTION_ARG_INT, &settings->max_sql_seconds,
         "Stop an SQL query after N seconds (default: " G_STRINGIFY(DEFAULT_SQL_SECONDS) ")", "N"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &settings->show_version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->traces, NULL,
         "[TRACE...]"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Serves a library of traces as timelines behind links. Each TRACE (a file,\n"
                 "an anchor file, a folder or an archive) is added to the library.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) arguments = g_strdupv(command_line);
    return g_option_context_parse_strv(context, &arguments, error) &&
           complete(settings, address, max_upload, error);
}

void settings_clear(Settings *settings) {
    g_strfreev(settings->traces);
    g_free(settings->data_folder);
    g_free(settings->host);
    g_free(settings->public_url);
}
