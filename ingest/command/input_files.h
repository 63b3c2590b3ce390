/* What the command does with the list of the files that make up its input. */
#pragma once

#include "ingest/command/options.h"

/* Answers --list-files. */
bool print_input_files(const Options *options, GError **error);

/* Fails with a G_OPTION_ERROR if writing the output would replace one of them. */
bool protect_input_files(const Options *options, GError **error);
