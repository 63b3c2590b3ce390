#include "ingest/readers/otf2/calling_contexts.h"

#include "ingest/base/vector.h"
#include "ingest/readers/otf2/attribute_lists.h"

typedef struct {
    uint32_t region;
    size_t floor; /* how many frames are instrumented calls or their callers, up to this one */
} Frame;

struct ContextStack {
    VECTOR(Frame) frames;
    VECTOR(uint32_t) path; /* the regions of the latest record, the innermost first */
    bool knows_new_calls;
};

static ContextStack *stack_of(EventReader *reader) {
    if (!reader->contexts) {
        const char *producer = reader->trace->producer;
        reader->contexts = g_new0(ContextStack, 1);
        /* lo2s can't tell, and says of every sample that all its calls are new. */
        reader->contexts->knows_new_calls = !producer || !g_str_has_prefix(producer, "lo2s");
    }
    return reader->contexts;
}

static size_t floor_of(const ContextStack *stack) {
    return stack->frames.count > 0 ? VECTOR_LAST(stack->frames)->floor : 0;
}

/* A path that is longer than the list of contexts runs in a circle. */
static bool read_path(EventReader *reader, OTF2_CallingContextRef ref) {
    const DefTable *contexts = &reader->trace->definitions->contexts;
    ContextStack *stack = stack_of(reader);
    for (stack->path.count = 0; ref != OTF2_UNDEFINED_CALLING_CONTEXT;) {
        const ContextDef *node = def_table_find(contexts, ref);
        if (!node || stack->path.count == contexts->in_order->len) {
            otf2_trace_report_undefined(reader->trace, "calling context", ref);
            return false;
        }
        *VECTOR_PUSH(stack->path) = region_cache_id(&reader->regions, node->region);
        ref = node->parent;
    }
    return true;
}

static uint32_t path_at(const ContextStack *stack, size_t depth) {
    return stack->path.items[stack->path.count - 1 - depth];
}

/* Frames are compared by region, since each line of a function has a context of its own. */
static size_t shared_frames(const ContextStack *stack) {
    size_t depth = 0;
    while (depth < MIN(stack->frames.count, stack->path.count) &&
           stack->frames.items[depth].region == path_at(stack, depth)) {
        depth++;
    }
    return depth;
}

static void leave_down_to(EventReader *reader, OTF2_TimeStamp time, size_t height) {
    ContextStack *stack = reader->contexts;
    while (stack->frames.count > height) {
        uint32_t region = stack->frames.items[--stack->frames.count].region;
        event_reader_add(reader, time, &(Event){.kind = EVENT_LEAVE, .region = region});
    }
}

/* Makes the path the stack. Its innermost `distance` - 1 calls are new even if they look the same.
 * Instrumented calls stay, whatever a faulty unwinding says. */
static void move_to_path(EventReader *reader, OTF2_TimeStamp time, uint32_t distance,
                         bool is_enter) {
    ContextStack *stack = reader->contexts;
    size_t length = stack->path.count;
    size_t new_calls = stack->knows_new_calls && distance > 0 ? MIN(distance - 1, length) : 0;
    size_t may_stay = length - is_enter;
    size_t floor = is_enter ? MIN(floor_of(stack), may_stay) : floor_of(stack);
    size_t shared = MIN(shared_frames(stack), may_stay);
    size_t kept = MIN(shared, MAX(length - new_calls, floor));
    leave_down_to(reader, time, MAX(kept, floor));
    for (size_t depth = kept; depth < length; depth++) {
        Frame frame = {path_at(stack, depth), floor_of(stack)};
        *VECTOR_PUSH(stack->frames) = frame;
        event_reader_add(reader, time, &(Event){.kind = EVENT_ENTER, .region = frame.region});
    }
    if (is_enter) {
        VECTOR_LAST(stack->frames)->floor = stack->frames.count;
    }
}

static OTF2_CallbackCode add_stack(EventReader *reader, OTF2_TimeStamp time,
                                   const OTF2_AttributeList *list, OTF2_CallingContextRef ref,
                                   uint32_t distance, bool is_enter) {
    if (read_path(reader, ref)) {
        move_to_path(reader, time, distance, is_enter && reader->contexts->path.count > 0);
        attribute_list_annotate(reader, time, list);
    }
    return event_reader_add(reader, time, &(Event){.kind = EVENT_OTHER});
}

static OTF2_CallbackCode on_sample(EVENT_PARAMETERS, OTF2_CallingContextRef ref, uint32_t distance,
                                   G_GNUC_UNUSED OTF2_InterruptGeneratorRef generator) {
    return add_stack(context, time, attributes, ref, distance, false);
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_CallingContextRef ref, uint32_t distance) {
    return add_stack(context, time, attributes, ref, distance, true);
}

/* The height of the innermost instrumented call of a region, or 0. */
static size_t find_entered(const ContextStack *stack, uint32_t region) {
    size_t height = floor_of(stack);
    while (height > 0 && stack->frames.items[height - 1].region != region) {
        height = height > 1 ? stack->frames.items[height - 2].floor : 0;
    }
    return height;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_CallingContextRef ref) {
    EventReader *reader = context;
    const ContextDef *node = def_table_find(&reader->trace->definitions->contexts, ref);
    ContextStack *stack = stack_of(reader);
    size_t height = node ? find_entered(stack, region_cache_id(&reader->regions, node->region)) : 0;
    if (height == 0) {
        event_reader_add(reader, time, &(Event){.kind = EVENT_OTHER});
        track_report(reader->track, FINDING_UNMATCHED_LEAVE, NULL);
    } else {
        leave_down_to(reader, time, height);
        attribute_list_annotate(reader, time, attributes);
        leave_down_to(reader, time, height - 1);
    }
    return OTF2_CALLBACK_SUCCESS;
}

void calling_contexts_set_callbacks(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_leave);
}

void calling_contexts_finish(EventReader *reader) {
    if (reader->contexts) {
        leave_down_to(reader, reader->last_time, floor_of(reader->contexts));
        g_free(reader->contexts->frames.items);
        g_free(reader->contexts->path.items);
        g_clear_pointer(&reader->contexts, g_free);
    }
}
