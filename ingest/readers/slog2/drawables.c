#include "ingest/readers/slog2/drawables.h"

#include "ingest/readers/mpe/mpe.h"

enum {
    TAG_PRIMITIVE,
    TAG_COMPOSITE,
};

typedef struct {
    int64_t time;
    int32_t line;
} Vertex;

typedef struct {
    int32_t category;
    Payload values;
    uint16_t vertex_count;
    Vertex first;
    Vertex last;
    bool has_valid_times;
} Primitive;

void drawables_clear(Drawables *drawables) {
    lines_free(drawables->lines);
    categories_clear(&drawables->categories);
    attributes_free(drawables->attributes);
    g_byte_array_unref(drawables->values);
}

bool drawables_exceed_limits(const Drawables *drawables) {
    return lines_are_too_many(drawables->lines) || categories_are_too_many(&drawables->categories);
}

static Primitive take_primitive(ByteWindow *window, GByteArray *values) {
    Primitive primitive = {.category = take_integer(window), .has_valid_times = true};
    uint16_t size = take_short(window);
    const uint8_t *bytes = byte_window_take(window, size);
    g_byte_array_append(g_byte_array_set_size(values, 0), bytes, bytes ? size : 0);
    primitive.values = (Payload){values->data, values->len};
    primitive.vertex_count = take_short(window);
    for (uint16_t i = 0; i < primitive.vertex_count && !window->has_failed; i++) {
        primitive.has_valid_times &= mpe_ticks(take_double(window), &primitive.last.time);
        primitive.last.line = take_integer(window);
        if (i == 0) {
            primitive.first = primitive.last;
        }
    }
    return primitive;
}

static void add_on_line(Drawables *drawables, int32_t line, const Event *event) {
    import_event(drawables->import, lines_location(drawables->lines, line), event);
}

/* The converter has matched the ends, so a link of their own keeps them together. */
static void add_arrow(Drawables *drawables, const Primitive *arrow, const PayloadFormat *format) {
    MessageEvent message = {
        .peer = NO_ID,
        .communicator = lines_communicator(drawables->lines, arrow->first.line, arrow->last.line),
        .link = (uint64_t)drawables->count + 1,
    };
    if (format) {
        int64_t bytes = payload_integer(format, arrow->values, "size");
        message.bytes = MAX(bytes, 0);
        message.tag = (int32_t)payload_integer(format, arrow->values, "tag");
    }
    add_on_line(drawables, arrow->first.line,
                &(Event){EVENT_SEND, arrow->first.time, .message = message});
    add_on_line(drawables, arrow->last.line,
                &(Event){EVENT_RECEIVE, arrow->last.time, .message = message});
}

static void add_state_or_event(Drawables *drawables, const Primitive *primitive,
                               const Category *category) {
    int64_t start = primitive->first.time;
    Event event = mpe_instant(start, category->name);
    if (category->shape == SHAPE_STATE) {
        int64_t duration = primitive->last.time - start;
        drawables->malformed += duration < 0;
        event = (Event){EVENT_STATE, start, .state = {category->region, MAX(duration, 0)}};
    }
    if (category->format) {
        event.attributes =
            payload_attributes(category->format, primitive->values, drawables->attributes);
    }
    add_on_line(drawables, primitive->first.line, &event);
}

/* For when the categories are lost. */
static Shape likely_shape(const Primitive *primitive, bool is_among_states) {
    if (primitive->vertex_count == 1) {
        return SHAPE_EVENT;
    }
    return is_among_states && primitive->first.line == primitive->last.line ? SHAPE_STATE
                                                                            : SHAPE_ARROW;
}

static bool add_primitive(Drawables *drawables, const Primitive *primitive, bool is_among_states) {
    if (primitive->vertex_count == 0 || !primitive->has_valid_times) {
        return false;
    }
    const Category *category = categories_use(&drawables->categories, primitive->category,
                                              likely_shape(primitive, is_among_states));
    if (category->shape == SHAPE_ARROW) {
        add_arrow(drawables, primitive, category->format);
    } else if (category->shape == SHAPE_STATE || category->shape == SHAPE_EVENT) {
        add_state_or_event(drawables, primitive, category);
    } else {
        return false;
    }
    return true;
}

/* An item is one primitive, or a composite of several. Returns how many follow. */
static uint16_t open_item(ByteWindow *window) {
    uint8_t tag = take_byte(window);
    if (tag == TAG_COMPOSITE) {
        take_integer(window); /* its category, and then its values */
        byte_window_take(window, take_short(window));
        return take_short(window);
    }
    window->has_failed |= tag != TAG_PRIMITIVE;
    return 1;
}

static bool read_item(Drawables *drawables, ByteWindow *window, bool is_among_states) {
    for (uint16_t left = open_item(window); left > 0; left--) {
        Primitive primitive = take_primitive(window, drawables->values);
        if (window->has_failed || drawables_exceed_limits(drawables)) {
            return false;
        }
        if (add_primitive(drawables, &primitive, is_among_states)) {
            drawables->count++;
        } else {
            drawables->malformed++;
        }
    }
    return !window->has_failed;
}

static bool read_list(Drawables *drawables, ByteWindow *window, bool is_of_states) {
    for (uint32_t left = take_integer(window); left > 0; left--) {
        if (!read_item(drawables, window, is_of_states)) {
            return false;
        }
    }
    return !window->has_failed;
}

bool drawables_read_node(Drawables *drawables, ByteWindow *window) {
    return read_list(drawables, window, false) && read_list(drawables, window, true);
}
