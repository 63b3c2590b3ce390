/* The OTF2 reader, as the table of formats sees it. */
#pragma once

#include "ingest/readers/input_file.h"
#include "ingest/readers/readers.h"

/* Whether a file is an anchor. */
bool otf2_format_probe(const FileHead *head);

/* Whether a file holds definitions or events. */
bool otf2_format_probe_part(const FileHead *head);

bool otf2_format_read(const GPtrArray *files, const ReadOptions *options, Import *import,
                      GError **error);

void otf2_format_add_companions(const InputFile *anchor, GPtrArray *paths);
