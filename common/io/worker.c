/* A GLib thread pool that reports back through an eventfd. */
#include "io/worker.h"

#include <sys/eventfd.h>

#include "base/assertion.h"
#include "io/loop.h"

struct task {
    void (*work)(void *context);
    void (*done)(void *context);
    void *context;
};

static struct {
    GThreadPool *pool;
    GAsyncQueue *finished;
    int bell;
} workers;

static void task_run(void *item, void *unused)
{
    struct task *task = item;
    task->work(task->context);
    g_async_queue_push(workers.finished, task);
    eventfd_write(workers.bell, 1);
}

static void workers_on_bell(evutil_socket_t bell, short events, void *unused)
{
    eventfd_read(bell, &(eventfd_t){ 0 });
    for (struct task *task; (task = g_async_queue_try_pop(workers.finished)); g_free(task))
        task->done(task->context);
}

/* There is a thread for every task, because every caller bounds its own. */
static void workers_start(void)
{
    workers.bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    ASSERT(workers.bell >= 0);
    workers.finished = g_async_queue_new();
    workers.pool = g_thread_pool_new(task_run, NULL, -1, false, NULL);
    event_add(event_new(loop_base(), workers.bell, EV_READ | EV_PERSIST, workers_on_bell, NULL),
              NULL);
}

void worker_run(void (*work)(void *context), void (*done)(void *context), void *context)
{
    if (!workers.pool)
        workers_start();
    struct task task = { work, done, context };
    g_thread_pool_push(workers.pool, g_memdup2(&task, sizeof task), NULL);
}

struct errand {
    struct request *request;
    void (*work)(struct request *);
    request_step then;
};

static void errand_work(void *context)
{
    struct errand *errand = context;
    errand->work(errand->request);
}

static void errand_done(void *context)
{
    struct errand *errand = context;
    errand->then(errand->request);
}

struct next await_work(struct request *request, void (*work)(struct request *), request_step then)
{
    struct errand *errand = ARENA_NEW(&request->arena, struct errand, 1);
    *errand = (struct errand){ request, work, then };
    worker_run(errand_work, errand_done, errand);
    return request_wait(request);
}

void workers_stop(void)
{
    if (workers.pool)
        g_thread_pool_free(g_steal_pointer(&workers.pool), false, true);
}
