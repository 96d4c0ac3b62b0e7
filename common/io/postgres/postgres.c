/* A pool of libpq connections, called links, behind one bounded queue. Each link runs one call at a
 * time. */
#include "io/postgres/postgres.h"

#include <libpq-fe.h>

#include "api/metrics.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "io/dependency.h"
#include "io/postgres/queue.h"
#include "io/postgres/session.h"
#include "io/process/loop.h"
#include "io/process/worker.h"

enum {
    /* The pool is overloaded once at least QUEUE_MIN calls wait, and a new one would wait longer
     * than QUEUE_AIM_MS. A call that has waited QUEUE_WAIT_MS is refused. */
    QUEUE_MIN = 512,
    QUEUE_AIM_MS = 250,
    QUEUE_WAIT_MS = 1000,
    /* This is a second longer than the statement_timeout, whose error also proves that nothing was
     * committed. */
    ANSWER_WAIT_MS = 5000,
    TICK_MS = 100,
};

/* The build embeds the files of sql/ as this table. */
extern const struct embedded sql_files[];

struct link {
    enum { LINK_DOWN, LINK_CONNECTING, LINK_UP } state;
    PGconn *connection;
    struct event *readable, *writable;
    GHashTable *prepared; /* the names of the functions prepared on this connection */
    struct postgres_call *call;
    /* What the query in flight does for that call. */
    enum { CONFIGURING, PREPARING, CALLING } step;
    /* Whether a pooler such as PgBouncer stands before the server. sql/session.sql finds that
     * out. */
    enum { PATH_UNKNOWN, PATH_DIRECT, PATH_POOLED } path;
    PGresult *result;
};

static struct {
    const char *application;
    struct dependency dependency;
    struct link *links;
    int64_t size;
    GQueue idle;
    double usual_call_ms; /* a moving average */
    int links_up;
    struct series *waits;
} pool;

static void link_drop(struct link *link, const char *reason)
{
    g_autofree char *cause = g_strchomp(g_strdup(reason));
    struct postgres_call *call = link->call;
    event_free(link->readable);
    event_free(link->writable);
    PQclear(link->result);
    PQfinish(link->connection);
    g_hash_table_unref(link->prepared);
    *link = (struct link){ LINK_DOWN };
    g_queue_remove(&pool.idle, link);
    if (--pool.links_up == 0)
        dependency_lost(&pool.dependency, cause);
    if (!call)
        return;
    postgres_queue_release(call);
    dependency_failed(&pool.dependency, call->request, PROBLEM_outcome_unknown, cause);
}

static void link_flush(evutil_socket_t unused, short events, void *context)
{
    struct link *link = context;
    int unsent = PQflush(link->connection);
    if (unsent < 0)
        link_drop(link, PQerrorMessage(link->connection));
    else if (unsent)
        event_add(link->writable, NULL);
}

/* The settings are not given at the connection's start, where PgBouncer would refuse them and any
 * `options` in the operator's address would replace them. */
static int link_send_settings(struct link *link)
{
    g_autofree char *process = g_strdup_printf("%d", PQbackendPID(link->connection));
    return PQsendQueryParams(link->connection, embedded_find(sql_files, "session.sql")->text, 1,
                             NULL, (const char *[]){ process }, NULL, NULL, 0);
}

static char *call_query(const struct postgres_call *call)
{
    return g_strconcat("SELECT * FROM ", call->function, "($1)", NULL);
}

static int link_send_preparation(struct link *link)
{
    g_autofree char *query = call_query(link->call);
    return PQsendPrepare(link->connection, link->call->function, query, 1, NULL);
}

/* A pooler may run each transaction in another session, so nothing can be prepared or set ahead.
 * The settings and the call go together, as one transaction in one round trip. */
static int link_send_pooled(struct link *link)
{
    g_autofree char *query = call_query(link->call);
    return PQenterPipelineMode(link->connection) && link_send_settings(link) &&
           PQsendQueryParams(link->connection, query, 1, NULL, &link->call->argument, NULL, NULL,
                             0) &&
           PQpipelineSync(link->connection);
}

/* Sends the next query that the link's call needs. The first call on a link, and the first call of
 * each function on it, take one more round trip. */
static int link_send_step(struct link *link)
{
    const struct postgres_call *call = link->call;
    link->step = link->path == PATH_UNKNOWN ? CONFIGURING : CALLING;
    if (link->path == PATH_UNKNOWN)
        return link_send_settings(link);
    if (link->path == PATH_POOLED)
        return link_send_pooled(link);
    if (g_hash_table_contains(link->prepared, call->function))
        return PQsendQueryPrepared(link->connection, call->function, 1, &call->argument, NULL, NULL,
                                   0);
    link->step = PREPARING;
    return link_send_preparation(link);
}

