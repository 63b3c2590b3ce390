#include "ingest/record/call_stack.h"

CallStack call_stack_open(const Recording *recording, uint32_t location) {
    CallStack stack = {.location = &recording->locations[location]};
    stack.reader = (SpoolReader){.spool = recording->step_spool, .run = stack.location->steps};
    stack.has_next = step_read(&stack.reader, &stack.next);
    return stack;
}

void call_stack_clear(CallStack *stack) {
    spool_reader_clear(&stack->reader);
    g_free(stack->open.items);
}

static int compare_states(const void *state, const void *call) {
    return order_of(*(const int64_t *)state, ((const OpenCall *)call)->state);
}

/* Ends a call, and with it the unfinished ones that it called. */
static void end_from(CallStack *stack, OpenCall *call) {
    int64_t caller = call->state;
    call->has_ended = true;
    stack->ended_count++;
    for (OpenCall *above = call + 1; above < stack->open.items + stack->open.count; above++) {
        if (above->has_ended) {
            continue;
        }
        if (above->parent != caller ||
            !bitset_has(&stack->location->unfinished, (uint64_t)above->state)) {
            return;
        }
        caller = above->state;
        above->has_ended = true;
        stack->ended_count++;
    }
}

static void drop_ended(CallStack *stack) {
    while (stack->open.count > 0 && VECTOR_LAST(stack->open)->has_ended) {
        stack->open.count--;
        stack->ended_count--;
    }
    if (stack->ended_count <= stack->open.count / 2) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < stack->open.count; i++) {
        if (!stack->open.items[i].has_ended) {
            stack->open.items[kept++] = stack->open.items[i];
        }
    }
    stack->open.count = kept;
    stack->ended_count = 0;
}

const OpenCall *call_stack_leave_slowly(CallStack *stack, int64_t state) {
    OpenCall *found =
        bsearch(&state, stack->open.items, stack->open.count, sizeof *found, compare_states);
    stack->left = *found;
    end_from(stack, found);
    drop_ended(stack);
    stack->top = stack->open.count > 0 ? VECTOR_LAST(stack->open) : NULL;
    return &stack->left;
}
