/* The colours of MPE's states. */
#pragma once

#include <stdint.h>

#define NO_COLOUR UINT32_MAX

/* 0xrrggbb for an X11 name such as "light blue" or "red3:vlines", or else NO_COLOUR. */
uint32_t mpe_colour_named(const char *name);

/* As "#rrggbb", or NULL for NO_COLOUR. */
char *mpe_colour_text(uint32_t colour);
