/* The categories of an SLOG-2 file: the names, shapes and colours of its drawables. */
#pragma once

#include "ingest/readers/mpe/payload.h"
#include "ingest/readers/slog2/fields.h"

typedef enum {
    SHAPE_EVENT,
    SHAPE_STATE,
    SHAPE_ARROW,
} Shape;

typedef struct {
    char *name;
    Shape shape;
    uint32_t colour;       /* or NO_COLOUR */
    uint32_t region;       /* of a state */
    PayloadFormat *format; /* or NULL */
    bool is_used;
} Category;

typedef struct {
    Import *import;
    bool is_from_clog2;
    GHashTable *by_index;
} Categories;

Categories categories_new(Import *import, bool is_from_clog2);
void categories_clear(Categories *categories);

/* Reads the table at the window. Keeps the whole rows of one that is cut short. */
void categories_read(Categories *categories, ByteWindow *window, bool have_totals);

/* An index that the table lacks gets a placeholder of the given shape, and a finding. */
const Category *categories_use(Categories *categories, int32_t index, Shape likely_shape);

bool categories_are_too_many(const Categories *categories);
