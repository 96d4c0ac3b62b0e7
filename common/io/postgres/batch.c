/* Keeps each line for as long as it has requests, with one batch of it out at a time. */
#include "io/postgres/batch.h"

#include <math.h>

#include "api/metrics.h"
#include "base/clock.h"
#include "io/postgres/command.h"
#include "io/process/loop.h"

enum { WAITING_MAX = 16384, WAIT_MAX_MS = 3000 };

struct turn {
    GList link;
    struct request *request;
    json_t *entry;
    row_step then;
};

struct line {
    char *name; /* its function, a space, and its id */
    const struct batching *batching;
    GQueue waiting;
    struct event *start;
};

struct batch {
    struct line *line;
    GQueue turns;
};

static GHashTable *lines;
static size_t all_waiting;

static const char *turn_key(const struct turn *turn)
{
    return http_header(&turn->request->http, HEADER_IDEMPOTENCY_KEY);
}

/* A twin must find the first one's answer committed, so it goes in a later batch. */
static bool turn_is_twin(const struct turn *turn, GHashTable *keys)
{
    return turn_key(turn) && !g_hash_table_add(keys, g_strconcat(turn_key(turn), "\n",
                                                                 turn->request->caller.id, NULL));
}

static void batch_fill(struct batch *batch)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t too_old_us = clock_steady_us() - WAIT_MAX_MS * INT64_C(1000);
    GQueue *waiting = &batch->line->waiting;
    unsigned most = batch->line->batching->size_max;
    for (GList *link = waiting->head, *next; link && batch->turns.length < most; link = next) {
        next = link->next;
        struct turn *turn = link->data;
        bool is_late = turn->request->started_us < too_old_us;
        if (!is_late && turn_is_twin(turn, keys))
            continue;
        g_queue_unlink(waiting, link);
        all_waiting--;
        if (is_late)
            reply_problem(turn->request, PROBLEM_overloaded, NULL);
        else
            g_queue_push_tail_link(&batch->turns, link);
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
    const GList *keyed = batch->turns.head;
    while (keyed && !turn_key(keyed->data))
        keyed = keyed->next;
    for (const GList *link = batch->turns.head; link; link = link->next) {
        const struct turn *turn = link->data;
        column_append(columns, "callers", json_string(turn->request->caller.id));
        if (!keyed)
            continue;
        g_autofree char *fingerprint = turn_key(turn) ? request_fingerprint(turn->request) : NULL;
        column_append(columns, "keys", json_pack("s?", turn_key(turn)));
        column_append(columns, "fingerprints", json_pack("s?", fingerprint));
    }
}

static json_t *batch_columns(const struct batch *batch)
{
    json_t *columns = json_pack("{s:s}", "id", strchr(batch->line->name, ' ') + 1);
    for (const GList *link = batch->turns.head; link; link = link->next) {
        const struct turn *turn = link->data;
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (turn->entry, name, value)
            column_append(columns, name, json_incref(value));
    }
    if (batch->line->batching->lists_callers)
        columns_add_callers(columns, batch);
    return columns;
}

static void line_send(struct line *line);

/* The next batch leaves first, so that PostgreSQL works while the replies go out. */
static struct next batch_on_committed(struct request *request, const struct row *row)
{
    struct batch *batch = request->state;
    const struct batching *batching = batch->line->batching;
    line_send(batch->line);
    if (batching->on_committed)
        batching->on_committed(request, row);
    const json_t *answer = row_json(request, row);
    const json_t *outcomes = json_array_get(answer, 0);
    const json_t *bodies = json_array_get(answer, 1);
    for (size_t i = 0; batch->turns.length > 0; i++) {
        const struct turn *turn = g_queue_pop_head_link(&batch->turns)->data;
        struct row own = row_of(json_string_value(json_array_get(outcomes, i)),
                                json_string_value(json_array_get(bodies, i)));
        own.notes = json_string_value(json_array_get(json_array_get(answer, 2), i));
        turn->then(turn->request, &own);
    }
    return reply_empty(request);
}

static struct next batch_on_failure(struct request *request, enum problem problem)
{
    struct batch *batch = request->state;
    while (batch->turns.length > 0) {
        const struct turn *turn = g_queue_pop_head_link(&batch->turns)->data;
        request_fail(turn->request, problem, request->cause);
    }
    timer_start(batch->line->start, 0);
    return reply_empty(request);
}

/* A line that has nothing to send is gone afterwards. */
static void line_send(struct line *line)
{
    static const double bounds[] = { 1, 4, 16, 64, 256, 512, INFINITY };
    static struct metric sizes = { "flagfall_batch_size", METRIC_HISTOGRAM,
                                   "Requests decided by one transaction.", bounds };
    struct batch batch = { line };
    batch_fill(&batch);
    if (batch.turns.length == 0) {
        g_hash_table_remove(lines, line->name);
        return;
    }
    series_observe(metric_series(&sizes), batch.turns.length);
    struct request *request = request_new();
    request->state = arena_own(&request->arena, g_memdup2(&batch, sizeof batch), g_free);
    request->on_failure = batch_on_failure;
    await_pg(request, line->batching->function, batch_columns(&batch), batch_on_committed);
}

static void line_on_start(evutil_socket_t unused, short events, void *line)
{
    line_send(line);
}

static void line_free(void *context)
{
    struct line *line = context;
    event_free(line->start);
    g_free(line->name);
    g_free(line);
}

/* A new line's first batch leaves after the sockets that are ready now have been read. */
static struct line *line_for(const struct batching *batching, const char *id)
{
    if (!lines)
        lines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, line_free);
    g_autofree char *name = g_strconcat(batching->function, " ", id, NULL);
    struct line *line = g_hash_table_lookup(lines, name);
    if (line)
        return line;
    line = g_new(struct line, 1);
    *line = (struct line){ g_steal_pointer(&name), batching,
                           .start = evtimer_new(loop_base(), line_on_start, line) };
    g_hash_table_insert(lines, line->name, line);
    event_active(line->start, 0, 0);
    return line;
}

struct next await_batch(struct request *request, const struct batching *batching,
                        const char *line_id, json_t *entry, row_step then)
{
    json_keep(&request->arena, entry);
    if (all_waiting >= WAITING_MAX)
        return reply_problem(request, PROBLEM_overloaded, NULL);
    struct turn *turn = ARENA_NEW(&request->arena, struct turn, 1);
    *turn = (struct turn){ { turn }, request, entry, then };
    g_queue_push_tail_link(&line_for(batching, line_id)->waiting, &turn->link);
    all_waiting++;
    return request_wait(request);
}
