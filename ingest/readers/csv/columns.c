#include "ingest/readers/csv/columns.h"

#include <string.h>

enum {
    MAX_HEADING = 32
};

/* Of two columns for one role, the one that is listed first has it, and the other is an attribute.
 * A thread alone is a location. */
static const struct {
    const char *heading;
    ColumnRole role;
    const char *word;
} HEADINGS[] = {
    {"location", COLUMN_LOCATION, "Location"},
    {"rank", COLUMN_LOCATION, "Rank"},
    {"process", COLUMN_LOCATION, "Process"},
    {"thread", COLUMN_THREAD, NULL},
    {"eventtype", COLUMN_EVENT, NULL},
    {"event", COLUMN_EVENT, NULL},
    {"name", COLUMN_NAME, NULL},
    {"value", COLUMN_VALUE, NULL},
    {"peer", COLUMN_PEER, NULL},
    {"tag", COLUMN_TAG, NULL},
};

static const struct {
    const char *spellings[5];
    int unit;
} UNITS[] = {
    {{"s", "sec", "seconds"}, 9},
    {{"ms", "msec", "milliseconds"}, 6},
    {{"us", "usec", "microseconds"}, 3},
    {{"ns", "nsec", "nanoseconds"}, 0},
    {{"ticks"}, UNIT_TICKS},
    {{""}, UNIT_UNSTATED},
};

/* Keeps letters and digits, in lower case. A micro sign becomes a u. */
static void simplify(const char *cell, char heading[MAX_HEADING]) {
    size_t length = 0;
    for (; *cell && length + 1 < MAX_HEADING; cell++) {
        if (g_str_has_prefix(cell, "\u00b5") || g_str_has_prefix(cell, "\u03bc")) {
            heading[length++] = 'u';
        } else if (g_ascii_isalnum(*cell)) {
            heading[length++] = g_ascii_tolower(*cell);
        }
    }
    heading[length] = '\0';
}

/* Returns false for a column that holds no times. */
static bool read_unit(const char *cell, const char *heading, int *unit) {
    const char *word = g_str_has_prefix(heading, "timestamp") ? "timestamp" : "time";
    bool is_time = g_str_has_prefix(heading, word);
    if (!is_time && !g_str_equal(heading, "ticks")) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (g_strv_contains(UNITS[i].spellings, heading + (is_time ? strlen(word) : 0))) {
            *unit = UNITS[i].unit;
            return true;
        }
    }
    *unit = UNIT_UNKNOWN;
    return strpbrk(cell, "([") != NULL;
}

/* `claims` holds, by role, the claim of the column that has it. The lowest wins. */
static bool claim_role(Columns *columns, size_t *claims, ColumnRole role, size_t claim, int place) {
    bool is_taken = columns->places[role] != NO_COLUMN;
    if (is_taken && claim == claims[role]) {
        columns->rival = place;
    }
    if (is_taken && claim >= claims[role]) {
        return false;
    }
    columns->places[role] = place;
    claims[role] = claim;
    return true;
}

static void add_column(Columns *columns, size_t *claims, const char *cell, int place) {
    char heading[MAX_HEADING];
    simplify(cell, heading);
    int unit = UNIT_UNKNOWN;
    if (read_unit(cell, heading, &unit) &&
        claim_role(columns, claims, COLUMN_TIME, unit < UNIT_TICKS ? -unit : 0, place)) {
        columns->unit = unit;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS); i++) {
        if (g_str_equal(heading, HEADINGS[i].heading) &&
            claim_role(columns, claims, HEADINGS[i].role, i, place) && HEADINGS[i].word) {
            columns->location_word = HEADINGS[i].word;
        }
    }
}

Columns columns_of_header(char *const *cells, size_t count) {
    Columns columns = {.rival = NO_COLUMN};
    size_t claims[COLUMN_ROLES] = {0};
    for (ColumnRole role = 0; role < COLUMN_ROLES; role++) {
        columns.places[role] = NO_COLUMN;
    }
    for (size_t place = 0; place < count; place++) {
        add_column(&columns, claims, cells[place], (int)place);
    }
    if (columns.places[COLUMN_LOCATION] == NO_COLUMN) {
        columns.places[COLUMN_LOCATION] = columns.places[COLUMN_THREAD];
        columns.places[COLUMN_THREAD] = NO_COLUMN;
        columns.location_word = "Thread";
    }
    return columns;
}

int columns_count_needed(const Columns *columns) {
    return (columns->places[COLUMN_TIME] != NO_COLUMN) +
           (columns->places[COLUMN_LOCATION] != NO_COLUMN) +
           (columns->places[COLUMN_EVENT] != NO_COLUMN);
}
