#include "tests/unit/scripted_trace.h"

#include "ingest/base/scratch.h"
#include "ingest/ingest.h"

enum {
    TIME,
    VERB,
    FIRST,
    SECOND,
    THIRD
};

typedef struct {
    Import *import;
    GPtrArray *locations; /* for each, a GPtrArray of events as lists of words */
} Script;

static const struct {
    const char *verb;
    EventKind kind;
} VERBS[] = {
    {"other", EVENT_OTHER},         {"enter", EVENT_ENTER},
    {"leave", EVENT_LEAVE},         {"sample", EVENT_SAMPLE},
    {"send", EVENT_SEND},           {"receive", EVENT_RECEIVE},
    {"post", EVENT_RECEIVE_POSTED}, {"complete", EVENT_SEND_COMPLETED},
    {"cancel", EVENT_CANCELLED},    {"state", EVENT_STATE},
    {"instant", EVENT_ACTIVITY},    {"barrier", EVENT_COLLECTIVE},
};

static int64_t number(const char *word) {
    return g_ascii_strtoll(word, NULL, 10);
}

static EventKind kind_of(const char *verb) {
    for (size_t i = 0; i < G_N_ELEMENTS(VERBS); i++) {
        if (g_str_equal(VERBS[i].verb, verb)) {
            return VERBS[i].kind;
        }
    }
    g_error("no such verb: %s", verb);
}

static Event event_of(Import *import, char **words) {
    Event event = {.kind = kind_of(words[VERB]), .time = number(words[TIME])};
    const char *last = words[g_strv_length(words) - 1];
    event.attributes = *last == '{' ? last : NULL;
    if (event.kind == EVENT_STATE) {
        uint32_t region = import_region(import, &(RegionInfo){.name = words[FIRST]});
        event.state = (StateEvent){region, number(words[SECOND])};
    } else if (event.kind == EVENT_ACTIVITY) {
        event.activity =
            (ActivityEvent){ACTIVITY_INSTANT, NO_ID, event.time, -1, .name = words[FIRST]};
    } else if (event.kind == EVENT_ENTER || event.kind == EVENT_LEAVE) {
        event.region = import_region(import, &(RegionInfo){.name = words[FIRST]});
    } else if (event.kind == EVENT_COLLECTIVE) {
        event.collective =
            (CollectiveEvent){COLLECTIVE_BARRIER, NO_ID, NO_ID, .start = number(words[FIRST])};
    } else if (event.kind == EVENT_SAMPLE) {
        CounterInfo counter = {.name = words[FIRST], .mode = COUNTER_ABSOLUTE_POINT};
        event.sample = (SampleEvent){import_counter(import, &counter),
                                     words[THIRD] ? (uint32_t)number(words[THIRD]) : NO_ID,
                                     .is_integer = true, .integer = number(words[SECOND])};
    } else if (event.kind == EVENT_SEND || event.kind == EVENT_RECEIVE) {
        event.message = (MessageEvent){(uint32_t)number(words[FIRST]), NO_ID,
                                       .has_request = words[THIRD] != NULL,
                                       .request = words[THIRD] ? (uint64_t)number(words[THIRD]) : 0,
                                       .bytes = number(words[SECOND])};
    } else if (event.kind != EVENT_OTHER) {
        event.message = (MessageEvent){NO_ID, NO_ID, .has_request = true,
                                       .request = (uint64_t)number(words[FIRST])};
    }
    return event;
}

static bool read_location(void *context, uint32_t location, Track *track,
                          GError **error G_GNUC_UNUSED) {
    const Script *script = context;
    const GPtrArray *events = script->locations->pdata[location];
    for (guint i = 0; i < events->len; i++) {
        Event event = event_of(script->import, events->pdata[i]);
        track_add(track, &event);
    }
    return true;
}

static GPtrArray *events_of(GPtrArray *locations, int64_t location) {
    while (locations->len <= location) {
        g_ptr_array_add(locations, g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev));
    }
    return locations->pdata[location];
}

static bool stream_events(const Script *script, GError **error) {
    import_begin_events(script->import, EVENTS_IN_ANY_ORDER);
    for (guint location = 0; location < script->locations->len; location++) {
        const GPtrArray *events = script->locations->pdata[location];
        for (guint i = 0; i < events->len; i++) {
            Event event = event_of(script->import, events->pdata[i]);
            import_event(script->import, location, &event);
        }
    }
    return import_finish_events(script->import, error);
}

static bool has_line(const char *script, const char *word, guint location) {
    g_autofree char *line = g_strdup_printf("%s%u;", word, location);
    return strstr(script, line) != NULL;
}

static void define_locations(Import *import, const char *script, guint count) {
    uint32_t process = NO_ID;
    for (guint id = 0; id < count; id++) {
        if (!has_line(script, "thread=", id)) {
            process = import_process(import, &(ProcessInfo){"rank", id, NO_ID});
        }
        import_location(import, &(LocationInfo){.name = "thread", .process = process});
        if (has_line(script, "floats=", id)) {
            import_float_clock(import, id);
        }
    }
}

static bool read_script(void *text, const char *scratch G_GNUC_UNUSED, Import *import,
                        GError **error) {
    g_autoptr(GPtrArray) locations =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *events = events_of(locations, 0);
    g_auto(GStrv) lines = g_strsplit_set(text, ";", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*line), " ", -1);
        if (g_strcmp0(words[0], "at") == 0) {
            events = events_of(locations, number(words[1]));
        } else if (words[0] && words[1]) {
            g_ptr_array_add(events, g_steal_pointer(&words));
        }
    }
    import_describe(import, "script", NULL, 1000000000);
    define_locations(import, text, locations->len);
    Script script = {import, locations};
    return g_str_has_prefix(text, "unsorted;")
               ? stream_events(&script, error)
               : import_read_locations(import, read_location, &script, error);
}

sqlite3 *scripted_trace_try(const char *script, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("tracedeck-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "trace.db", NULL);
    IngestJob job = {read_script, (void *)script, path, .threads = 2,
                     .keep_recorded_clocks = !strstr(script, "corrected;")};
    sqlite3 *db = ingest_run(&job, error) ? trace_file_open(path, error) : NULL;
    scratch_remove(folder); /* the open file stays readable */
    return db;
}

sqlite3 *scripted_trace(const char *script) {
    g_autoptr(GError) error = NULL;
    sqlite3 *db = scripted_trace_try(script, &error);
    g_assert_no_error(error);
    return db;
}

static int append_row(void *text, int count, char **values, char **names G_GNUC_UNUSED) {
    for (int i = 0; i < count; i++) {
        const char *separator = i > 0 ? " " : ", ";
        g_string_append(text, ((GString *)text)->len > 0 ? separator : "");
        g_string_append(text, values[i] ? values[i] : "NULL");
    }
    return SQLITE_OK;
}

char *rows_as_text(sqlite3 *db, const char *sql) {
    GString *text = g_string_new(NULL);
    if (sqlite3_exec(db, sql, append_row, text, NULL) != SQLITE_OK) {
        g_error("%s: %s", sql, sqlite3_errmsg(db));
    }
    return g_string_free(text, FALSE);
}
