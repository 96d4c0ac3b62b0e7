/* Runs hiredis's plain context on our loop. hiredis's own asynchronous layer is not used, because
 * it has no deadlines, and sends each write a turn of the loop late. */
#include "io/redis/link.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "io/process/loop.h"
#include "io/process/worker.h"
#include "io/redis/call.h"
#include "io/redis/module.h"

enum { RETRY_MS = 100, DEFAULT_PORT = 6379, KEPT_ROOM_MAX = 1024 * 1024 };
static const struct timeval connect_timeout = { .tv_sec = 2 };

static const char *redis_url;
const struct setting redis_settings[] = {
    SETTING("redis-url", redis_url,
            "Redis's address: redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]. For a cluster, list "
            "several HOST:PORT with commas."),
    { 0 },
};

/* The addresses in the settings, as GUri. Only the first has the user and the password. */
static GPtrArray *seeds;

static uint64_t connections;

static void seeds_parse(void)
{
    seeds = g_ptr_array_new();
    const char *hosts = strrchr(redis_url, '@') ?: redis_url;
    g_auto(GStrv) parts = g_strsplit(hosts, ",", 0);
    for (size_t i = 0; i == 0 || parts[i]; i++) {
        g_autofree char *url = i ? g_strconcat("redis://", g_strstrip(parts[i]), NULL)
                                 : g_strndup(redis_url, hosts - redis_url + strcspn(hosts, ","));
        GUri *seed = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
        if (!seed || strcmp(g_uri_get_scheme(seed), "redis") != 0 || !g_uri_get_host(seed) ||
            !*g_uri_get_host(seed))
            settings_refuse("redis-url", "must look like redis://:PASSWORD@HOST:PORT");
        if (i > 0 && strlen(g_uri_get_path(seed)) > 1)
            settings_refuse("redis-url", "cannot have a /DB after several hosts");
        if (i == NODES_MAX)
            settings_refuse("redis-url", "has too many hosts");
        g_ptr_array_add(seeds, seed);
    }
}

bool redis_seed(size_t index, const char **host, int *port)
{
    if (!seeds)
        seeds_parse();
    if (index >= seeds->len)
        return false;
    *host = g_uri_get_host(seeds->pdata[index]);
    *port = g_uri_get_port(seeds->pdata[index]) < 0 ? DEFAULT_PORT
                                                    : g_uri_get_port(seeds->pdata[index]);
    return true;
}

/* Returns the fault of a blocking command, or NULL. */
static char *reply_fault_text(redisContext *context, redisReply *reply)
{
    char *fault = !reply                             ? g_strdup(context->errstr)
                  : reply->type == REDIS_REPLY_ERROR ? g_strdup(reply->str)
                                                     : NULL;
    freeReplyObject(reply);
    return fault;
}

/* A reply to HELLO is an array of names and values in turn. */
static bool hello_says(const redisReply *hello, const char *name, const char *value)
{
    for (size_t i = 0; i + 1 < value_count(hello); i += 2)
        if (g_strcmp0(value_text(value_item(hello, i)), name) == 0)
            return g_strcmp0(value_text(value_item(hello, i + 1)), value) == 0;
    return false;
}

bool redis_hello_is_of_replica(const redisReply *hello)
{
    return hello_says(hello, "mode", "standalone") && hello_says(hello, "role", "replica");
}

/* Asks for the server's role with HELLO, because every user may send that, whatever its ACL. */
static char *context_role_fault(redisContext *context)
{
    redisReply *hello = redisCommand(context, "HELLO");
    char *fault = redis_hello_is_of_replica(hello) ? g_strdup("it is a replica") : NULL;
    freeReplyObject(hello);
    return fault;
}

static char *context_greet(redisContext *context)
{
    GUri *address = seeds->pdata[0];
    const char *user = g_uri_get_user(address);
    const char *password = g_uri_get_password(address);
    const char *path = g_uri_get_path(address);
    char *fault = NULL;
    if (password)
        fault = reply_fault_text(
            context, redisCommand(context, "AUTH %s %s", *user ? user : "default", password));
    if (!fault && strlen(path) > 1)
        fault = reply_fault_text(context, redisCommand(context, "SELECT %s", path + 1));
    if (!fault)
        fault = context_role_fault(context);
    return fault ? fault : reply_fault_text(context, redisCommand(context, "PING"));
}

/* This runs on a worker, because hiredis blocks to resolve a name. */
static void link_connect(void *context)
{
    struct redis_link *link = context;
    link->context = redisConnectWithTimeout(link->host, link->port, connect_timeout);
    if (link->context->err || redisSetTimeout(link->context, connect_timeout) != REDIS_OK ||
        redisEnableKeepAlive(link->context) != REDIS_OK)
        link->fault = g_strdup(link->context->errstr);
    else
        link->fault = context_greet(link->context);
    link->new_module_fault = NULL;
    if (!link->fault && link->needs_module)
        link->fault = module_check(link, &link->new_module_fault);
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
        link->on_reply(link, reply);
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
    link->is_connecting = false;
    link->was_tried = true;
    if (link->new_module_fault && link->new_module_fault != link->module_fault)
        module_complain(link->new_module_fault);
    link->module_fault = link->new_module_fault;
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
    link->unsent = g_string_new("");
    link->connection = ++connections;
    link->up = true;
    link->on_up(link);
}

static void link_on_retry(evutil_socket_t unused, short events, void *context)
{
    struct redis_link *link = context;
    if (!link->is_wanted || link->is_connecting || link->up)
        return;
    link->is_connecting = true;
    worker_run(link_connect, link_on_connected, link);
}

void redis_link_want(struct redis_link *link, bool is_wanted)
{
    if (!link->retry)
        link->retry = evtimer_new(loop_base(), link_on_retry, link);
    if (is_wanted && !link->is_wanted)
        timer_start(link->retry, 0);
    link->is_wanted = is_wanted;
}

static void text_free(GString *text)
{
    g_string_free(text, true);
}

/* This sends without hiredis, which would copy every command, and allocate for each write. */
void redis_link_flush(struct redis_link *link)
{
    GString *unsent = link->unsent;
    if (!link->up || unsent->len == 0)
        return;
    ssize_t sent = send(link->context->fd, unsent->str, unsent->len, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
        redis_link_drop(link, g_strerror(errno));
        return;
    }
    if (g_string_erase(unsent, 0, MAX(sent, 0))->len > 0) {
        event_add(link->writable, NULL);
    } else if (unsent->allocated_len > KEPT_ROOM_MAX) {
        text_free(unsent);
        link->unsent = g_string_new("");
    }
}

void redis_link_drop(struct redis_link *link, const char *cause)
{
    g_autofree char *kept_cause = g_strdup(cause);
    g_clear_pointer(&link->readable, event_free);
    g_clear_pointer(&link->writable, event_free);
    g_clear_pointer(&link->context, redisFree);
    g_clear_pointer(&link->unsent, text_free);
    link->up = false;
    timer_start(link->retry, RETRY_MS);
    link->on_down(link, kept_cause);
}
