/* SIGTERM and SIGINT, which ask the server to stop. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* From here on the signals are noted, and no longer end the process. */
void stop_catch_signals(void);

/* Fails with G_IO_ERROR_CANCELLED once one has come. For long work, on any thread. */
bool stop_check(GError **error);

/* Runs GLib's default main context until one has come. */
void stop_wait(void);
