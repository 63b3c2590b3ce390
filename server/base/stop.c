#include "server/base/stop.h"

#include <gio/gio.h>
#include <glib-unix.h>
#include <stdatomic.h>

static atomic_bool is_requested;

static void on_early_signal(G_GNUC_UNUSED int number) {
    is_requested = true;
}

static gboolean on_signal(G_GNUC_UNUSED void *context) {
    is_requested = true;
    return G_SOURCE_CONTINUE;
}

/* GLib's own handlers would tell nobody until the main context runs. */
void stop_catch_signals(void) {
    const struct sigaction action = {.sa_handler = on_early_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}

bool stop_check(GError **error) {
    if (!is_requested) {
        return true;
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the server is stopping");
    return false;
}

void stop_wait(void) {
    g_unix_signal_add(SIGTERM, on_signal, NULL);
    g_unix_signal_add(SIGINT, on_signal, NULL);
    while (!is_requested) {
        g_main_context_iteration(NULL, TRUE);
    }
}
