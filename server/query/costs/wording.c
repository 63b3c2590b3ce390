#include "server/query/costs/wording.h"

#include "server/query/read/region_names.h"

#include <math.h>
#include <string.h>

enum {
    MAX_NAME_CHARACTERS = 60,
    UNIT_STEP = 1000,
    PERCENT = 100,
};

/* As the page does, so that a sentence and a table agree. */
static void say_long_duration(GString *text, int64_t seconds) {
    enum {
        MINUTE = 60,
        HOUR = 60 * MINUTE
    };
    int minutes = (int)(seconds % HOUR / MINUTE);
    if (seconds < HOUR) {
        g_string_append_printf(text, "%d min %d s", minutes, (int)(seconds % MINUTE));
    } else {
        g_string_append_printf(text, "%d h %d min", (int)(seconds / HOUR), minutes);
    }
}

void say_duration(GString *text, int64_t ns) {
    static const char *const UNITS[] = {"ns", "µs", "ms", "s"};
    static const double ROUNDS_TO_NEXT_UNIT = 999.95;
    double value = (double)ns;
    size_t unit = 0;
    for (; unit + 1 < G_N_ELEMENTS(UNITS) && value >= ROUNDS_TO_NEXT_UNIT; unit++) {
        value /= UNIT_STEP;
    }
    if (value >= ROUNDS_TO_NEXT_UNIT) {
        say_long_duration(text, llround(value));
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.4g", value);
    g_string_append_printf(text, "%s %s", digits, UNITS[unit]);
}

void say_share(GString *text, double share) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "%s%%",
                           g_ascii_formatd(digits, sizeof digits, "%.1f", share * PERCENT));
}

void say_sum(GString *text, int64_t ns, uint32_t locations) {
    say_duration(text, ns);
    if (locations > 1) {
        g_string_append(text, " in total (");
        say_duration(text, ns / locations);
        g_string_append(text, " each)");
    }
}

static const char *name_in(sqlite3_stmt *row) {
    const char *name = row ? (const char *)sqlite3_column_text(row, 0) : NULL;
    return name ? name : "";
}

/* Brackets that the name goes on after, as in "enumerate(DataLoader)#…", are a part of it. */
static char *arguments_of(char *name) {
    char *first = strchr(name, '(');
    const char *last = strrchr(name, ')');
    bool follows_word = first && first > name && g_ascii_isalnum(first[-1]);
    bool ends_name = !last || last[1] == '\0' || last[1] == ' ';
    return follows_word && ends_name ? first : NULL;
}

static void say_shortened(GString *text, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    char *arguments = arguments_of(valid);
    if (g_utf8_strlen(valid, -1) > MAX_NAME_CHARACTERS && arguments) {
        *arguments = '\0';
    }
    if (g_utf8_strlen(valid, -1) <= MAX_NAME_CHARACTERS + 1) { /* the ellipsis takes one too */
        g_string_append(text, valid);
    } else {
        g_string_append_len(text, valid,
                            g_utf8_offset_to_pointer(valid, MAX_NAME_CHARACTERS) - valid);
        g_string_append(text, "…");
    }
}

static void say_name(GString *text, sqlite3_stmt *row) {
    say_shortened(text, name_in(row));
}

void say_location(GString *text, Query *query, int64_t location) {
    say_name(text, query_row(query,
                             "SELECT CASE WHEN process = '' THEN name WHEN EXISTS (SELECT 1 FROM "
                             "locations WHERE process_index = own.process_index AND id != own.id "
                             "AND kind = 'thread') THEN process || ' · ' || name ELSE process END "
                             "FROM locations AS own WHERE id = ?1",
                             location, "locations"));
}

void say_region(GString *text, Query *query, int64_t region) {
    say_name(text, query_row(query, "SELECT name FROM regions WHERE id = ?1", region, "regions"));
}

void say_process(GString *text, Query *query, int64_t location) {
    say_name(text, query_row(query, "SELECT process FROM locations WHERE id = ?1", location,
                             "locations"));
}

void say_family(GString *text, const Ledger *ledger, uint32_t region) {
    const char *name = name_in(
        query_row(ledger->query, "SELECT name FROM regions WHERE id = ?1", region, "regions"));
    g_autofree char *family = family_name(name);
    say_shortened(text, ledger->regions[region].numbering == NOT_NUMBERED ? name : family);
}

bool is_outside_calls(const Ledger *ledger, uint32_t region) {
    return region == ledger->roles.region_count ||
           ledger->roles.of_region[region] == ROLE_THREAD_BODY ||
           ledger->regions[region].numbering == NUMBERED_STEP;
}

void say_where(GString *text, const Ledger *ledger, uint32_t region) {
    if (is_outside_calls(ledger, region)) {
        g_string_append(text, "outside the recorded calls");
    } else {
        g_string_append(text, "in ");
        say_family(text, ledger, region);
    }
}

void say_gain(GString *text, const Ledger *ledger, const char *opening, int64_t gain_ns) {
    long percent = lround(PERCENT * (double)gain_ns / (double)ledger_window_ns(ledger));
    if (percent > 0) {
        g_string_append(text, opening);
        say_duration(text, gain_ns);
        g_string_append_printf(text, " (%ld%%) sooner.", percent);
    }
}

void say_main_region(GString *text, Query *query, TimeOf region, int64_t whole_ns) {
    if (region.ns == whole_ns) {
        g_string_append(text, ", all of it in ");
    } else if (region.ns > whole_ns / 2) {
        g_string_append(text, ", mostly in ");
    } else {
        g_string_append(text, ", of which ");
        say_duration(text, region.ns);
        g_string_append(text, " in ");
    }
    say_region(text, query, region.id);
}
