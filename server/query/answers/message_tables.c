#include "server/query/answers/message_tables.h"

#include "server/query/read/message_search.h"

static void write_unmatched(Query *query, int64_t id) {
    enum {
        IS_SEND = 3
    };
    sqlite3_stmt *row = query_row(query,
                                  "SELECT id, location, peer, is_send, time_ns, bytes, tag "
                                  "FROM unmatched_messages WHERE id = ?1",
                                  id, "unmatched_messages");
    if (row) {
        reply_columns(&query->reply, row, 0, IS_SEND);
        reply_bool(&query->reply, sqlite3_column_int(row, IS_SEND));
        reply_columns(&query->reply, row, IS_SEND + 1, sqlite3_column_count(row));
    }
}

static const char *const MATCHED[] = {
    "id",    "sender", "receiver",     "send_ns",           "receive_ns",
    "bytes", "tag",    "communicator", "communicator_name", NULL};

static const char MATCHED_SQL[] =
    "SELECT messages.id, sender, receiver, send_ns, receive_ns, bytes, tag, communicator, name "
    "FROM messages LEFT JOIN communicators ON communicators.id = communicator "
    "WHERE messages.id = ?1";

bool message_write(Query *query, int64_t id) {
    sqlite3_stmt *row = QUERY_START(query, MATCHED_SQL, id);
    if (!query_step(query, row)) {
        return false;
    }
    reply_begin_record(&query->reply, "message", MATCHED);
    reply_row(&query->reply, row);
    reply_end_table(&query->reply);
    return true;
}

void messages_write(Query *query, const GArray *numbers) {
    static const char *const UNMATCHED[] = {"id",      "location", "peer", "is_send",
                                            "time_ns", "bytes",    "tag",  NULL};
    int64_t first_unmatched = messages_first_unmatched(query);
    const int64_t *number = (const int64_t *)numbers->data;
    guint i = 0;
    reply_begin_table(&query->reply, "messages", MATCHED);
    for (; i < numbers->len && number[i] < first_unmatched; i++) {
        query_write_row(query, MATCHED_SQL, number[i], "messages");
    }
    reply_end_table(&query->reply);
    reply_begin_table(&query->reply, "unmatched", UNMATCHED);
    for (; i < numbers->len; i++) {
        write_unmatched(query, number[i] - first_unmatched);
    }
    reply_end_table(&query->reply);
}
