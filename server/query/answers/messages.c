/* The messages in flight during a window: page by page, or thinned to a number worth drawing. */
#include "server/query/answers/answers.h"
#include "server/query/answers/message_tables.h"
#include "server/query/parameters.h"
#include "server/query/read/message_search.h"

#include <inttypes.h>

static void write_estimate(Reply *reply, bool is_sampled, int64_t total) {
    reply_bool(reply_key(reply, "sampled"), is_sampled);
    reply_integer(reply_key(reply, "estimated_total"), total);
}

static void write_sample(Query *query, const MessageFilter *filter, int64_t limit) {
    if (parameter_text(query, "after")) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "a sample has no pages: leave out after or sample");
    }
    MessageSample sample = messages_sample(query, filter, limit);
    g_autoptr(GArray) numbers = sample.numbers;
    messages_write(query, numbers);
    reply_bool(reply_key(&query->reply, "truncated"), !sample.is_complete);
    reply_null(reply_key(&query->reply, "next"));
    write_estimate(&query->reply, !sample.is_complete, sample.estimated_total);
    if (!sample.is_complete) {
        query->notice = g_strdup_printf("This is a sample of about %" PRId64
                                        " messages. Leave out sample to page through all of them.",
                                        sample.estimated_total);
    }
}

static int64_t estimate_total(Query *query, const MessageFilter *filter) {
    MessageSample sample = messages_sample(query, filter, 0);
    g_array_unref(sample.numbers);
    return sample.estimated_total;
}

static void write_page(Query *query, const MessageFilter *filter, int64_t limit) {
    int64_t after = parameter_after(query);
    g_autoptr(GArray) numbers = messages_list(query, filter, after, limit + 1);
    int64_t total = numbers->len;
    int64_t next = NO_NEXT_PAGE;
    if (numbers->len > limit) {
        next = g_array_index(numbers, int64_t, limit - 1);
        g_array_set_size(numbers, (guint)limit);
    }
    if (after >= 0 || next != NO_NEXT_PAGE) {
        int64_t estimate = estimate_total(query, filter);
        total = MAX(total, estimate);
    }
    messages_write(query, numbers);
    query_end_page(query, next);
    write_estimate(&query->reply, false, total);
}

void answer_messages(Query *query) {
    g_auto(LocationSet) locations = parameter_locations(query);
    MessageFilter filter = {.window = parameter_window(query), .locations = &locations};
    int64_t limit = parameter_limit(query);
    if (parameter_flag(query, "sample")) {
        write_sample(query, &filter, limit);
    } else {
        write_page(query, &filter, limit);
    }
}

void answer_message(Query *query) {
    if (!message_write(query, query->path_id)) {
        query_fail(query, QUERY_ERROR_NOT_FOUND, "this trace has no message %" PRId64,
                   query->path_id);
    }
}
