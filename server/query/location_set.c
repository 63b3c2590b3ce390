/* Sets of locations. Running counts answer "is any of these in it?" at once. */
#include "server/query/location_set.h"

#include <inttypes.h>
#include <string.h>

enum {
    BASE = 10,
    BITS_A_LETTER = 6,
};

static const char BITMAP_PREFIX[] = "bits.";
static const char BITMAP_LETTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* Until finish(), members_below[id + 1] only marks a member. */
static void begin(LocationSet *set, uint32_t location_count) {
    *set = (LocationSet){
        .ids = g_new(uint32_t, location_count),
        .location_count = location_count,
        .members_below = g_new0(uint32_t, (gsize)location_count + 1),
    };
}

static void add_range(LocationSet *set, uint32_t first, uint32_t end) {
    for (uint32_t id = first; id < end; id++) {
        if (!set->members_below[id + 1]) {
            set->members_below[id + 1] = 1;
            set->ids[set->count++] = id;
        }
    }
}

static void finish(LocationSet *set) {
    for (uint32_t id = 0; id < set->location_count; id++) {
        set->members_below[id + 1] += set->members_below[id];
    }
}

void location_set_init_range(LocationSet *set, uint32_t location_count, uint32_t first,
                             uint32_t end) {
    begin(set, location_count);
    add_range(set, first, MIN(end, location_count));
    finish(set);
}

static bool parse_id(char *text, guint64 *id) {
    return g_ascii_string_to_unsigned(g_strstrip(text), BASE, 0, INT64_MAX, id, NULL);
}

/* A range may end beyond the last location, so that one request suits traces of any size. */
static bool parse_range(LocationSet *set, char *text) {
    char *dash = strchr(text, '-');
    if (dash) {
        *dash = '\0';
    }
    guint64 first = 0;
    guint64 last = 0;
    if (!parse_id(text, &first) || !parse_id(dash ? dash + 1 : text, &last) || last < first ||
        first >= set->location_count) {
        return false;
    }
    add_range(set, (uint32_t)first, (uint32_t)MIN(last + 1, set->location_count));
    return true;
}

static bool parse_ranges(LocationSet *set, const char *text) {
    g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
    for (char **range = ranges; *range; range++) {
        if (!parse_range(set, *range)) {
            return false;
        }
    }
    return true;
}

static bool parse_bitmap(LocationSet *set, const char *letters) {
    for (size_t i = 0; letters[i]; i++) {
        const char *letter = strchr(BITMAP_LETTERS, letters[i]);
        if (!letter) {
            return false;
        }
        for (unsigned bit = 0; bit < BITS_A_LETTER; bit++) {
            size_t id = i * BITS_A_LETTER + bit;
            if (((size_t)(letter - BITMAP_LETTERS) >> bit & 1) == 0) {
                continue;
            }
            if (id >= set->location_count) {
                return false;
            }
            add_range(set, (uint32_t)id, (uint32_t)id + 1);
        }
    }
    return set->count > 0;
}

bool location_set_parse(LocationSet *set, uint32_t location_count, const char *text) {
    begin(set, location_count);
    bool is_sound = g_str_has_prefix(text, BITMAP_PREFIX)
                        ? parse_bitmap(set, text + strlen(BITMAP_PREFIX))
                        : parse_ranges(set, text);
    if (!is_sound) {
        location_set_clear(set);
        begin(set, location_count);
    }
    finish(set);
    return is_sound;
}

void location_set_clear(LocationSet *set) {
    g_free(set->ids);
    g_free(set->members_below);
}

uint32_t location_set_count_between(const LocationSet *set, int64_t lowest, int64_t highest) {
    lowest = MAX(lowest, 0);
    highest = MIN(highest, (int64_t)set->location_count - 1);
    return lowest > highest ? 0 : set->members_below[highest + 1] - set->members_below[lowest];
}

bool location_set_has(const LocationSet *set, int64_t id) {
    return location_set_count_between(set, id, id) > 0;
}

char *location_list_format(const GArray *ids) {
    GString *text = g_string_new(NULL);
    const int64_t *id = (const void *)ids->data;
    for (guint first = 0; first < ids->len;) {
        guint last = first;
        while (last + 1 < ids->len && id[last + 1] == id[last] + 1) {
            last++;
        }
        g_string_append_printf(text, "%s%" PRId64, first > 0 ? "," : "", id[first]);
        if (last > first) {
            g_string_append_printf(text, "-%" PRId64, id[last]);
        }
        first = last + 1;
    }
    return g_string_free(text, FALSE);
}
