/* The table of formats. */
#include "ingest/readers/formats.h"

#include "ingest/readers/otf2/otf2_format.h"

static const TraceFormat FORMATS[] = {
    {
        .name = "OTF2",
        .probe = otf2_format_probe,
        .probe_part = otf2_format_probe_part,
        .parts_alone =
            "There are parts of an OTF2 trace here, but no anchor file (such as traces.otf2). If "
            "the run has one, give or pack the whole folder that holds it. If not, the run was "
            "killed or crashed before it wrote its trace: run it again, and let it end normally.",
        .read = otf2_format_read,
        .add_companions = otf2_format_add_companions,
        .usual_name = "traces.otf2",
        .has_part_folder = true,
    },
};

const TraceFormat *format_of_trace(const FileHead *head) {
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (FORMATS[i].probe(head)) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

const TraceFormat *format_of_part(const FileHead *head) {
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (FORMATS[i].probe_part && FORMATS[i].probe_part(head)) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

char *format_names(void) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", FORMATS[i].name);
    }
    return g_string_free(names, FALSE);
}
