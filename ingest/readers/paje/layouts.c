#include "ingest/readers/paje/layouts.h"

#include "ingest/base/vector.h"

#include <string.h>

#define BIT(field) (1U << (field))

enum {
    ENTITY = BIT(FIELD_TIME) | BIT(FIELD_TYPE) | BIT(FIELD_CONTAINER),
    VALUED = ENTITY | BIT(FIELD_VALUE),
    LINK = ENTITY | BIT(FIELD_LINK_END) | BIT(FIELD_KEY),
};

static const struct {
    const char *name;
    PajeAction action;
    unsigned needs; /* a bit for each field */
} ACTIONS[] = {
    {"PajeDefineContainerType", PAJE_DEFINE_TYPE, BIT(FIELD_NAME)},
    {"PajeDefineStateType", PAJE_DEFINE_TYPE, BIT(FIELD_NAME)},
    {"PajeDefineVariableType", PAJE_DEFINE_TYPE, BIT(FIELD_NAME)},
    {"PajeDefineEventType", PAJE_DEFINE_TYPE, BIT(FIELD_NAME)},
    {"PajeDefineLinkType", PAJE_DEFINE_TYPE, BIT(FIELD_NAME)},
    {"PajeDefineEntityValue", PAJE_DEFINE_VALUE, BIT(FIELD_NAME) | BIT(FIELD_TYPE)},
    {"PajeCreateContainer", PAJE_CREATE_CONTAINER, ENTITY | BIT(FIELD_NAME)},
    {"PajeDestroyContainer", PAJE_DESTROY_CONTAINER, BIT(FIELD_TIME) | BIT(FIELD_NAME)},
    {"PajeSetState", PAJE_SET_STATE, VALUED},
    {"PajePushState", PAJE_PUSH_STATE, VALUED},
    {"PajePopState", PAJE_POP_STATE, ENTITY},
    {"PajeResetState", PAJE_RESET_STATE, ENTITY},
    {"PajeSetVariable", PAJE_SET_VARIABLE, VALUED},
    {"PajeAddVariable", PAJE_ADD_VARIABLE, VALUED},
    {"PajeSubVariable", PAJE_SUB_VARIABLE, VALUED},
    {"PajeStartLink", PAJE_START_LINK, LINK},
    {"PajeEndLink", PAJE_END_LINK, LINK},
    {"PajeNewEvent", PAJE_NEW_EVENT, VALUED},
};

/* With the names of older versions of the format. */
static const char *const FIELD_NAMES[FIELD_OTHER][5] = {
    [FIELD_TIME] = {"time"},
    [FIELD_ALIAS] = {"alias"},
    [FIELD_NAME] = {"name"},
    [FIELD_TYPE] = {"type", "containertype", "entitytype"},
    [FIELD_CONTAINER] = {"container"},
    [FIELD_VALUE] = {"value"},
    [FIELD_LINK_END] = {"startcontainer", "endcontainer", "sourcecontainer", "destcontainer"},
    [FIELD_KEY] = {"key"},
    [FIELD_SIZE] = {"size"},
};

typedef struct {
    PajeField meaning;
    char *name;
} FieldLayout;

struct PajeLayout {
    char *name;
    PajeAction action;
    unsigned needs;
    VECTOR(FieldLayout) fields;
};

struct PajeLayouts {
    LineReader *lines;
    NameBudget *budget;
    GPtrArray *all;
    NameTable *by_number;
    PajeLayout *open; /* between %EventDef and %EndEventDef */
};

static void layout_free(void *pointer) {
    PajeLayout *layout = pointer;
    for (size_t i = 0; i < layout->fields.count; i++) {
        g_free(layout->fields.items[i].name);
    }
    g_free(layout->fields.items);
    g_free(layout->name);
    g_free(layout);
}

PajeLayouts *paje_layouts_new(LineReader *lines, NameBudget *budget) {
    PajeLayouts *layouts = g_new(PajeLayouts, 1);
    *layouts = (PajeLayouts){lines, budget, g_ptr_array_new_with_free_func(layout_free),
                             name_table_new(), NULL};
    return layouts;
}

