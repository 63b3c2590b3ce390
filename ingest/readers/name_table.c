#include "ingest/readers/name_table.h"

#include <string.h>

enum {
    MAX_BYTES = 256 << 20,
    /* A name stands for a definition in the reader, and for one in the ingest. */
    BYTES_BESIDE_NAME = 250,
    COPIES_OF_NAME = 2,
};

void name_budget_spend(NameBudget *budget, const char *name) {
    budget->bytes += COPIES_OF_NAME * strlen(name) + BYTES_BESIDE_NAME;
}

bool name_budget_check(const NameBudget *budget, GError **error) {
    return budget->bytes <= MAX_BYTES ||
           ingest_refuse(error, "The trace has too many different names: the limit is about a "
                                "million short ones. Move what varies from call to call out of "
                                "the names, into a field of its own.");
}

NameTable *name_table_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void name_table_put(NameTable *table, const char *name, uint32_t number) {
    g_hash_table_insert(table, g_strdup(name), GUINT_TO_POINTER(number + 1));
}

void name_table_set(NameTable *table, NameBudget *budget, const char *name, uint32_t number) {
    name_budget_spend(budget, name);
    name_table_put(table, name, number);
}

static gboolean starts_with(gpointer name, gpointer number G_GNUC_UNUSED, gpointer text) {
    return g_str_has_prefix(name, text);
}

bool name_table_has_longer(NameTable *table, const char *text) {
    return !g_hash_table_contains(table, text) &&
           g_hash_table_find(table, starts_with, (char *)text) != NULL;
}
