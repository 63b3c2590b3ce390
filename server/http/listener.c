#include "server/http/listener.h"

#include <sys/socket.h>

/* A name such as localhost may have both kinds of address; more clients can reach IPv4. */
static GInetAddress *resolve(const char *host, GError **error) {
    g_autoptr(GResolver) resolver = g_resolver_get_default();
    g_autolist(GInetAddress) found = g_resolver_lookup_by_name(resolver, host, NULL, error);
    for (GList *each = found; each; each = each->next) {
        if (g_inet_address_get_family(each->data) == G_SOCKET_FAMILY_IPV4) {
            return g_object_ref(each->data);
        }
    }
    return found ? g_object_ref(found->data) : NULL;
}

static GSocket *listen_on(const char *host, guint16 port, GError **error) {
    g_autoptr(GInetAddress) address = resolve(host, error);
    if (!address) {
        return NULL;
    }
    g_autoptr(GSocketAddress) endpoint = g_inet_socket_address_new(address, port);
    g_autoptr(GSocket) socket = g_socket_new(g_inet_address_get_family(address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (!socket) {
        return NULL;
    }
    g_socket_set_listen_backlog(socket, SOMAXCONN);
    if (!g_socket_bind(socket, endpoint, TRUE, error) || !g_socket_listen(socket, error)) {
        return NULL;
    }
    return g_steal_pointer(&socket);
}

GSocket *listener_open(const Settings *settings, char **url, GError **error) {
    g_autoptr(GSocket) socket = listen_on(settings->listen.host, settings->listen.port, error);
    g_autoptr(GSocketAddress) bound = socket ? g_socket_get_local_address(socket, error) : NULL;
    if (!bound) {
        g_prefix_error(error, "can't listen; choose another address with --listen HOST:PORT. ");
        return NULL;
    }
    int port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    *url = g_uri_join(G_URI_FLAGS_NONE, "http", NULL, settings->listen.host, port, "", NULL, NULL);
    return g_steal_pointer(&socket);
}
