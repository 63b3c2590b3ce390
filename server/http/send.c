#include "server/http/send.h"

#include <sys/socket.h>

static const char *const COMMON_HEADERS[][2] = {
    {"Cache-Control", "private, no-cache"},
    {"Vary", "Accept-Encoding, Authorization"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
     "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
    {"Referrer-Policy", "no-referrer"}, /* a page's address is the key to its trace */
    {"X-Content-Type-Options", "nosniff"},
    {"X-Robots-Tag", "noindex"},
};

static void add_last_headers(Response *response) {
    for (size_t i = 0; i < G_N_ELEMENTS(COMMON_HEADERS); i++) {
        response_add_header(response, COMMON_HEADERS[i][0], COMMON_HEADERS[i][1]);
    }
    if (response->content_type) {
        response_add_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    }
    if (response->etag) {
        response_add_header(response, MHD_HTTP_HEADER_ETAG, response->etag);
    }
}

static void apply_cache_rules(Request *request) {
    Response *response = &request->response;
    bool is_read = g_str_equal(request->method, "GET") || g_str_equal(request->method, "HEAD");
    if (!is_read || response->status != MHD_HTTP_OK) {
        return;
    }
    if (!response->etag) {
        response_set_etag(response, g_bytes_get_data(response->body, NULL),
                          g_bytes_get_size(response->body));
    }
    if (request_is_fresh(request)) {
        response->status = MHD_HTTP_NOT_MODIFIED;
        response_set_body(response, NULL, NULL);
    }
}

/* The body stays with the request, which outlives the sending. */
static struct MHD_Response *wrap_content(Response *response) {
    if (response->file >= 0 && response->status == MHD_HTTP_OK) {
        int file = response->file;
        response->file = -1;
        return MHD_create_response_from_fd64(response->file_size, file);
    }
    size_t size = 0;
    const void *data = response->body ? g_bytes_get_data(response->body, &size) : NULL;
    return MHD_create_response_from_buffer(size, (void *)data, MHD_RESPMEM_PERSISTENT);
}

enum MHD_Result send_response(Request *request) {
    Response *response = &request->response;
    request->is_answered = true;
    apply_cache_rules(request);
    if (request_accepts_gzip(request)) {
        response_compress(response);
    }
    add_last_headers(response);
    struct MHD_Response *wrapped = wrap_content(response);
    if (!wrapped) {
        return MHD_NO;
    }
    for (guint i = 0; i < response->headers->len; i += 2) {
        MHD_add_response_header(wrapped, response->headers->pdata[i],
                                response->headers->pdata[i + 1]);
    }
    enum MHD_Result result = MHD_queue_response(request->connection, response->status, wrapped);
    MHD_destroy_response(wrapped);
    return result;
}

/* libmicrohttpd can't answer in the middle of a body, and when it answers before one it closes at
 * once, which resets the connection under a client that is still sending. So this writes to the
 * socket itself; the text is short enough for the socket's buffer. */
void send_refusal(Response *response, int socket) {
    add_last_headers(response);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "HTTP/1.1 %u %s\r\n", response->status,
                    MHD_get_reason_phrase_for(response->status));
    char **headers = (char **)response->headers->pdata;
    for (guint i = 0; i < response->headers->len; i += 2) {
        g_string_append_printf(text, "%s: %s\r\n", headers[i], headers[i + 1]);
    }
    size_t size = 0;
    const char *body = g_bytes_get_data(response->body, &size);
    g_string_append_printf(text, "Content-Length: %zu\r\nConnection: close\r\n\r\n", size);
    g_string_append_len(text, body, (gssize)size);

    send(socket, text->str, text->len, MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(socket, SHUT_WR);
}
