/* hiredis's plain context on our loop. Its async layer has no deadlines and writes a turn late. */
#include "io/redis_link.h"

#include <fcntl.h>

#include "io/loop.h"
#include "io/redis.h"
#include "io/worker.h"

enum { RETRY_MS = 100, DEFAULT_PORT = 6379 };
static const struct timeval connect_timeout = { .tv_sec = 2 };

static const char *redis_url;
const struct setting redis_settings[] = {
    SETTING("redis-url", redis_url, "Redis's address: redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]."),
    { 0 },
};

static GUri *address;

/* Returns the fault of a blocking command, or NULL. */
static char *reply_fault_text(redisContext *context, redisReply *reply)
{
    char *fault = !reply                             ? g_strdup(context->errstr)
                  : reply->type == REDIS_REPLY_ERROR ? g_strdup(reply->str)
                                                     : NULL;
    freeReplyObject(reply);
    return fault;
}

static char *context_greet(redisContext *context)
{
    const char *user = g_uri_get_user(address);
    const char *password = g_uri_get_password(address);
    const char *path = g_uri_get_path(address);
    char *fault = NULL;
    if (password)
        fault = reply_fault_text(
            context, redisCommand(context, "AUTH %s %s", *user ? user : "default", password));
    if (!fault && strlen(path) > 1)
        fault = reply_fault_text(context, redisCommand(context, "SELECT %s", path + 1));
    return fault ? fault : reply_fault_text(context, redisCommand(context, "PING"));
}

/* On a worker, since hiredis blocks to resolve a name. */
static void link_connect(void *context)
{
    struct redis_link *link = context;
    int port = g_uri_get_port(address);
    link->context = redisConnectWithTimeout(g_uri_get_host(address), port < 0 ? DEFAULT_PORT : port,
                                            connect_timeout);
    if (link->context->err || redisSetTimeout(link->context, connect_timeout) != REDIS_OK ||
        redisEnableKeepAlive(link->context) != REDIS_OK)
        link->fault = g_strdup(link->context->errstr);
    else
        link->fault = context_greet(link->context);
}

static void link_on_readable(evutil_socket_t unused, short events, void *context)
{
    struct redis_link *link = context;
    bool alive = redisBufferRead(link->context) == REDIS_OK;
    while (alive && link->up) {
        void *reply = NULL;
        alive = redisGetReplyFromReader(link->context, &reply) == REDIS_OK;
        if (!reply)
            break;
        link->on_reply(reply);
    }
    if (!alive)
        redis_link_drop(link, link->context->errstr);
}

static void link_on_writable(evutil_socket_t unused, short events, void *context)
{
    redis_link_flush(context);
}

static void link_on_connected(void *context)
{
    struct redis_link *link = context;
    g_autofree char *fault = g_steal_pointer(&link->fault);
    if (fault) {
        redis_link_drop(link, fault);
        return;
    }
    int socket = link->context->fd;
    fcntl(socket, F_SETFL, O_NONBLOCK);
    link->context->flags &= ~REDIS_BLOCK;
    link->readable = event_new(loop_base(), socket, EV_READ | EV_PERSIST, link_on_readable, link);
    link->writable = event_new(loop_base(), socket, EV_WRITE, link_on_writable, link);
    event_add(link->readable, NULL);
    link->up = true;
    link->on_up();
}

static void link_on_retry(evutil_socket_t unused, short events, void *link)
{
    worker_run(link_connect, link_on_connected, link);
}

void redis_link_start(struct redis_link *link)
{
    if (!address)
        address = g_uri_parse(redis_url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!address || strcmp(g_uri_get_scheme(address), "redis") != 0 || !g_uri_get_host(address))
        settings_refuse("redis-url", "must look like redis://:PASSWORD@HOST:PORT");
    link->retry = evtimer_new(loop_base(), link_on_retry, link);
    timer_start(link->retry, 0);
}

void redis_link_append(struct redis_link *link, const char *bytes, size_t length)
{
    redisAppendFormattedCommand(link->context, bytes, length);
}

void redis_link_flush(struct redis_link *link)
{
    int done = 0;
    if (redisBufferWrite(link->context, &done) != REDIS_OK)
        redis_link_drop(link, link->context->errstr);
    else if (!done)
        event_add(link->writable, NULL);
}

void redis_link_drop(struct redis_link *link, const char *cause)
{
    g_autofree char *kept_cause = g_strdup(cause);
    g_clear_pointer(&link->readable, event_free);
    g_clear_pointer(&link->writable, event_free);
    g_clear_pointer(&link->context, redisFree);
    link->up = false;
    timer_start(link->retry, RETRY_MS);
    link->on_down(kept_cause);
}