void paje_layouts_free(PajeLayouts *layouts) {
    g_ptr_array_unref(layouts->all);
    g_hash_table_unref(layouts->by_number);
    g_free(layouts);
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline char *skip_blanks(char *text) {
    while (is_blank(*text)) {
        text++;
    }
    return text;
}

/* Cuts the next word out of the text. Returns NULL at the end, at a comment, and at a quote that
 * is never closed; `*rest` then points there. */
static inline char *take_word(char **rest) {
    char *word = *rest = skip_blanks(*rest);
    char *end = word;
    if (*word == '"') {
        end = strchr(++word, '"');
    } else {
        while (*end && !is_blank(*end)) {
            end++;
        }
    }
    if (!end || **rest == '\0' || **rest == '#') {
        return NULL;
    }
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static void begin_layout(PajeLayouts *layouts, const char *name, const char *number) {
    PajeLayout *layout = g_new(PajeLayout, 1);
    *layout = (PajeLayout){.name = g_strdup(name), .action = PAJE_UNKNOWN};
    for (size_t i = 0; i < G_N_ELEMENTS(ACTIONS); i++) {
        if (g_ascii_strcasecmp(name, ACTIONS[i].name) == 0) {
            layout->action = ACTIONS[i].action;
            layout->needs = ACTIONS[i].needs;
        }
    }
    name_budget_spend(layouts->budget, name);
    name_table_set(layouts->by_number, layouts->budget, number, layouts->all->len);
    g_ptr_array_add(layouts->all, layout);
    layouts->open = layout;
}

static void add_field(PajeLayouts *layouts, const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    PajeField meaning = 0;
    while (meaning < FIELD_OTHER && !g_strv_contains(FIELD_NAMES[meaning], lower)) {
        meaning++;
    }
    name_budget_spend(layouts->budget, name);
    *VECTOR_PUSH(layouts->open->fields) = (FieldLayout){meaning, g_strdup(name)};
}

static void read_header_line(PajeLayouts *layouts, char *rest) {
    const char *first = take_word(&rest);
    const char *second = take_word(&rest);
    const char *third = take_word(&rest);
    if (g_strcmp0(first, "EventDef") == 0 && third) {
        begin_layout(layouts, second, third);
    } else if (g_strcmp0(first, "EndEventDef") == 0) {
        layouts->open = NULL;
    } else if (first && layouts->open && layouts->open->fields.count < MAX_PAJE_FIELDS) {
        add_field(layouts, first);
    } else if (first) {
        line_reader_note(layouts->lines, FINDING_MALFORMED_RECORD, "a stray header line");
    }
}

/* Returns the flaw that makes the line useless, or NULL. */
static const char *read_fields(PajeLayouts *layouts, const TextLine *line, char *rest,
                               PajeRecord *record) {
    const PajeLayout *layout = record->layout;
    unsigned found = 0;
    memset(record->fields, 0, sizeof record->fields);
    record->word_count = 0;
    for (char *word; record->word_count < layout->fields.count && (word = take_word(&rest));) {
        record->last_field = layout->fields.items[record->word_count].meaning;
        record->fields[record->last_field] = word;
        record->words[record->word_count++] = word;
        found |= BIT(record->last_field);
    }
    bool is_short = record->word_count < layout->fields.count;
    if ((layout->needs & ~found) != 0 || (is_short && !line->is_ended)) {
        return is_short ? "too few fields" : "a record whose %EventDef lacks a standard field";
    }
    if (take_word(&rest)) {
        line_reader_note(layouts->lines, FINDING_MALFORMED_RECORD, "too many fields");
    }
    return NULL;
}

bool paje_layouts_parse(PajeLayouts *layouts, const TextLine *line, PajeRecord *record) {
    char *rest = skip_blanks(line->text);
    if (*rest == '%') {
        read_header_line(layouts, rest + 1);
        return false;
    }
    if (*rest == '\0' || *rest == '#') {
        return false;
    }
    const char *number = take_word(&rest);
    uint32_t index = number ? name_table_find(layouts->by_number, number) : NO_ID;
    const char *flaw = "a record with no %EventDef";
    if (index != NO_ID) {
        record->layout = layouts->all->pdata[index];
        record->action = record->layout->action;
        record->action_name = record->layout->name;
        record->last_field = FIELD_OTHER;
        flaw = read_fields(layouts, line, rest, record);
    }
    if (flaw) {
        line_reader_note(layouts->lines, FINDING_MALFORMED_RECORD, flaw);
    }
    return !flaw;
}

const char *paje_record_attributes(const PajeRecord *record, Attributes *attributes) {
    for (size_t i = 0; i < record->word_count; i++) {
        const FieldLayout *field = &record->layout->fields.items[i];
        if (field->meaning == FIELD_OTHER || field->meaning == FIELD_SIZE) {
            attributes_add_text(attributes, field->name, record->words[i]);
        }
    }
    return attributes_take(attributes);
}
