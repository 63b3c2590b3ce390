#include "server/settings/setting_values.h"

#include "server/settings/settings.h"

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

static bool parse_quota(const char *text, void *bytes) {
    *(uint64_t *)bytes = 0;
    return g_str_equal(text, "none") || parse_size(text, bytes);
}

/* A bare number is refused: 30 meant as days and taken as seconds would cost traces. */
static bool parse_lifetime(const char *text, void *seconds) {
    static const char UNITS[] = "smhd";
    static const GTimeSpan SPANS[] = {G_TIME_SPAN_SECOND, G_TIME_SPAN_MINUTE, G_TIME_SPAN_HOUR,
                                      G_TIME_SPAN_DAY};
    *(gint64 *)seconds = 0;
    if (!g_regex_match_simple("^[1-9][0-9]{0,5}[smhd]\\z", text, G_REGEX_RAW, 0)) {
        return g_str_equal(text, "never");
    }
    char *unit = NULL;
    gint64 count = g_ascii_strtoll(text, &unit, 0);
    *(gint64 *)seconds = count * (SPANS[strchr(UNITS, *unit) - UNITS] / G_TIME_SPAN_SECOND);
    return true;
}

char *size_to_text(uint64_t bytes) {
    g_autofree char *text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    return g_str_to_ascii(text, "C"); /* GLib puts in a no-break space */
}

const ValueKind QUOTA_VALUE = {"SIZE", "a size such as 500M or 20G, or none", parse_quota};
const ValueKind LIFETIME_VALUE = {"TIME", "a time such as 12h or 90d, or never", parse_lifetime};
const ValueKind LOG_VALUE = {"WHERE", "off, stderr or a file", parse_path};
const ValueKind FOLDER_VALUE = {"DIR", "a folder", parse_path};
const ValueKind URL_VALUE = {"URL", "an address such as https://example.org/tracedeck", parse_url};
const ValueKind ADDRESS_VALUE = {"HOST:PORT", "HOST:PORT, such as 127.0.0.1:8470 or [::1]:0",
                                 parse_address};
const ValueKind SIZE_VALUE = {"SIZE", "a size such as 500M or 20G", parse_size};
const ValueKind COUNT_VALUE = {"N", "a number from 1 up", parse_count};
