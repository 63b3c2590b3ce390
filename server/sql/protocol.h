/* What the server and the child that runs one SQL statement tell each other.
 *
 * The child is the server's own executable, with SQL_CHILD_OPTION as its only argument. Its
 * standard input is a JSON array of SQL_CALL_FORMAT. Its exit status says what its standard output
 * holds. */
#pragma once

#define SQL_CHILD_OPTION "--sql-child"

/* For json_pack and json_unpack: the trace file (URI-escaped, since a path may be any bytes), the
 * statement, its seconds, and the parameters. */
#define SQL_CALL_FORMAT "[s, s, i, O]"

/* None is 1, which a loader or a sanitizer may give. */
typedef enum {
    SQL_EXIT_WHOLE = 0, /* the reply */
    SQL_EXIT_CUT = 10,  /* the reply, which ends at `limit` rows */
    SQL_EXIT_REFUSED,   /* a message for the client */
    SQL_EXIT_FAILED,    /* a message for the log */
} SqlExit;
