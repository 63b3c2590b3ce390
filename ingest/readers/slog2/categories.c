#include "ingest/readers/slog2/categories.h"

#include "ingest/base/keys.h"
#include "ingest/readers/mpe/colours.h"
#include "ingest/readers/mpe/mpe.h"
#include "ingest/readers/mpe/names.h"

enum {
    STYLE_BYTES = 2,   /* whether the colour may be edited, and the width of lines */
    TOTALS_BYTES = 16, /* two approximate ratios, and a count */
    RGB_MASK = 0xffffff,
    MESSAGE_INDEX = 0,
};

static void category_free(void *pointer) {
    Category *category = pointer;
    g_free(category->name);
    g_clear_pointer(&category->format, payload_format_free);
    g_free(category);
}

Categories categories_new(Import *import, bool is_from_clog2) {
    return (Categories){import, is_from_clog2, key_table_new(category_free)};
}

void categories_clear(Categories *categories) {
    g_clear_pointer(&categories->by_index, g_hash_table_unref);
}

bool categories_are_too_many(const Categories *categories) {
    return g_hash_table_size(categories->by_index) > MPE_MAX_EVENT_KINDS;
}

static void read_category(Categories *categories, ByteWindow *window, bool has_totals) {
    int32_t index = take_integer(window);
    Category *category = g_new0(Category, 1);
    category->name = take_text(window);
    category->shape = (Shape)take_integer(window);
    category->colour = (uint32_t)take_integer(window) & RGB_MASK; /* without its alpha */
    byte_window_take(window, STYLE_BYTES);
    g_autoptr(GPtrArray) labels = take_texts(window, take_short(window));
    g_autofree char *types = take_text(window);
    category->format = payload_format_from_labels(types, labels);
    skip_method_ids(window);
    byte_window_take(window, has_totals ? TOTALS_BYTES : 0);
    if (window->has_failed) {
        category_free(category);
    } else {
        g_hash_table_insert(categories->by_index, GINT_TO_POINTER(index), category);
    }
}

void categories_read(Categories *categories, ByteWindow *window, bool have_totals) {
    uint32_t left = (uint32_t)take_integer(window);
    for (; left > 0 && !window->has_failed && !categories_are_too_many(categories); left--) {
        read_category(categories, window, have_totals);
    }
}

/* The converter from CLOG2 numbers MPE's built-in states from 1. */
static const char *likely_name(const Categories *categories, const Category *category,
                               int32_t index) {
    bool may_be_built_in = categories->is_from_clog2 && category->shape == SHAPE_STATE;
    return may_be_built_in ? mpe_state_name((int64_t)index - 1) : NULL;
}

static void report_unnamed(const Categories *categories, const Category *category, int32_t index) {
    const char *likely = likely_name(categories, category, index);
    g_autofree char *detail = likely ? g_strdup_printf("%s (probably %s)", category->name, likely)
                                     : g_strdup(category->name);
    import_report(categories->import, FINDING_UNNAMED_CATEGORY, detail, 1);
}

static uint32_t region_of(const Categories *categories, const Category *category) {
    g_autofree char *colour = mpe_colour_text(category->colour);
    bool is_old_mpi = !categories->is_from_clog2 && mpe_is_old_mpi_name(category->name);
    RegionInfo region = {category->name, is_old_mpi ? CATEGORY_MPI : mpe_category(category->name),
                         .colour = colour};
    return import_region(categories->import, &region);
}

static Category *add_placeholder(Categories *categories, int32_t index, Shape shape) {
    Category *category = g_new(Category, 1);
    *category =
        (Category){g_strdup_printf("Unknown category %d", index), shape, .colour = NO_COLOUR};
    if (shape == SHAPE_ARROW && index == MESSAGE_INDEX) {
        category->format = payload_format_parse("tag=%d size=%d");
    }
    g_autofree char *detail = g_strdup_printf("category %d", index);
    import_report(categories->import, FINDING_UNDEFINED_REFERENCE, detail, 1);
    g_hash_table_insert(categories->by_index, GINT_TO_POINTER(index), category);
    return category;
}

const Category *categories_use(Categories *categories, int32_t index, Shape likely_shape) {
    Category *category = g_hash_table_lookup(categories->by_index, GINT_TO_POINTER(index));
    if (!category) {
        category = add_placeholder(categories, index, likely_shape);
    }
    if (!category->is_used) {
        category->is_used = true;
        category->region = category->shape == SHAPE_STATE ? region_of(categories, category) : NO_ID;
        if (g_str_has_prefix(category->name, MPE_UNNAMED)) {
            report_unnamed(categories, category, index);
        }
    }
    return category;
}
