/* Values are big-endian in every file, and unaligned. Nothing makes a payload fit its format. */
#include "ingest/readers/mpe/payload.h"

#include "ingest/readers/mpe/byte_window.h"

#include <inttypes.h>

enum {
    MAX_VALUES = 64, /* MPE's own payloads have room for 16 */
    MAX_KEY_BYTES = 64,
};

static const char SEPARATORS[] = " \t\r\n=:,;";

struct PayloadFormat {
    char *types;
    GPtrArray *keys;
};

/* For a string, the size of its length. 0 for a letter that is no placeholder. */
static size_t size_of_type(char type) {
    switch (type) {
    case 'h':
    case 's':
        return sizeof(int16_t);
    case 'd':
    case 'x':
    case 'e':
        return sizeof(int32_t);
    case 'l':
    case 'X':
    case 'E':
        return sizeof(int64_t);
    default:
        return 0;
    }
}

/* Whether a text leads up to a value, as "n = " does. */
static bool introduces_value(const char *label) {
    g_autofree char *trimmed = g_strchomp(g_strdup(label));
    return g_str_has_suffix(trimmed, "=") || g_str_has_suffix(trimmed, ":");
}

static void add_key(GPtrArray *keys, const char *label) {
    label += strspn(label, SEPARATORS);
    size_t length = strnlen(label, MAX_KEY_BYTES);
    while (length > 0 && strchr(SEPARATORS, label[length - 1])) {
        length--;
    }
    g_autofree char *key = length > 0 ? g_strndup(label, length) : g_strdup("value");
    bool is_taken = g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL);
    g_ptr_array_add(keys, is_taken ? g_strdup_printf("%s %u", key, keys->len + 1) : g_strdup(key));
}

/* A value is named by the text before it or, as in "%d rows, %d columns", by the text after it. */
static PayloadFormat *format_new(const char *types, const GPtrArray *labels, bool starts_bare) {
    if (!*types) {
        return NULL;
    }
    bool names_follow = starts_bare;
    for (guint i = 0; i < labels->len; i++) {
        names_follow = names_follow && !introduces_value(labels->pdata[i]);
    }
    PayloadFormat *format = g_new(PayloadFormat, 1);
    *format = (PayloadFormat){g_strndup(types, MAX_VALUES), g_ptr_array_new_with_free_func(g_free)};
    guint unnamed = starts_bare && !names_follow;
    for (guint i = 0; format->types[i]; i++) {
        bool has_label = i >= unnamed && i - unnamed < labels->len;
        add_key(format->keys, has_label ? labels->pdata[i - unnamed] : "");
    }
    return format;
}

PayloadFormat *payload_format_parse(const char *text) {
    g_autoptr(GString) types = g_string_new(NULL);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    bool starts_bare = false;
    const char *label = text;
    for (const char *mark = strchr(text, '%'); mark; mark = strchr(mark + 1, '%')) {
        if (size_of_type(mark[1]) == 0) {
            continue;
        }
        if (mark == text) {
            starts_bare = true;
        } else {
            g_ptr_array_add(labels, g_strndup(label, mark - label));
        }
        g_string_append_c(types, mark[1]);
        label = mark + 2;
    }
    g_ptr_array_add(labels, g_strdup(label));
    return format_new(types->str, labels, starts_bare);
}

PayloadFormat *payload_format_from_labels(const char *types, const GPtrArray *labels) {
    bool starts_bare = labels->len < strlen(types);
    if (labels->len > 0 && labels->len == strlen(types)) {
        /* Either the first text was empty or the last was. */
        starts_bare = strspn(labels->pdata[0], SEPARATORS) > 0 &&
                      !introduces_value(labels->pdata[labels->len - 1]);
    }
    return format_new(types, labels, starts_bare);
}

void payload_format_free(PayloadFormat *format) {
    g_free(format->types);
    g_ptr_array_unref(format->keys);
    g_free(format);
}

typedef struct {
    char type;
    uint64_t bits; /* for a string, its length */
    const char *text;
} Value;

/* Takes a value off the front of a payload. A string that runs over the end is cut there. */
static bool take_value(Payload *payload, char type, Value *value) {
    size_t size = size_of_type(type);
    if (size == 0 || size > payload->size) {
        return false;
    }
    *value =
        (Value){type, big_endian_at(payload->bytes, size), (const char *)payload->bytes + size};
    if (type == 's') {
        value->bits = MIN(value->bits, payload->size - size);
        size += value->bits;
    }
    *payload = (Payload){payload->bytes + size, payload->size - size};
    return true;
}

static int64_t integer_of(Value value) {
    if (value.type == 'h') {
        return (int16_t)value.bits;
    }
    return value.type == 'd' ? (int32_t)value.bits : (int64_t)value.bits;
}

/* Widened as it is, 0.1f would read 0.100000001490116. */
static double widened_float(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.7g", value), NULL);
}

static void add_value(Attributes *attributes, const char *key, Value value) {
    g_autofree char *text = NULL;
    switch (value.type) {
    case 'e':
        attributes_add_real(attributes, key, widened_float((uint32_t)value.bits));
        break;
    case 'E':
        attributes_add_real(attributes, key, double_from_bits(value.bits));
        break;
    case 'x':
    case 'X':
        text = g_strdup_printf("0x%" PRIx64, value.bits);
        attributes_add_text(attributes, key, text);
        break;
    case 's':
        text = g_strndup(value.text, value.bits);
        attributes_add_text(attributes, key, text);
        break;
    default:
        attributes_add_integer(attributes, key, integer_of(value));
    }
}

const char *payload_attributes(const PayloadFormat *format, Payload payload,
                               Attributes *attributes) {
    Value value;
    for (size_t i = 0; take_value(&payload, format->types[i], &value); i++) {
        add_value(attributes, format->keys->pdata[i], value);
    }
    return attributes_take(attributes);
}

int64_t payload_integer(const PayloadFormat *format, Payload payload, const char *word) {
    Value value;
    for (size_t i = 0; take_value(&payload, format->types[i], &value); i++) {
        if (strchr("hdl", value.type) && strcasestr(format->keys->pdata[i], word)) {
            return integer_of(value);
        }
    }
    return 0;
}