static void link_send(struct link *link)
{
    if (link_send_step(link))
        link_flush(-1, 0, link);
    else
        link_drop(link, PQerrorMessage(link->connection));
}

static void link_take(struct link *link, struct postgres_call *call)
{
    int64_t now_us = clock_steady_us();
    series_observe(pool.waits, (double)(now_us - call->since_us) / 1e6);
    call->since_us = now_us;
    link->call = call;
    link_send(link);
}

/* Gives waiting calls to idle links. The most recently used link goes first, as its plans are
 * cached. */
static void pool_dispatch(void)
{
    struct postgres_call *call;
    while (pool.idle.length > 0 && (call = postgres_queue_next()))
        link_take(g_queue_pop_head(&pool.idle), call);
}

/* The server answered with an error, so the transaction did not commit. The listed classes of
 * SQLSTATE may pass by themselves: a lost connection, a read-only server, a deadlock, a lack of
 * resources, a lock or statement timeout, a system fault. Any other is a bug. */
static void call_fail(struct postgres_call *call, const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    bool is_transient =
        !state || strstr("08 25 40 53 55 57 58", (char[]){ state[0], state[1], '\0' });
    g_autofree char *cause = g_strdup_printf("%s: %s", call->function, message ? message : "?");
    dependency_failed(&pool.dependency, call->request,
                      is_transient ? PROBLEM_unavailable : PROBLEM_internal_error, cause);
}

static void call_succeed(struct postgres_call *call, const PGresult *result)
{
    struct row row = row_of(PQgetvalue(result, 0, 0),
                            PQgetisnull(result, 0, 1) ? NULL : PQgetvalue(result, 0, 1));
    row.notes = PQgetisnull(result, 0, 2) ? NULL : PQgetvalue(result, 0, 2);
    dependency_answered(&pool.dependency, call->request, call->since_us);
    call->then(call->request, &row);
}

/* Returns true if the result is the success of a step that comes before the call itself. */
static bool link_note_setup_step(struct link *link)
{
    ExecStatusType status = PQresultStatus(link->result);
    if (link->step == CONFIGURING && status == PGRES_TUPLES_OK)
        link->path = *PQgetvalue(link->result, 0, 0) == 't' ? PATH_POOLED : PATH_DIRECT;
    else if (link->step == PREPARING && status == PGRES_COMMAND_OK)
        g_hash_table_add(link->prepared, (char *)link->call->function);
    else
        return false;
    return true;
}

static void link_finish(struct link *link)
{
    if (link_note_setup_step(link)) {
        g_clear_pointer(&link->result, PQclear);
        link_send(link);
        return;
    }
    struct postgres_call *call = g_steal_pointer(&link->call);
    PGresult *result = g_steal_pointer(&link->result);
    pool.usual_call_ms +=
        ((double)(clock_steady_us() - call->since_us) / 1000 - pool.usual_call_ms) / 64;
    /* 25006 means a write to a read-only server, so a failover has made this one a standby. */
    bool demoted = g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), "25006") == 0;
    if (demoted)
        link_drop(link, "the server has become read-only");
    else
        g_queue_push_head(&pool.idle, link);
    postgres_queue_release(call);
    pool_dispatch();

    if (PQresultStatus(result) == PGRES_TUPLES_OK && PQntuples(result) == 1 &&
        PQnfields(result) == 3)
        call_succeed(call, result);
    else
        call_fail(call, result);
    PQclear(result);
}

/* Only the last result counts, because a commit that fails adds an error after the rows. A call
 * ends when the server is ready for the next, so a connection that dies before then leaves the
 * outcome unknown. */
static void link_on_readable(evutil_socket_t unused, short events, void *context)
{
    struct link *link = context;
    bool alive = PQconsumeInput(link->connection);
    while (alive && link->call && !PQisBusy(link->connection)) {
        PGresult *result = PQgetResult(link->connection);
        alive = PQstatus(link->connection) == CONNECTION_OK;
        ExecStatusType status = PQresultStatus(result);
        bool is_ready = link->path == PATH_POOLED ? status == PGRES_PIPELINE_SYNC : !result;
        bool tells_outcome = result && !is_ready && status != PGRES_PIPELINE_ABORTED;
        PQclear(tells_outcome ? link->result : result);
        if (tells_outcome)
            link->result = result;
        if (is_ready && alive) {
            link_finish(link);
            return;
        }
    }
    if (!alive)
        link_drop(link, PQerrorMessage(link->connection));
}

