/* The server's command line. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char **traces; /* to add to the library; NULL for none */
    char *data_folder;
    char *host;
    uint16_t port;
    char *public_url; /* with no final slash; or NULL */
    uint64_t max_upload;
    int max_queue;
    int max_sql_seconds;
    gboolean show_version;
} Settings;

bool settings_parse(Settings *settings, char **command_line, GError **error);
void settings_clear(Settings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)
