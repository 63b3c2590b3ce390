/* The file `tokens`: one `name token` a line; blank lines and those starting with # are skipped.
 * It is read at every use, so an edit holds at once, on every server. */
#pragma once

#include "server/library/library.h"

typedef struct {
    char *owner;
    char *secret;
} Token;

void token_free(Token *token);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Token, token_free)

/* The file's first token. If it has none, one is added for the user who runs the server. */
Token *tokens_ensure_first(const Library *library, GError **error);

/* Sets `owner` to the name that goes with the secret, or to NULL. */
bool tokens_find_owner(const Library *library, const char *secret, char **owner, GError **error);
