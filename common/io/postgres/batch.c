/* Keeps a queue for each item for as long as it has requests, with one batch of it in PostgreSQL at
 * a time. */
#include "io/postgres/batch.h"

#include <math.h>

#include "api/metrics.h"
#include "base/clock.h"
#include "io/postgres/command.h"
#include "io/process/loop.h"

enum { WAITING_MAX = 16384, WAIT_MAX_MS = 3000 };

/* One request, in a queue or in a batch. */
struct member {
    GList link;
    struct request *request;
    json_t *entry;
    row_step then;
};

struct queue {
    char *name; /* its function, a space, and its id */
    const struct batching *batching;
    GQueue waiting;
    struct event *start;
};

struct batch {
    struct queue *queue;
    GQueue members;
};

static GHashTable *queues;
static size_t all_waiting;

static const char *member_key(const struct member *member)
{
    return http_header(&member->request->http, HEADER_IDEMPOTENCY_KEY);
}

/* A retry under the same idempotency key must find the first request's answer committed, so it has
 * to wait for a later batch. */
static bool member_repeats_key(const struct member *member, GHashTable *keys)
{
    return member_key(member) &&
           !g_hash_table_add(
               keys, g_strconcat(member_key(member), "\n", member->request->caller.id, NULL));
}

static void batch_fill(struct batch *batch)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t too_old_us = clock_steady_us() - WAIT_MAX_MS * INT64_C(1000);
    GQueue *waiting = &batch->queue->waiting;
    unsigned most = batch->queue->batching->size_max;
    for (GList *link = waiting->head, *next; link && batch->members.length < most; link = next) {
        next = link->next;
        struct member *member = link->data;
        bool is_late = member->request->started_us < too_old_us;
        if (!is_late && member_repeats_key(member, keys))
            continue;
        g_queue_unlink(waiting, link);
        all_waiting--;
        if (is_late)
            reply_problem(member->request, PROBLEM_overloaded, NULL);
        else
            g_queue_push_tail_link(&batch->members, link);
    }
}

static void column_append(json_t *columns, const char *name, json_t *value)
{
    json_t *column = json_object_get(columns, name);
    if (!column)
        json_object_set_new(columns, name, column = json_array());
    json_array_append_new(column, value);
}

static void columns_add_callers(json_t *columns, const struct batch *batch)
{
    const GList *keyed = batch->members.head;
    while (keyed && !member_key(keyed->data))
        keyed = keyed->next;
    for (const GList *link = batch->members.head; link; link = link->next) {
        const struct member *member = link->data;
        column_append(columns, "callers", json_string(member->request->caller.id));
        if (!keyed)
            continue;
        g_autofree char *fingerprint =
            member_key(member) ? request_fingerprint(member->request) : NULL;
        column_append(columns, "keys", json_pack("s?", member_key(member)));
        column_append(columns, "fingerprints", json_pack("s?", fingerprint));
    }
}

static json_t *batch_columns(const struct batch *batch)
{
    json_t *columns = json_pack("{s:s}", "id", strchr(batch->queue->name, ' ') + 1);
    for (const GList *link = batch->members.head; link; link = link->next) {
        const struct member *member = link->data;
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (member->entry, name, value)
            column_append(columns, name, json_incref(value));
    }
    if (batch->queue->batching->lists_callers)
        columns_add_callers(columns, batch);
    return columns;
}

static void queue_send(struct queue *queue);

/* The next batch leaves first, so that PostgreSQL works while the replies go out. */
static struct next batch_on_committed(struct request *request, const struct row *row)
{
    struct batch *batch = request->state;
    const struct batching *batching = batch->queue->batching;
    queue_send(batch->queue);
    if (batching->on_committed)
        batching->on_committed(request, row);
    const json_t *answer = row_json(request, row);
    const json_t *outcomes = json_array_get(answer, 0);
    const json_t *bodies = json_array_get(answer, 1);
    for (size_t i = 0; batch->members.length > 0; i++) {
        const struct member *member = g_queue_pop_head_link(&batch->members)->data;
        struct row own = row_of(json_string_value(json_array_get(outcomes, i)),
                                json_string_value(json_array_get(bodies, i)));
        own.notes = json_string_value(json_array_get(json_array_get(answer, 2), i));
        member->then(member->request, &own);
    }
    return reply_empty(request);
}

static struct next batch_on_failure(struct request *request, enum problem problem)
{
    struct batch *batch = request->state;
    while (batch->members.length > 0) {
        const struct member *member = g_queue_pop_head_link(&batch->members)->data;
        request_fail(member->request, problem, request->cause);
    }
    timer_start(batch->queue->start, 0);
    return reply_empty(request);
}

/* Sends the queue's next batch. If there is nothing to send, the queue is freed. */
static void queue_send(struct queue *queue)
{
    static const double bounds[] = { 1, 4, 16, 64, 256, 512, INFINITY };
    static struct metric sizes = { "flagfall_batch_size", METRIC_HISTOGRAM,
                                   "Requests decided by one transaction.", bounds };
    struct batch batch = { queue };
    batch_fill(&batch);
    if (batch.members.length == 0) {
        g_hash_table_remove(queues, queue->name);
        return;
    }
    series_observe(metric_series(&sizes), batch.members.length);
    struct request *request = request_new();
    request->state = arena_own(&request->arena, g_memdup2(&batch, sizeof batch), g_free);
    request->on_failure = batch_on_failure;
    await_pg(request, queue->batching->function, batch_columns(&batch), batch_on_committed);
}

static void queue_on_start(evutil_socket_t unused, short events, void *queue)
{
    queue_send(queue);
}

static void queue_free(void *context)
{
    struct queue *queue = context;
    event_free(queue->start);
    g_free(queue->name);
    g_free(queue);
}

/* Finds or makes a queue. A new one sends its first batch only after the sockets that are ready now
 * have been read, so that requests which arrived together share it. */
static struct queue *queue_for(const struct batching *batching, const char *id)
{
    if (!queues)
        queues = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, queue_free);
    g_autofree char *name = g_strconcat(batching->function, " ", id, NULL);
    struct queue *queue = g_hash_table_lookup(queues, name);
    if (queue)
        return queue;
    queue = g_new(struct queue, 1);
    *queue = (struct queue){ g_steal_pointer(&name), batching,
                             .start = evtimer_new(loop_base(), queue_on_start, queue) };
    g_hash_table_insert(queues, queue->name, queue);
    event_active(queue->start, 0, 0);
    return queue;
}

struct next await_batch(struct request *request, const struct batching *batching,
                        const char *queue_id, json_t *entry, row_step then)
{
    json_keep(&request->arena, entry);
    if (all_waiting >= WAITING_MAX)
        return reply_problem(request, PROBLEM_overloaded, NULL);
    struct member *member = ARENA_NEW(&request->arena, struct member, 1);
    *member = (struct member){ { member }, request, entry, then };
    g_queue_push_tail_link(&queue_for(batching, queue_id)->waiting, &member->link);
    all_waiting++;
    return request_wait(request);
}
