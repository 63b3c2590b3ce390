/* Walks through a location's enters and leaves once the recording is settled, and knows the step
 * that comes next. Each walk holds one piece of the spool, so locations can be walked side by side.
 */
#pragma once

#include "ingest/record/open_calls.h"

typedef struct {
    const RecordedLocation *location;
    SpoolReader reader;
    Step next; /* while `has_next` */
    bool has_next;
    OpenCalls open;
} CallStack;

static inline CallStack call_stack_open(const Recording *recording, uint32_t location) {
    CallStack stack = {&recording->locations[location], steps_open(recording, location),
                       .open = open_calls_new(&recording->locations[location])};
    stack.has_next = step_read(&stack.reader, &stack.next);
    return stack;
}

static inline void call_stack_clear(CallStack *stack) {
    spool_reader_clear(&stack->reader);
    open_calls_clear(&stack->open);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallStack, call_stack_clear)

static inline OpenCall *call_stack_top(const CallStack *stack) {
    return open_calls_top(&stack->open);
}

/* Takes `stack->next`, and returns its call, which lasts until the next step. */
static inline const OpenCall *call_stack_step(CallStack *stack) {
    const OpenCall *call = open_calls_take(&stack->open, stack->next);
    stack->has_next = step_read(&stack->reader, &stack->next);
    return call;
}