/* This runs on a worker, because libpq blocks to resolve names, and keeps to its timeout only when
 * it connects in blocking mode. */
static void link_connect(void *context)
{
    struct link *link = context;
    link->connection = postgres_connect(pool.application);
}

static void link_on_connected(void *context)
{
    struct link *link = context;
    if (PQstatus(link->connection) != CONNECTION_OK) {
        g_autofree char *cause = g_strchomp(g_strdup(PQerrorMessage(link->connection)));
        if (pool.links_up == 0)
            dependency_lost(&pool.dependency, cause);
        PQfinish(link->connection);
        *link = (struct link){ LINK_DOWN };
        return;
    }
    int socket = PQsocket(link->connection);
    PQsetnonblocking(link->connection, true);
    link->state = LINK_UP;
    link->prepared = g_hash_table_new(g_str_hash, g_str_equal);
    link->readable = event_new(loop_base(), socket, EV_READ | EV_PERSIST, link_on_readable, link);
    link->writable = event_new(loop_base(), socket, EV_WRITE, link_flush, link);
    event_add(link->readable, NULL);
    if (pool.links_up++ == 0)
        dependency_restored(&pool.dependency);
    g_queue_push_tail(&pool.idle, link);
    pool_dispatch();
}

static void call_refuse(const struct postgres_call *call)
{
    dependency_refused(&pool.dependency, call->request,
                       pool.dependency.in_outage ? PROBLEM_unavailable : PROBLEM_overloaded);
}

/* Drops a link whose call got no answer, and all idle links too. The server may have been replaced,
 * and each of them would otherwise take just as long to find that out. */
static void link_give_up(struct link *link)
{
    while (pool.idle.length > 0)
        link_drop(g_queue_peek_head(&pool.idle), "no answer in time");
    link_drop(link, "no answer in time");
}

/* Enforces the deadlines, and reconnects. While the server is down, only the first link tries
 * it. */
static void pool_on_tick(evutil_socket_t unused, short events, void *context)
{
    for (struct link *link = pool.links; link < pool.links + pool.size; link++) {
        if (postgres_call_is_older(link->call, ANSWER_WAIT_MS))
            link_give_up(link);
        if (link->state == LINK_DOWN && (pool.links_up > 0 || link == pool.links)) {
            link->state = LINK_CONNECTING;
            worker_run(link_connect, link_on_connected, link);
        }
    }
    postgres_queue_expire(pool.dependency.in_outage ? 0 : QUEUE_WAIT_MS, call_refuse);
    pool_dispatch();
}

void postgres_start(const char *application, int64_t connections)
{
    static struct metric waits = { "flagfall_pool_wait_seconds", METRIC_HISTOGRAM,
                                   "Time that a call waited for a PostgreSQL connection.",
                                   latency_bounds_s };
    postgres_check_url();
    pool.application = application;
    pool.size = connections;
    pool.links = g_new0(struct link, pool.size);
    postgres_queue_start((int)connections);
    pool.waits = metric_series(&waits);
    dependency_init(&pool.dependency, "postgres");
    pool_on_tick(-1, 0, NULL);
    timer_repeat(TICK_MS, pool_on_tick, NULL);
}

bool postgres_is_up(void)
{
    return pool.links_up > 0 && !pool.dependency.in_outage;
}

bool postgres_is_overloaded(void)
{
    unsigned waiting = postgres_queue_length();
    double wait_ms = waiting * pool.usual_call_ms / (double)pool.size;
    return waiting >= POSTGRES_QUEUE_MAX || (waiting >= QUEUE_MIN && wait_ms > QUEUE_AIM_MS);
}

struct next await_pg(struct request *request, const char *function, json_t *argument, row_step then)
{
    json_auto_t *owned = argument ? argument : json_object();
    if ((pool.links_up == 0 && pool.dependency.in_outage) || !dependency_admits(&pool.dependency))
        return dependency_refused(&pool.dependency, request, PROBLEM_unavailable);
    if (postgres_queue_is_full(request))
        return dependency_refused(&pool.dependency, request, PROBLEM_overloaded);

    struct postgres_call *call = ARENA_NEW(&request->arena, struct postgres_call, 1);
    const char *text = arena_own(&request->arena, json_text(owned), g_free);
    *call = (struct postgres_call){ request, function, text, then, clock_steady_us() };
    struct next next = request_wait(request);
    postgres_queue_add(call);
    pool_dispatch();
    return next;
}
