#include "server/library/tokens.h"

#define TOKENS_NAME "tokens"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void token_free(Token *token) {
    g_free(token->owner);
    g_free(token->secret);
    g_free(token);
}

/* A missing file reads as an empty one. */
static char *read_file(const Library *library, GError **error) {
    g_autofree char *path = g_build_filename(library->folder, TOKENS_NAME, NULL);
    g_autoptr(GError) failure = NULL;
    char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, &failure)) {
        return text;
    }
    if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
        return g_strdup("");
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

static Token *parse_line(char *line) {
    char *text = g_strstrip(g_strdelimit(line, "\t", ' '));
    char *gap = strrchr(text, ' ');
    if (text[0] == '#' || !gap) {
        return NULL;
    }
    Token *token = g_new(Token, 1);
    token->owner = g_strchomp(g_utf8_make_valid(text, gap - text));
    token->secret = g_strdup(gap + 1);
    return token;
}

static GPtrArray *parse(const char *text) {
    if (g_str_has_prefix(text, BYTE_ORDER_MARK)) {
        text += strlen(BYTE_ORDER_MARK);
    }
    GPtrArray *tokens = g_ptr_array_new_with_free_func((GDestroyNotify)token_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        Token *token = parse_line(*line);
        if (token) {
            g_ptr_array_add(tokens, token);
        }
    }
    return tokens;
}

Token *tokens_ensure_first(const Library *library, GError **error) {
    g_auto(Lock) lock = library_lock(library, NULL, error);
    g_autofree char *text = lock >= 0 ? read_file(library, error) : NULL;
    if (!text) {
        return NULL;
    }
    g_autoptr(GPtrArray) tokens = parse(text);
    if (tokens->len > 0) {
        return g_ptr_array_steal_index(tokens, 0);
    }
    g_autoptr(Token) token = g_new(Token, 1);
    token->owner = g_utf8_make_valid(g_get_user_name(), -1);
    token->secret = files_new_secret();
    const char *line_end = *text && !g_str_has_suffix(text, "\n") ? "\n" : "";
    g_autofree char *extended =
        g_strconcat(text, line_end, token->owner, " ", token->secret, "\n", NULL);
    return files_replace(library->folder, TOKENS_NAME, extended, error) ? g_steal_pointer(&token)
                                                                        : NULL;
}

/* The time taken tells nothing about where the two differ. */
static bool equal_in_constant_time(const char *known, const char *offered) {
    size_t length = strlen(known);
    if (strlen(offered) != length) {
        return false;
    }
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < length; i++) {
        difference |= (unsigned char)(known[i] ^ offered[i]);
    }
    return difference == 0;
}

bool tokens_find_owner(const Library *library, const char *secret, char **owner, GError **error) {
    *owner = NULL;
    g_autofree char *text = read_file(library, error);
    if (!text) {
        return false;
    }
    g_autoptr(GPtrArray) tokens = parse(text);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = tokens->pdata[i];
        if (equal_in_constant_time(token->secret, secret) && !*owner) {
            *owner = g_strdup(token->owner);
        }
    }
    return true;
}
