#include "ingest/depend/threads/sync_objects.h"

static const char *const LOCK_MEMBERS[] = {"\"mutex\":", "\"rwlock\":", "\"lock\":", NULL};
static const char *const OTHER_MEMBERS[] = {"\"cond\":", "\"sem\":", "\"barrier\":", NULL};

void sync_objects_clear(SyncObjects *objects) {
    g_clear_pointer(&objects->cursor, record_cursor_free);
    g_clear_pointer(&objects->sorted, sorted_records_free);
}

static int64_t object_named(const char *name) {
    return (int64_t)(key_add_text(key_seed(0), name) >> 1);
}

static void find_member(const char *json, const char *const *members, int64_t *object) {
    for (; *members && *object == OBJECT_UNNAMED; members++) {
        const char *member = strstr(json, *members);
        if (member) {
            const char *value = member + strlen(*members);
            g_autofree char *name = g_strndup(value, strcspn(value, ",}"));
            *object = object_named(name);
        }
    }
}

CallObjects sync_objects_of(SyncObjects *objects, uint32_t location, int64_t state) {
    if (!objects->sorted) {
        objects->sorted = shuffle_sort(objects->recording->attributes, objects->partition);
        objects->cursor = record_cursor_new(objects->sorted);
        objects->next = record_cursor_next(objects->cursor);
    }
    CallObjects found = {OBJECT_UNNAMED, OBJECT_UNNAMED};
    for (; objects->next; objects->next = record_cursor_next(objects->cursor)) {
        const StateAttributes *part = objects->next;
        if (part->location > location || (part->location == location && part->state > state)) {
            break;
        }
        if (part->location == location && part->state == state) {
            find_member((const char *)(part + 1), LOCK_MEMBERS, &found.lock);
            find_member((const char *)(part + 1), OTHER_MEMBERS, &found.other);
        }
    }
    return found;
}

/* Of two that are acquired at once, the outer one is first. */
static int compare_holds(const void *left, const void *right) {
    const Hold *a = left;
    const Hold *b = right;
    const int64_t first[] = {a->acquired, b->released, a->object};
    const int64_t second[] = {b->acquired, a->released, b->object};
    return records_compare(first, second, 0, G_N_ELEMENTS(first));
}

Holds holds_read(const Recording *recording, uint32_t location) {
    Holds holds = {0};
    g_auto(SpoolReader)
        reader = {.spool = recording->spool, .run = recording->locations[location].activities};
    for (Event event; details_read_activity(&reader, &event);) {
        const ActivityEvent *activity = &event.activity;
        if (activity->kind == ACTIVITY_LOCK && activity->object) {
            *VECTOR_PUSH(holds) = (Hold){activity->start, activity->start, event.time,
                                         object_named(activity->object), 0};
        }
    }
    if (holds.count > 0) {
        qsort(holds.items, holds.count, sizeof(Hold), compare_holds);
    }
    return holds;
}

Hold *holds_take(Holds *holds, int64_t from, int64_t to) {
    size_t first = 0;
    for (size_t high = holds->count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (holds->items[middle].acquired < from) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    size_t index = first;
    while (index < holds->count && holds->items[index].skip > 0) {
        index += holds->items[index].skip;
    }
    if (index > first) {
        holds->items[first].skip = index - first;
    }
    if (index == holds->count || holds->items[index].acquired > to) {
        return NULL;
    }
    holds->items[index].skip = 1;
    return &holds->items[index];
}
