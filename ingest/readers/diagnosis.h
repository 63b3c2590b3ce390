/* Explains why an input holds no trace. */
#pragma once

#include "ingest/readers/search.h"

/* Sets a refusal that names the likeliest cause and its cure, and returns false. */
bool refuse_without_trace(const Search *search, GError **error);
