#include "server/http/multipart.h"

#include "server/query/query.h"

#include "server/http/routes.h"

enum {
    PARSER_BUFFER_BYTES = 128 * 1024,
    MAX_FIELD_BYTES = 4096,
};

struct Multipart {
    Request *request;
    Upload *upload;
    struct MHD_PostProcessor *parser; /* NULL once finished */
    char *part_name;                  /* the open part's file or field name; NULL before any */
    bool is_file;
    bool has_content;
    int files;
    GString *field_value;
    GError *error; /* from the parser's callback */
};

bool multipart_is_used_by(const Request *request) {
    static const char TYPE[] = MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA;
    const char *type = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    return type && g_ascii_strncasecmp(type, TYPE, strlen(TYPE)) == 0;
}

static bool fail_malformed(GError **error) {
    return http_fail(error, MHD_HTTP_BAD_REQUEST,
                     "the multipart body is malformed, or ends before its closing boundary");
}

static bool end_part(Multipart *multipart, GError **error) {
    if (!multipart->part_name || multipart->is_file) {
        return true;
    }
    const GString *value = multipart->field_value;
    return request_add_parameter(multipart->request, multipart->part_name, value->str, value->len,
                                 error);
}

static bool count_file(Multipart *multipart, GError **error) {
    int limit = multipart->request->service->settings->ingest.files;
    return ++multipart->files <= limit ||
           http_fail(error, HTTP_CONTENT_TOO_LARGE,
                     "the form holds too many files (--max-files is %d)", limit);
}

static bool begin_part(Multipart *multipart, const char *name, bool is_file, GError **error) {
    g_free(multipart->part_name);
    multipart->part_name = g_strdup(name);
    multipart->is_file = is_file;
    multipart->has_content = false;
    g_string_truncate(multipart->field_value, 0);
    if (is_file) {
        return count_file(multipart, error) && upload_next_file(multipart->upload, name, error);
    }
    return query_check_parameter_names(multipart->request->parameters,
                                       multipart->request->route->parameters, error);
}

static bool add_content(Multipart *multipart, const char *data, size_t size, GError **error) {
    multipart->has_content |= size > 0;
    if (multipart->is_file) {
        return upload_write(multipart->upload, data, size, error);
    }
    g_string_append_len(multipart->field_value, data, (gssize)size);
    return multipart->field_value->len <= MAX_FIELD_BYTES ||
           http_fail(error, MHD_HTTP_BAD_REQUEST,
                     "the part \"%.100s\" has no file name: with curl, write -F file=@TRACE",
                     multipart->part_name);
}

static enum MHD_Result on_content(void *context, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                  const char *field, const char *file_name,
                                  G_GNUC_UNUSED const char *type,
                                  G_GNUC_UNUSED const char *encoding, const char *data,
                                  uint64_t offset, size_t size) {
    Multipart *multipart = context;
    GError **error = &multipart->error;
    const char *name = file_name ? file_name : field;
    if (!name) {
        return MHD_NO;
    }
    /* The parser may report a part's start twice: with no content, and then with some. */
    bool is_new =
        offset == 0 && (multipart->has_content || g_strcmp0(name, multipart->part_name) != 0);
    if (is_new &&
        !(end_part(multipart, error) && begin_part(multipart, name, file_name != NULL, error))) {
        return MHD_NO;
    }
    return add_content(multipart, data, size, error) ? MHD_YES : MHD_NO;
}

Multipart *multipart_new(Request *request, Upload *upload, GError **error) {
    Multipart *multipart = g_new0(Multipart, 1);
    multipart->request = request;
    multipart->upload = upload;
    multipart->field_value = g_string_new(NULL);
    multipart->parser =
        MHD_create_post_processor(request->connection, PARSER_BUFFER_BYTES, on_content, multipart);
    if (!multipart->parser) {
        http_fail(error, MHD_HTTP_BAD_REQUEST, "the multipart Content-Type names no boundary");
        g_clear_pointer(&multipart, multipart_free);
    }
    return multipart;
}

bool multipart_write(Multipart *multipart, const char *data, size_t size, GError **error) {
    bool is_parsed = MHD_post_process(multipart->parser, data, size) == MHD_YES;
    if (multipart->error) {
        g_propagate_error(error, g_steal_pointer(&multipart->error));
        return false;
    }
    return is_parsed || fail_malformed(error);
}

bool multipart_finish(Multipart *multipart, GError **error) {
    bool is_whole = MHD_destroy_post_processor(g_steal_pointer(&multipart->parser)) == MHD_YES;
    return is_whole ? end_part(multipart, error) : fail_malformed(error);
}

void multipart_free(Multipart *multipart) {
    if (multipart->parser) {
        MHD_destroy_post_processor(multipart->parser);
    }
    g_free(multipart->part_name);
    g_string_free(multipart->field_value, TRUE);
    g_free(multipart);
}
