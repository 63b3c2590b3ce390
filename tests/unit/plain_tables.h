/* Brute force over a trace file's public tables. It shares no code with the queries. */
#pragma once

#include "tests/unit/random_trace.h"

#include <jansson.h>

/* The rows of a statement, given as a printf format, as objects keyed by the columns' names. */
json_t *plain_select(sqlite3 *db, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Asserts that `rows` are as many as `expected`, and have all of their fields. */
void assert_rows(const json_t *rows, const json_t *expected);

/* SQL for "the state overlaps a window", for a format whose arguments are to, from and from. */
#define OVERLAPS                                                                                   \
    "start_ns < %" G_GINT64_FORMAT " AND (start_ns + duration_ns > %" G_GINT64_FORMAT              \
    " OR start_ns >= %" G_GINT64_FORMAT ")"

/* Time that belongs to a region. */
typedef struct {
    int64_t from;
    int64_t to;
    int64_t region;
} Slice;

enum {
    ALL_DEPTHS = -1
};

/* A Slice for each of a location's states at a depth, in the order of their ids. */
GArray *plain_states(sqlite3 *db, int64_t location, int64_t depth);

/* The same for the states that meet an SQL condition, with the column `key` for the region. */
GArray *plain_keyed_states(sqlite3 *db, const char *key, const char *condition);

/* Slices in order of time, which give each instant to the open state that was entered last. */
GArray *plain_exclusive_slices(const GArray *states);

static inline int64_t slice_time_in(const Slice *slice, Span span) {
    return MAX(MIN(slice->to, span.to) - MAX(slice->from, span.from), 0);
}
