#include "ingest/readers/chrome/json_text.h"

#include "ingest/readers/text_stream.h"

#include <string.h>

enum {
    PIECE_BYTES = 128 * 1024,
    LOOKAHEAD = 16,     /* longer than any escape or word */
    UNICODE_ESCAPE = 6, /* the length of \u001f, which is also the most that one byte grows to */
};

typedef enum {
    CHANGE_MISSING_COMMA,
    CHANGE_TRAILING_COMMA,
    CHANGE_ESCAPE,
    CHANGE_WORD,
    CHANGE_CUT_STRING,
    CHANGE_COUNT,
} Change;

struct JsonText {
    GInputStream *stream;
    GError *failure;
    bool has_ended;
    bool is_in_string;
    size_t string_length;
    int64_t depth; /* of brackets */
    int64_t changes[CHANGE_COUNT];
    size_t waiting; /* bytes at the start of `in` that are yet to be mended */
    char last;      /* the byte before the next piece; a comma is not yet handed out */
    char in[PIECE_BYTES + LOOKAHEAD];
    char out[UNICODE_ESCAPE * (PIECE_BYTES + LOOKAHEAD)];
};

typedef struct {
    const char *in;
    const char *end;
    char *out;
} Cursor;

JsonText *json_text_open(const char *path) {
    GInputStream *stream = text_stream_open(path);
    if (!stream) {
        return NULL;
    }
    JsonText *text = g_new0(JsonText, 1);
    text->stream = stream;
    return text;
}

void json_text_free(JsonText *text) {
    g_object_unref(text->stream);
    g_clear_error(&text->failure);
    g_free(text);
}

static bool is_plain_in_string(char c) {
    return (unsigned char)c >= ' ' && c != '"' && c != '\\';
}

/* 0 if the backslash begins no escape. */
static size_t escape_length(const char *in) {
    if (in[1] != 'u') {
        return in[1] && strchr("\"\\/bfnrt", in[1]) ? 2 : 0;
    }
    for (int i = 2; i < UNICODE_ESCAPE; i++) {
        if (!g_ascii_isxdigit(in[i])) {
            return 0;
        }
    }
    return UNICODE_ESCAPE;
}

static void mend_escape(JsonText *text, Cursor *at) {
    size_t length = *at->in == '\\' ? escape_length(at->in) : 0;
    if (length > 0) {
        at->out = mempcpy(at->out, at->in, length);
        at->in += length;
    } else {
        at->out += g_snprintf(at->out, UNICODE_ESCAPE + 1, "\\u%04x", *at->in++);
        text->changes[CHANGE_ESCAPE]++;
    }
}

/* Goes through a string, as far as the piece reaches. */
static void mend_string(JsonText *text, Cursor *at) {
    while (at->in < at->end && *at->in != '"') {
        char *start = at->out;
        size_t room = MAX_STRING_BYTES - MIN(text->string_length, MAX_STRING_BYTES);
        size_t kept = 0;
        if (is_plain_in_string(*at->in)) {
            Cursor run = *at;
            do {
                *run.out++ = *run.in++;
            } while (run.in < run.end && is_plain_in_string(*run.in));
            *at = run;
            kept = MIN((size_t)(at->out - start), room);
        } else {
            mend_escape(text, at);
            kept = (size_t)(at->out - start) <= room ? (size_t)(at->out - start) : 0;
        }
        text->string_length += (size_t)(at->out - start);
        at->out = start + kept;
    }
    if (at->in < at->end) {
        *at->out++ = *at->in++;
        text->changes[CHANGE_CUT_STRING] += text->string_length > MAX_STRING_BYTES;
        text->string_length = 0;
        text->is_in_string = false;
    }
}

/* Quotes what Python and printf write for numbers that JSON lacks. */
static bool mend_word(Cursor *at) {
    static const char *const WORDS[] = {"NaN", "Infinity", "nan", "inf"};
    size_t sign = *at->in == '-';
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++) {
        size_t length = sign + strlen(WORDS[i]);
        if (memcmp(at->in + sign, WORDS[i], length - sign) == 0) {
            *at->out++ = '"';
            at->out = mempcpy(at->out, at->in, length);
            *at->out++ = '"';
            at->in += length;
            return true;
        }
    }
    return false;
}

