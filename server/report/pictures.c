/* The pictures of the whole run, and of each verdict's worst case. */
#include "server/report/document/plain_text.h"
#include "server/report/names.h"
#include "server/report/picture_rows.h"
#include "server/report/timeline_picture.h"

enum {
    TIMELINE_ROWS = 48,
    TIMELINE_BYTES = 200 * 1024,
    WORST_CASE_ROWS = 8,
    WORST_CASE_BYTES = 48 * 1024,
    STEPS_OF_AN_INSTANCE = 100, /* its start is shown to such a part of its length */
    NAME_IN_A_SENTENCE = 60,    /* characters */
};

static GArray *list_causes(const Report *report) {
    const GPtrArray *listed = report->verdicts;
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < listed->len; i++) {
        const Cost *cost = listed->pdata[i];
        if (cost_is_straggler(cost)) {
            g_array_append_val(causes, cost->cause);
        }
    }
    return causes;
}

void report_timeline(const Report *report) {
    if (!document_shows_figures(report->document)) {
        return;
    }
    g_autoptr(GArray) causes = list_causes(report);
    g_autoptr(GArray) all = rows_with_states(report->query);
    g_autoptr(GArray) rows = rows_sample(all, causes, TIMELINE_ROWS);
    Window window =
        window_intersect(report->ledger->window, (Window){0, report->query->duration_ns});
    if (rows->len == 0 || window_is_empty(window)) {
        return;
    }
    g_autoptr(GString) caption = g_string_new("Each row shows its innermost calls.");
    if (rows->len < all->len) {
        g_string_append_printf(caption, " The rows are %u of %s, evenly spread.", rows->len,
                               count_text(all->len).text);
    }
    g_string_append(caption, causes->len > 0 ? " Those in bold keep others waiting." : "");
    const TimelinePicture picture = {window, rows, causes, NO_INSTANCE, TIMELINE_BYTES};
    g_autoptr(GString) svg = timeline_picture_draw(report, &picture);
    document_heading(report->document, "Timeline");
    document_figure(report->document, "The whole run.", caption->str, svg);
}

static void say_activity(GString *text, const Report *report, const Cost *cost, bool has_callees) {
    State state;
    bool has_state =
        cost->worst.state != NO_ID && state_read(report->query, cost->worst.state, &state);
    if (cost->worst_wait != NO_ID) {
        g_string_append(text, " of waiting");
    } else if (!has_state) {
        g_string_append(text, " of idling");
    }
    if (has_state) {
        g_autofree char *region = report_region_name(report, state.region);
        g_autofree char *short_name = plain_text(region, NAME_IN_A_SENTENCE);
        g_string_append_printf(text, " in %s%s", short_name, has_callees ? " itself" : "");
    }
}

/* The location that the worst wait waits for; NO_ID if the instance is no wait. */
static int64_t find_partner(Query *query, const Cost *cost) {
    WaitRow wait;
    bool is_wait = cost->worst_wait != NO_ID && wait_read(query, cost->worst_wait, &wait);
    return is_wait ? (int64_t)wait.partner : NO_ID;
}

static char *describe_worst_case(const Report *report, const Cost *cost, Window shown) {
    Window span = cost->worst.span;
    int64_t ns = span.to - span.from;
    GString *text = g_string_new(duration_text(ns).text);
    say_activity(text, report, cost, shown.to > span.to);
    g_autofree char *location =
        report_location_name(report, cost->worst.location, NAME_IN_A_SENTENCE);
    g_string_append_printf(text, " on %s, outlined from %s.", location,
                           time_text(span.from, span.to, ns / STEPS_OF_AN_INSTANCE).text);
    int64_t partner = find_partner(report->query, cost);
    if (partner != NO_ID && partner != cost->cause) {
        g_autofree char *name = report_location_name(report, partner, NAME_IN_A_SENTENCE);
        g_string_append_printf(text, " It waits for %s.", name);
    }
    if (cost->cause != NO_ID) {
        g_autofree char *cause = report_location_name(report, cost->cause, NAME_IN_A_SENTENCE);
        g_string_append_printf(text, " The cause is %s, in bold.", cause);
    }
    return g_string_free(text, FALSE);
}

/* A call's own time lies between its callees, so the outline goes on to the call's end. */
static Instance instance_to_show(const Report *report, const Cost *cost) {
    Instance shown = cost->worst;
    State call;
    if (cost->worst_wait == NO_ID && shown.state != NO_ID &&
        state_read(report->query, shown.state, &call)) {
        shown.span.to = MAX(shown.span.to, MIN(call.end, report->ledger->window.to));
    }
    return shown;
}

/* What led to the instance lies before it, so the picture shows more of that side. */
static Window window_around(const Query *query, Window instance) {
    int64_t ns = MAX(instance.to - instance.from, 1);
    return window_intersect((Window){instance.from - ns, instance.to + ns / 2 + 1},
                            (Window){0, query->duration_ns + 1});
}

static void add_worst_case(const Report *report, const Cost *cost, guint number,
                           const GArray *all) {
    g_autoptr(GArray) causes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (cost->cause != NO_ID) {
        g_array_append_val(causes, cost->cause);
    }
    g_autoptr(GArray) wanted = g_array_copy(causes);
    g_array_append_val(wanted, cost->worst.location);
    int64_t partner = find_partner(report->query, cost);
    if (partner != NO_ID) {
        g_array_append_val(wanted, partner);
    }
    Instance shown = instance_to_show(report, cost);
    Window window = window_around(report->query, shown.span);
    g_autoptr(GArray) rows = rows_near(report->query, all, wanted, window, WORST_CASE_ROWS);
    const TimelinePicture picture = {window, rows, causes, shown, WORST_CASE_BYTES};
    g_autoptr(GString) svg = timeline_picture_draw(report, &picture);
    g_autofree char *lead = g_strdup_printf("Verdict %u:", number);
    g_autofree char *caption = describe_worst_case(report, cost, shown.span);
    document_figure(report->document, lead, caption, svg);
}

void report_worst_cases(const Report *report) {
    if (!document_shows_figures(report->document)) {
        return;
    }
    const GPtrArray *listed = report->verdicts;
    g_autoptr(GArray) all = rows_with_states(report->query);
    bool has_heading = false;
    for (guint i = 0; i < listed->len; i++) {
        const Cost *cost = listed->pdata[i];
        if (cost->worst.location == NO_ID ||
            window_is_empty(window_around(report->query, cost->worst.span))) {
            continue;
        }
        if (!has_heading) {
            document_heading(report->document, "The worst case of each verdict");
            has_heading = true;
        }
        add_worst_case(report, cost, i + 1, all);
    }
}
