/* A choice of locations, and its text: a list such as "0-63,100" or, as a scattered choice would
 * make that too long for an address, a bitmap: "bits." and a letter of base64url for every six
 * locations, of which the first is the lowest bit. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t *ids; /* in the order in which they were first named */
    uint32_t count;
    uint32_t location_count; /* of the trace */
    uint32_t *members_below; /* for each id up to location_count */
} LocationSet;

/* Each of these fills a set. Parsing fails on bad syntax or an id that the trace doesn't have,
 * and then leaves an empty set. */
void location_set_init_range(LocationSet *set, uint32_t location_count, uint32_t first,
                             uint32_t end);
bool location_set_parse(LocationSet *set, uint32_t location_count, const char *text);

void location_set_clear(LocationSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LocationSet, location_set_clear)

/* How many members lie from `lowest` to `highest`, which may be any numbers. */
uint32_t location_set_count_between(const LocationSet *set, int64_t lowest, int64_t highest);
bool location_set_has(const LocationSet *set, int64_t id);

/* The text of ascending int64_t ids. */
char *location_list_format(const GArray *ids);
