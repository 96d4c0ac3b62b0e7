/* Starts a thread for each task, which wakes the loop through an eventfd when it is done. There is
 * no pool, because tasks are rare and every caller limits how many it starts. */
#include "io/process/worker.h"

#include <sys/eventfd.h>

#include "base/assertion.h"
#include "io/process/loop.h"

struct task {
    void (*work)(void *context);
    void (*done)(void *context);
    void *context;
    GThread *thread;
};

static struct {
    int running;
    GAsyncQueue *finished;
    int wakeup;
} workers;

static void *task_run(void *item)
{
    struct task *task = item;
    task->work(task->context);
    g_async_queue_push(workers.finished, task);
    eventfd_write(workers.wakeup, 1);
    return NULL;
}

static void task_join(struct task *task)
{
    g_thread_join(task->thread);
    workers.running--;
}

static void workers_on_finished(evutil_socket_t wakeup, short events, void *unused)
{
    eventfd_read(wakeup, &(eventfd_t){ 0 });
    for (struct task *task; (task = g_async_queue_try_pop(workers.finished)); g_free(task)) {
        task_join(task);
        task->done(task->context);
    }
}

static void workers_start(void)
{
    workers.wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    ASSERT(workers.wakeup >= 0);
    workers.finished = g_async_queue_new();
    event_add(
        event_new(loop_base(), workers.wakeup, EV_READ | EV_PERSIST, workers_on_finished, NULL),
        NULL);
}

/* A thread starts only once the loop runs. Until then a daemon may exit over a bad setting or a
 * port in use, and exit() would clean up libcrypto under a thread that is using it. */
static void task_start(evutil_socket_t unused, short events, void *item)
{
    struct task *task = item;
    task->thread = g_thread_new("worker", task_run, task);
    workers.running++;
}

void worker_run(void (*work)(void *context), void (*done)(void *context), void *context)
{
    if (!workers.finished)
        workers_start();
    struct task *task = g_new(struct task, 1);
    *task = (struct task){ work, done, context };
    event_base_once(loop_base(), -1, EV_TIMEOUT, task_start, task, NULL);
}

struct request_work {
    struct request *request;
    void (*work)(struct request *);
    request_step then;
};

static void request_work_run(void *context)
{
    struct request_work *task = context;
    task->work(task->request);
}

static void request_work_done(void *context)
{
    struct request_work *task = context;
    task->then(task->request);
}

struct next await_work(struct request *request, void (*work)(struct request *), request_step then)
{
    struct request_work *task = ARENA_NEW(&request->arena, struct request_work, 1);
    *task = (struct request_work){ request, work, then };
    worker_run(request_work_run, request_work_done, task);
    return request_wait(request);
}

void workers_stop(void)
{
    while (workers.running > 0) {
        g_autofree struct task *task = g_async_queue_pop(workers.finished);
        task_join(task);
    }
}
