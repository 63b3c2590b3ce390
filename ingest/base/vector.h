/* A growing array for loops that run once an event, where GArray's calls cost too much. Start as
 * {0}, and g_free its items. */
#pragma once

#include <glib.h>

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): it is a type */                        \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

static inline void *vector_with_room(void *items, size_t count, size_t *capacity, size_t size) {
    enum {
        FIRST_CAPACITY = 16
    };
    if (G_LIKELY(count < *capacity)) {
        return items;
    }
    *capacity = MAX((size_t)FIRST_CAPACITY, 2 * count);
    return g_realloc_n(items, *capacity, size);
}

/* Adds an item that is not yet set, and returns its address. */
#define VECTOR_PUSH(vector)                                                                        \
    ((vector).items = vector_with_room((vector).items, (vector).count, &(vector).capacity,         \
                                       sizeof *(vector).items),                                    \
     &(vector).items[(vector).count++])

#define VECTOR_LAST(vector) (&(vector).items[(vector).count - 1])
