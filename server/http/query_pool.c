#include "server/http/query_pool.h"

/* More than the six connections of one browser, so that no viewer can hold them all. */
enum {
    QUERY_THREADS = 8
};

typedef struct {
    Request *request;
    Handler handler;
    GError **error;
    bool ok;
    GAsyncQueue *done;
} Task;

static void run_task(void *pointer, G_GNUC_UNUSED void *context) {
    Task *task = pointer;
    task->ok = !g_cancellable_set_error_if_cancelled(task->request->cancellable, task->error) &&
               task->handler(task->request, task->error);
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(task->done); /* the push ends the task's life */
    g_async_queue_push(done, task);
}

GThreadPool *query_pool_new(GError **error) {
    return g_thread_pool_new(run_task, NULL, QUERY_THREADS, TRUE, error);
}

bool query_pool_run(Request *request, Handler handler, GError **error) {
    request_cancellable(request); /* starts watching the client while the task waits */
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    Task task = {.request = request, .handler = handler, .error = error, .done = done};
    g_thread_pool_push(request->service->query_pool, &task, NULL);
    g_async_queue_pop(done);
    return task.ok;
}
