#include "server/query/answers/answers.h"

void answer_costs(Query *query) {
    query_fail(query, QUERY_ERROR_NOT_FOUND, "costs are not built yet");
}
