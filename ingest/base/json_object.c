#include "ingest/base/json_object.h"

void json_object_append(GString *joined, const char *object) {
    if (joined->len > 0 && *object) {
        joined->str[joined->len - 1] = ',';
        object++;
    }
    g_string_append(joined, object);
}

static const char *closing_quote(const char *opening) {
    const char *at = opening + 1;
    while (*at != '"') {
        at += *at == '\\' ? 2 : 1;
    }
    return at;
}

/* Past the comma or brace that ends the member. */
static const char *end_of_member(const char *at) {
    for (int depth = 0; depth > 0 || (*at != ',' && *at != '}'); at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at = *at == '"' ? closing_quote(at) : at;
    }
    return at + 1;
}

/* `uses` has the last number that each key got, and owns the result. */
static const char *unused_key(GHashTable *uses, const char *key) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, key));
    char *unused = g_strdup(key);
    while (g_hash_table_contains(uses, unused)) {
        g_free(unused);
        unused = g_strdup_printf("%s %u", key, ++number);
    }
    if (number > 0) {
        g_hash_table_insert(uses, g_strdup(key), GUINT_TO_POINTER(number));
    }
    g_hash_table_insert(uses, unused, GUINT_TO_POINTER(1));
    return unused;
}

void json_object_number_repeats(GString *object) {
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *members = g_strdup(object->str + 1);
    g_string_truncate(object, 1);
    for (const char *member = members; *member == '"';) {
        const char *key_end = closing_quote(member);
        g_autofree char *key = g_strndup(member, key_end - member);
        member = end_of_member(key_end + 1);
        g_string_append(object, unused_key(uses, key));
        g_string_append_len(object, key_end, member - key_end);
    }
}
