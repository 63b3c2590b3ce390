/* Opens the listening socket. */
#pragma once

#include "server/settings/settings.h"

#include <gio/gio.h>

/* `url` gets http://HOST:PORT, with the port in use. */
GSocket *listener_open(const Settings *settings, char **url, GError **error);
