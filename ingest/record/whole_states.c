#include "ingest/record/whole_states.h"

void whole_states_clear(WholeStates *states) {
    g_free(states->by_end.items);
    g_free(states->enclosing.items);
}

static bool ends_first(const WholeState *a, const WholeState *b) {
    return a->end < b->end || (a->end == b->end && a->state > b->state);
}

void whole_states_add(WholeStates *states, WholeState state) {
    while (states->enclosing.count > 0 && VECTOR_LAST(states->enclosing)->end < state.end) {
        states->enclosing.count--;
    }
    *VECTOR_PUSH(states->enclosing) = state;

    size_t place = states->by_end.count;
    *VECTOR_PUSH(states->by_end) = state;
    WholeState *heap = states->by_end.items;
    for (; place > 0 && ends_first(&state, &heap[(place - 1) / 2]); place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = state;
}

static void remove_first(WholeStates *states) {
    WholeState *heap = states->by_end.items;
    size_t count = --states->by_end.count;
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && ends_first(&heap[child + 1], &heap[child]);
        if (!ends_first(&heap[child], &heap[count])) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = heap[count];
}

bool whole_states_take_ended(WholeStates *states, int64_t time, int64_t newer_than,
                             WholeState *ended) {
    WholeState limit = {.state = newer_than, .end = time};
    if (states->by_end.count == 0 || !ends_first(&states->by_end.items[0], &limit)) {
        return false;
    }
    *ended = states->by_end.items[0];
    remove_first(states);
    if (VECTOR_LAST(states->enclosing)->state == ended->state) {
        states->enclosing.count--;
    }
    return true;
}

const WholeState *whole_states_enclosing(const WholeStates *states, int64_t end) {
    size_t count = states->enclosing.count;
    while (count > 0 && states->enclosing.items[count - 1].end < end) {
        count--;
    }
    return count > 0 ? &states->enclosing.items[count - 1] : NULL;
}
