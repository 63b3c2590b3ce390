/* Categories and colours for regions whose trace gives them none. */
#pragma once

#include "ingest/model/definitions.h"

const char *category_of(const char *region_name);

/* Colours the ordered regions that have no colour. `exclusive_ns` is by id in the file. */
void colour_regions(Definitions *definitions, const int64_t *exclusive_ns);
