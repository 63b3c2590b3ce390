/* Looks into packed files without unpacking them. */
#pragma once

#include "ingest/readers/input_file.h"

bool file_is_packed(const InputFile *file);

/* False for a plain file, and for a packed one that a short look shows to hold no trace, such as
 * Score-P's profile or a compressed log. */
bool file_may_pack_trace(const InputFile *file);
