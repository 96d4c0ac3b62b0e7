/* Sends requests over plain epoll: as fast as replies come, or on a schedule. */
#include <errno.h>
#include <http_parser.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "load.h"

enum { LAST_REPLY_WAIT_US = 15 * G_USEC_PER_SEC, EVENTS_MAX = 512 };

struct link {
    int socket;
    unsigned copy; /* which it tries first, counting round and round */
    http_parser parser;
    int64_t due_us; /* of the request in flight, or 0 */
    int64_t number;
    GString *body; /* of its reply, if replies are kept */
    bool closing;
    GList in_idle;
};

static struct {
    const struct workload *workload;
    GPtrArray *addresses; /* of each copy */
    int epoll;
    struct link *links;
    GQueue idle; /* in turn, so that every connection is used */
    int64_t started_us, sent, in_flight;
} engine;

static _Noreturn void engine_fail(const char *doing, const char *cause)
{
    fprintf(stderr, "load: cannot %s %s: %s\n", doing, settings.url, cause);
    exit(EXIT_FAILURE);
}

/* Returns the socket, or -1 with errno set. */
static int socket_connect(const struct addrinfo *address)
{
    int made = socket(address->ai_family, SOCK_STREAM, 0);
    setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ .tv_sec = 10 },
               sizeof(struct timeval));
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (made < 0 || connect(made, address->ai_addr, address->ai_addrlen) == 0)
        return made;
    int cause = errno;
    close(made);
    errno = cause;
    return -1;
}

static void link_connect(struct link *link)
{
    const GPtrArray *addresses = engine.addresses;
    link->socket = -1;
    for (unsigned i = 0; i < addresses->len && link->socket < 0; i++)
        link->socket = socket_connect(addresses->pdata[(link->copy + i) % addresses->len]);
    if (link->socket < 0)
        engine_fail("connect to", g_strerror(errno));
    epoll_ctl(engine.epoll, EPOLL_CTL_ADD, link->socket,
              &(struct epoll_event){ EPOLLIN, { link } });
    http_parser_init(&link->parser, HTTP_RESPONSE);
    link->parser.data = link;
    link->closing = false;
}

static void link_settle(struct link *link, int status)
{
    tally_add(status, clock_steady_us() - link->due_us);
    replies_add(link->number, status, link->body);
    g_string_truncate(link->body, 0);
    link->due_us = 0;
    engine.in_flight--;
    g_queue_push_tail_link(&engine.idle, &link->in_idle);
}

static int link_on_body(http_parser *parser, const char *bytes, size_t length)
{
    struct link *link = parser->data;
    if (settings.replies && link->due_us)
        g_string_append_len(link->body, bytes, (gssize)length);
    return 0;
}

static int link_on_reply(http_parser *parser)
{
    struct link *link = parser->data;
    link->closing = !http_should_keep_alive(parser);
    if (link->due_us)
        link_settle(link, parser->status_code);
    return 0;
}

static void link_read(struct link *link)
{
    static const http_parser_settings callbacks = { .on_body = link_on_body,
                                                    .on_message_complete = link_on_reply };
    static char bytes[64 * 1024];
    ssize_t length = recv(link->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (length > 0 &&
        http_parser_execute(&link->parser, &callbacks, bytes, length) == (size_t)length &&
        !link->closing)
        return;
    if (length == 0) /* which is how a stream's reply ends */
        http_parser_execute(&link->parser, &callbacks, bytes, 0);
    if (link->due_us)
        link_settle(link, 0);
    close(link->socket);
    link->socket = -1;
}

/* A send that fails shows as the end of the connection. */
static void link_send(struct link *link, int64_t due_us)
{
    static GString *request;
    request = g_string_truncate(request ? request : g_string_new(""), 0);
    link->number = settings.first + engine.sent++;
    engine.workload->word(link->number, request);
    if (link->socket < 0)
        link_connect(link);
    link->due_us = due_us;
    engine.in_flight++;
    send(link->socket, request->str, request->len, MSG_NOSIGNAL);
}

static bool engine_can_send(void)
{
    int64_t links_needed = settings.volley - engine.sent % settings.volley;
    return engine.idle.length >= links_needed && engine.sent < settings.count;
}

/* A request that has to wait for a connection is still timed from when it was due. */
static void engine_send_due(int64_t now_us)
{
    for (int i = 0; i < EVENTS_MAX && engine_can_send(); i++) {
        int64_t due_us = settings.rate
                             ? engine.started_us + engine.sent * G_USEC_PER_SEC / settings.rate
                             : clock_steady_us();
        if (settings.rate && due_us > now_us)
            return;
        link_send(g_queue_pop_head_link(&engine.idle)->data, due_us);
    }
}

static struct addrinfo *address_find(GUri *url)
{
    struct addrinfo *address = NULL;
    g_autofree char *port =
        g_strdup_printf("%d", g_uri_get_port(url) < 0 ? 80 : g_uri_get_port(url));
    int error = getaddrinfo(g_uri_get_host(url), port,
                            &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &address);
    if (error)
        engine_fail("find", gai_strerror(error));
    return address;
}

static void engine_open(const GPtrArray *urls)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });

    engine.addresses = g_ptr_array_new();
    for (unsigned i = 0; i < urls->len; i++)
        g_ptr_array_add(engine.addresses, address_find(urls->pdata[i]));

    engine.epoll = epoll_create1(0);
    engine.links = g_new0(struct link, settings.connections);
    for (int64_t i = 0; i < settings.connections; i++) {
        struct link *link = &engine.links[i];
        link->copy = i;
        link->in_idle.data = link;
        link->body = g_string_new("");
        link_connect(link);
        g_queue_push_tail_link(&engine.idle, &link->in_idle);
    }
}

void engine_run(const struct workload *workload, const GPtrArray *urls)
{
    engine.workload = workload;
    engine_open(urls);
    tally_start();
    engine.started_us = clock_steady_us();
    int64_t ends_us = engine.started_us + (int64_t)(settings.seconds * G_USEC_PER_SEC);

    for (int64_t now_us; (now_us = clock_steady_us()) < ends_us + LAST_REPLY_WAIT_US;) {
        if (now_us < ends_us && engine.sent < settings.count)
            engine_send_due(now_us);
        else if (engine.in_flight == 0)
            break;
        struct epoll_event events[EVENTS_MAX];
        for (int i = epoll_wait(engine.epoll, events, EVENTS_MAX, 1); i-- > 0;)
            link_read(events[i].data.ptr);
    }
    while (engine.in_flight-- > 0)
        tally_add(0, LAST_REPLY_WAIT_US);

    json_auto_t *result = tally_finish(engine.sent);
    json_dumpf(result, stdout, JSON_REAL_PRECISION(6));
    puts("");
}
