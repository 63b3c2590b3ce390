/* The commands that manage a data folder, such as `tracedeck token add NAME`. They work beside
 * running servers. */
#pragma once

#include "server/settings/settings.h"

/* The lines about them in --help. */
char *commands_describe(void);

/* Whether the words on the command line are meant as a command, and not as traces. */
bool commands_are_meant(char **words);

/* A wrong call fails with a G_OPTION_ERROR. */
bool commands_run(const Settings *settings, GError **error);
