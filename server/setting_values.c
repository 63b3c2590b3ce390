#include "server/setting_values.h"

#include "server/settings.h"

#include <math.h>

static bool parse_path(const char *text, void *path) {
    *(char **)path = g_strdup(text);
    return *text != '\0';
}

static bool parse_url(const char *text, void *field) {
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '/') {
        length--;
    }
    char *url = g_strndup(text, length);
    *(char **)field = url;
    return g_str_is_ascii(url) && g_regex_match_simple("^https?://[^\\s?#]+\\z", url, 0, 0);
}

static bool parse_address(const char *text, void *field) {
    Address *address = field;
    g_autofree char *url = g_strconcat("http://", text, NULL);
    int port = -1;
    bool ok = g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &address->host, &port, NULL);
    address->port = (uint16_t)port;
    return ok && *address->host && port >= 0;
}

static bool parse_size(const char *text, void *bytes) {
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
    *(uint64_t *)bytes = (uint64_t)size;
    return true;
}

static bool parse_count(const char *text, void *count) {
    enum {
        BASE = 10
    };
    gint64 value = 0;
    bool ok = g_ascii_string_to_signed(text, BASE, 1, INT_MAX, &value, NULL);
    *(int *)count = (int)value;
    return ok;
}

const ValueKind FOLDER_VALUE = {"DIR", "a folder", parse_path};
const ValueKind URL_VALUE = {"URL", "an address such as https://example.org/tracedeck", parse_url};
const ValueKind ADDRESS_VALUE = {"HOST:PORT", "HOST:PORT, such as 127.0.0.1:8470 or [::1]:0",
                                 parse_address};
const ValueKind SIZE_VALUE = {"SIZE", "a size such as 500M or 20G", parse_size};
const ValueKind COUNT_VALUE = {"N", "a number from 1 up", parse_count};
