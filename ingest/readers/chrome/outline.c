#include "ingest/readers/chrome/outline.h"

#include "ingest/readers/chrome/json_text.h"
#include "ingest/readers/decimal.h"

#include <stdio.h>
#include <string.h>

enum {
    TAIL_BYTES = 16 * 1024,
    MAX_BYTES_BEFORE_EVENTS = 64 << 20,
    NS_POWER_OF_US = 3,
};

#define HAS_EVENT "(?=.*\"ph\":\"[A-Za-z]\")(?=.*\"(ts|pid|tid)\":)"

/* The first that matches decides. The members that come before "traceEvents" can fill the head, so
 * the usual ones count too. */
static const struct {
    const char *pattern;
    Outline outline;
} OUTLINES[] = {
    {"^{.*\"traceEvents\":\\[", OUTLINE_DOCUMENT},
    {"^{\"schemaVersion\":.*\"(deviceProperties|distributedInfo)\":", OUTLINE_DOCUMENT},
    {"^{\"(deviceProperties|displayTimeUnit|otherData|stackFrames|systemTraceEvents)\":",
     OUTLINE_DOCUMENT},
    {"^{.*\"baseTimeNanoseconds\":", OUTLINE_DOCUMENT},
    {"^{\"metadata\":{.*\"source\":\"DevTools\"", OUTLINE_DOCUMENT},
    {"^\\[{" HAS_EVENT, OUTLINE_DOCUMENT},
    {"^" HAS_EVENT "{\"(args|cat|dur|id|name|ph|pid|tid|ts)\":", OUTLINE_BARE_EVENTS},
};

Outline outline_of(const FileHead *head) {
    g_autofree char *skeleton = json_skeleton(head->bytes, head->size);
    bool is_json = *skeleton == '{' || *skeleton == '[';
    for (size_t i = 0; is_json && i < G_N_ELEMENTS(OUTLINES); i++) {
        if (g_regex_match_simple(OUTLINES[i].pattern, skeleton, G_REGEX_RAW, 0)) {
            return OUTLINES[i].outline;
        }
    }
    return OUTLINE_OTHER;
}

static bool holds_events(JsonText *text) {
    static const char KEY[] = "\"traceEvents\":[";
    g_autoptr(GString) window = g_string_new(NULL);
    size_t size = 0;
    const char *piece = NULL;
    for (size_t searched = 0;
         searched < MAX_BYTES_BEFORE_EVENTS && (piece = json_text_next(text, &size));
         searched += size) {
        g_string_append_len(window, piece, (gssize)size);
        if (memmem(window->str, window->len, KEY, strlen(KEY))) {
            return true;
        }
        /* The key may lie across two pieces. */
        g_string_erase(window, 0, (gssize)(window->len - MIN(window->len, strlen(KEY))));
    }
    return false;
}

bool outline_has_late_events(const FileHead *head) {
    if (!head->path || head->size < FILE_HEAD_SIZE) {
        return false;
    }
    g_autofree char *skeleton = json_skeleton(head->bytes, head->size);
    g_autoptr(JsonText) text =
        g_str_has_prefix(skeleton, "{\"") ? json_text_open(head->path) : NULL;
    return text && holds_events(text);
}

static bool find_number(const char *skeleton, const char *key, int power, int64_t *value) {
    const char *found = g_strrstr(skeleton, key);
    const char *number = found ? found + strlen(key) : "";
    return decimal_parse(number, strcspn(number, ",}"), power, value) == DECIMAL_OK;
}

int64_t outline_base_ns(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return 0;
    }
    unsigned char tail[TAIL_BYTES];
    (void)fseek(file, -TAIL_BYTES, SEEK_END); /* a shorter file stays at its start */
    g_autofree char *skeleton = json_skeleton(tail, fread(tail, 1, sizeof tail, file));
    (void)fclose(file);

    int64_t base = 0;
    if (!find_number(skeleton, "\"baseTimeNanoseconds\":", 0, &base)) {
        find_number(skeleton, "\"beginningOfTime\":", NS_POWER_OF_US, &base);
    }
    return base;
}
