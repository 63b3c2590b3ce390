/* Notes each request that has ended, in the metrics and in the access log. Nothing that a client
 * wrote gets into either: a route's pattern stands for the address, and a key for the id. */
#pragma once

#include "server/http/request.h"

/* Fails if the log is to be a file that can't be written. */
bool access_log_check(const Settings *settings, GError **error);

void access_log_note(const Request *request);
