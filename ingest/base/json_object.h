/* Joins JSON objects, given as valid text with no space between tokens, and loses no value. */
#pragma once

#include <glib.h>

/* Adds the members of `object` to `joined`. Either may be empty text, but not "{}". */
void json_object_append(GString *joined, const char *object);

/* Renames the later uses of a key "n" to "n 2", "n 3" and so on. */
void json_object_number_repeats(GString *object);
