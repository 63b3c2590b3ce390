/* Reads a time such as "1500", "-20ms", "1.5s" or "2e-6s" exactly, never through a double. */
#pragma once

#include <stdint.h>

/* Returns NULL, or what is wrong with the text. A time with a unit is rounded to the nearest
 * nanosecond. A plain number must be whole, since "1.5" was probably meant as seconds. */
const char *time_text_parse(const char *text, int64_t *ns);
