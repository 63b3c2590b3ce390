/* What root does in a data folder that belongs to another user, such as the service's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Root takes on the folder's owner, so that what it makes there belongs to the service, and no link
 * planted there leads it to files of its own. It can still change back. */
bool root_act_as_owner_of(const char *folder, GError **error);

/* Makes that last, for this process and its children. */
bool root_give_up(GError **error);

/* Refuses to serve a library that another user has used, who could not read root's records. */
bool root_check_may_serve(const char *folder, GError **error);
