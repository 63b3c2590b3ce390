/* Appends valid UTF-8 to a reply so that whatever reads it takes it as text. */
#pragma once

#include <glib.h>

void quote_for_json(GString *body, const char *text);
void quote_for_csv(GString *body, const char *text);