/* Before an opening brace. Events that stand in no array need no comma, so that is no finding. */
static void add_missing_comma(JsonText *text, Cursor *at) {
    if (at->out[-1] == '}') {
        *at->out++ = ',';
        text->changes[CHANGE_MISSING_COMMA] += text->depth > 0;
    }
}

static void drop_trailing_comma(JsonText *text, Cursor *at) {
    if (at->out[-1] == ',') {
        at->out--;
        text->changes[CHANGE_TRAILING_COMMA]++;
    }
}

/* Goes up to and into the next string, as far as the piece reaches. */
static void mend_structure(JsonText *text, Cursor *at) {
    while (at->in < at->end) {
        switch (*at->in) {
        case '"':
            *at->out++ = *at->in++;
            text->is_in_string = true;
            return;
        case ' ':
        case '\t':
        case '\n':
        case '\r':
        case '\f': /* yajl lets these two pass, and JSON does not */
        case '\v':
            /* Two numbers must not become one. */
            if (g_ascii_isdigit(*++at->in) && g_ascii_isdigit(at->out[-1])) {
                *at->out++ = ' ';
            }
            continue;
        case '{':
            add_missing_comma(text, at);
            text->depth++;
            break;
        case '[':
            text->depth++;
            break;
        case '}':
        case ']':
            text->depth--;
            drop_trailing_comma(text, at);
            break;
        case '-':
        case 'I':
        case 'N':
        case 'i':
        case 'n':
            if (mend_word(at)) {
                text->changes[CHANGE_WORD]++;
                continue;
            }
            break;
        default:
            break;
        }
        *at->out++ = *at->in++;
    }
}

const char *json_text_next(JsonText *text, size_t *size) {
    if (text->has_ended) {
        return NULL;
    }
    size_t added = 0;
    g_input_stream_read_all(text->stream, text->in + text->waiting, PIECE_BYTES - text->waiting,
                            &added, NULL, &text->failure);
    size_t filled = text->waiting + added;
    text->has_ended = filled < PIECE_BYTES;
    memset(text->in + filled, 0, LOOKAHEAD);

    text->out[0] = text->last;
    bool holds_comma = text->last == ',' && !text->is_in_string;
    const char *piece = text->out + !holds_comma;
    Cursor at = {text->in, text->in + filled - (text->has_ended ? 0 : LOOKAHEAD), text->out + 1};
    while (at.in < at.end) {
        if (text->is_in_string) {
            mend_string(text, &at);
        } else {
            mend_structure(text, &at);
        }
    }
    text->waiting = (size_t)(text->in + filled - at.in);
    memmove(text->in, at.in, text->waiting);
    text->last = at.out[-1];
    *size = (size_t)(at.out - piece) - (text->last == ',' && !text->is_in_string);
    return piece;
}

const char *json_text_failure(const JsonText *text) {
    return text->failure ? text->failure->message : NULL;
}

void json_text_report(const JsonText *text, Import *import) {
    static const struct {
        FindingKind kind;
        const char *detail;
    } CHANGES[CHANGE_COUNT] = {
        [CHANGE_MISSING_COMMA] = {FINDING_MENDED_SYNTAX, "missing commas"},
        [CHANGE_TRAILING_COMMA] = {FINDING_MENDED_SYNTAX, "commas before closing brackets"},
        [CHANGE_ESCAPE] = {FINDING_MENDED_SYNTAX, "control characters or stray backslashes"},
        [CHANGE_WORD] = {FINDING_MENDED_SYNTAX, "NaN or infinity without quotes"},
        [CHANGE_CUT_STRING] = {FINDING_IGNORED_RECORD, "the ends of texts of over 64 KiB"},
    };
    for (Change change = 0; change < CHANGE_COUNT; change++) {
        import_report(import, CHANGES[change].kind, CHANGES[change].detail, text->changes[change]);
    }
}

char *json_skeleton(const unsigned char *bytes, size_t size) {
    GString *skeleton = g_string_sized_new(size);
    for (size_t i = 0; i < size; i++) {
        if (g_ascii_isgraph(bytes[i])) {
            g_string_append_c(skeleton, (char)bytes[i]);
        }
    }
    return g_string_free(skeleton, FALSE);
}
