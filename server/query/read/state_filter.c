#include "server/query/read/state_filter.h"

#include <string.h>

enum {
    MAX_PATTERN_BYTES = 1000
};

StateFilter state_filter_of_region(const Query *query, int64_t region) {
    StateFilter filter = {.region = ANY_REGION};
    if (region >= 0 && region < query->region_count) {
        filter.region = region;
        filter.is_member = g_new0(bool, query->region_count);
        filter.is_member[region] = true;
    }
    return filter;
}

static char *fold_case(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return g_utf8_casefold(valid, -1);
}

/* Text without wildcards is looked for anywhere in a name. */
static GPatternSpec *compile(Query *query, const char *pattern) {
    g_autofree char *folded = fold_case(pattern);
    if (strlen(folded) > MAX_PATTERN_BYTES) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, "pattern is longer than %d bytes",
                   MAX_PATTERN_BYTES);
    }
    const char *margin = strpbrk(folded, "*?") ? "" : "*";
    g_autofree char *whole = g_strconcat(margin, folded, margin, NULL);
    return g_pattern_spec_new(whole);
}

static void narrow(Query *query, StateFilter *filter, const char *pattern, const char *category) {
    g_autoptr(GPatternSpec) spec = compile(query, pattern);
    bool *is_member = g_new0(bool, query->region_count + 1); /* never NULL */
    uint32_t members = 0;
    sqlite3_stmt *row = QUERY_START(
        query, "SELECT id, name, category FROM regions WHERE id >= 0 AND ?1 IN (id, ?2)",
        filter->region, ANY_REGION);
    while (query_step(query, row)) {
        g_autofree char *name = fold_case((const char *)sqlite3_column_text(row, 1));
        if (g_pattern_spec_match_string(spec, name) &&
            (!category || g_strcmp0(category, (const char *)sqlite3_column_text(row, 2)) == 0)) {
            int64_t region = sqlite3_column_int64(row, 0);
            is_member[region] = true;
            filter->region = members++ == 0 ? region : ANY_REGION;
        }
    }
    g_free(filter->is_member);
    filter->is_member = is_member;
}

StateFilter parameter_state_filter(Query *query) {
    StateFilter filter = state_filter_of_region(query, parameter_region(query));
    const char *pattern = parameter_text(query, "pattern");
    const char *category = parameter_text(query, "category");
    if (pattern || category) {
        narrow(query, &filter, pattern, category);
    }
    filter.min_duration = parameter_duration(query, "min_duration");
    return filter;
}

void state_filter_clear(StateFilter *filter) {
    g_free(filter->is_member);
}

bool state_filter_read_longest(Query *query, const StateFilter *filter, Tile tile,
                               int64_t *longest) {
    Blob blob;
    RegionTotals sum;
    if (!tile_read(query, TILE_LAYER_TOTALS, tile, &blob) ||
        !query_check(
            query,
            region_totals_sum(blob.data, blob.size, query->region_count, filter->is_member, &sum),
            "summaries")) {
        return false;
    }
    *longest = sum.longest_ns;
    return true;
}

StateCursor state_filter_open(Query *query, const StateFilter *filter, const Location *location,
                              Window ends) {
    return state_cursor_open(query, location, (Window){ends.from - 1, ends.to}, filter->region);
}

bool state_filter_next(const StateFilter *filter, StateCursor *cursor, State *state) {
    while (state_cursor_next(cursor, state)) {
        if (state->end > cursor->window.from && state_filter_matches(filter, state)) {
            return true;
        }
    }
    return false;
}
