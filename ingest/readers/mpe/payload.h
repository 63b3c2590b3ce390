/* The values that MPE_Log_pack stores with an event, and the format that names them. */
#pragma once

#include "ingest/readers/attributes.h"

typedef struct PayloadFormat PayloadFormat;

/* From a text such as "step=%d dt=%E". Both return NULL for a format with no values. */
PayloadFormat *payload_format_parse(const char *text);

/* From the letters of the placeholders and the texts around them, as SLOG-2 stores these: without
 * the first text if that is empty. */
PayloadFormat *payload_format_from_labels(const char *types, const GPtrArray *labels);

void payload_format_free(PayloadFormat *format);

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Payload;

/* The JSON object of all values that the payload holds whole, or NULL; see attributes_take. */
const char *payload_attributes(const PayloadFormat *format, Payload payload,
                               Attributes *attributes);

/* The first integer whose name contains `word`, or else 0. */
int64_t payload_integer(const PayloadFormat *format, Payload payload, const char *word);
