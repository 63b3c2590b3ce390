/* The table of routes, and who may use each. */
#pragma once

#include "server/http/request.h"

typedef enum {
    ACCESS_OPEN,
    ACCESS_LINK,  /* anyone who knows the trace's id */
    ACCESS_TOKEN, /* anyone with a token */
    ACCESS_OWNER, /* the token of the trace's owner */
} Access;

/* Fills in the request's response, or fails. */
typedef bool (*Handler)(Request *request, GError **error);

struct Route {
    const char *method;
    const char *pattern; /* {id} is one step of the path, and {rest} all that remains */
    Access access;
    Handler answer;
    const char *parameters; /* with spaces between; NULL leaves the check to the handler */
    bool is_upload;
};

/* Settles all that the headers can: the route, the owner, the trace and the parameters. */
bool routes_admit(Request *request, const char *path, GError **error);
