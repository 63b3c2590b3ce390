/* The open connections: how many there may be, and how long each may keep the server waiting.
 * libmicrohttpd's own time-out starts anew with every byte, so a client that trickles its request
 * would never meet it. These deadlines are kept by GLib's default main context. */
#pragma once

#include "server/http/request.h"

/* The connections past --max-connections that are still accepted, to be told so. */
enum {
    SURPLUS_CONNECTIONS = 256
};

typedef struct Connections Connections;

Connections *connections_new(const Settings *settings);
void connections_free(Connections *connections);

/* For MHD_OPTION_NOTIFY_CONNECTION. */
void connections_on_change(void *connections, struct MHD_Connection *http, void **connection,
                           enum MHD_ConnectionNotificationCode change);

/* For MHD_OPTION_URI_LOG_CALLBACK, which alone sees a whole address. Returns NULL. */
void *connection_on_address(void *unused, const char *address, struct MHD_Connection *http);

/* Refuses a request on a surplus connection, and one whose address or headers are too long. */
bool connection_admit(Request *request, GError **error);

/* Refuses an upload while too many of its owner's are arriving. */
bool connection_admit_upload(Request *request, GError **error);

/* Stops the clock while the server works. False if the client's time is up already. */
bool connection_pause(struct MHD_Connection *http);

/* Each of these starts it again. */
void connection_await_request(struct MHD_Connection *http);
void connection_await_body(const Request *request);

/* The request has arrived, or is refused, and so no longer counts as an arriving upload. */
void connection_end_upload(const Request *request);
