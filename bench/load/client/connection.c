/* Parses replies as they come, and hands them to each connection's owner. */
#include "client/connection.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/resource.h>

static int epoll;

void connections_open(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
    epoll = epoll_create1(0);
}

void connection_send(struct connection *connection, const GString *request)
{
    connection->awaiting = true;
    transport_send(&connection->transport, request);
}

static void connection_settle(struct connection *connection, int status)
{
    if (!connection->awaiting)
        return;
    connection->awaiting = false;
    connection->on_reply(connection, status);
}

static int parser_on_body(llhttp_t *parser, const char *bytes, size_t length)
{
    struct connection *connection = parser->data;
    if (connection->awaiting)
        connection->on_body(connection, bytes, length);
    return 0;
}

static int parser_on_reply(llhttp_t *parser)
{
    struct connection *connection = parser->data;
    connection->closing = !llhttp_should_keep_alive(parser);
    connection_settle(connection, parser->status_code);
    return 0;
}

static void connection_watch(struct connection *connection, int operation)
{
    uint32_t events = transport_is_connecting(&connection->transport) ? EPOLLOUT : EPOLLIN;
    epoll_ctl(epoll, operation, connection->transport.socket,
              &(struct epoll_event){ events, { connection } });
}

bool connection_try(struct connection *connection, const struct server *server)
{
    static const llhttp_settings_t callbacks = { .on_body = parser_on_body,
                                                 .on_message_complete = parser_on_reply };
    if (!transport_open(&connection->transport, server))
        return false;
    connection_watch(connection, EPOLL_CTL_ADD);
    llhttp_init(&connection->parser, HTTP_RESPONSE, &callbacks);
    connection->parser.data = connection;
    connection->closing = connection->is_upgraded = false;
    return true;
}

void connection_connect(struct connection *connection, const struct server *servers, size_t count,
                        size_t first)
{
    if (connection->transport.server)
        return;
    for (size_t i = 0; !connection_try(connection, &servers[(first + i) % count]); i++)
        if (i + 1 == count)
            server_fail(servers, "connect to", g_strerror(errno));
}

void connection_close(struct connection *connection)
{
    connection_settle(connection, 0);
    transport_close(&connection->transport);
    if (connection->on_closed)
        connection->on_closed(connection);
}

/* Returns whether the bytes made sense. */
static bool connection_take(struct connection *connection, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    if (!connection->is_upgraded) {
        llhttp_errno_t error = llhttp_execute(&connection->parser, bytes, length);
        if (error != HPE_PAUSED_UPGRADE || !connection->on_upgraded_bytes)
            return error == HPE_OK;
        connection->is_upgraded = true;
        bytes = llhttp_get_error_pos(&connection->parser);
    }
    connection->on_upgraded_bytes(connection, bytes, end - bytes);
    return true;
}

/* Returns whether the connection is still usable. The parser is told when it closes, because that
 * is how a stream's reply ends. */
static bool connection_read(struct connection *connection)
{
    static char bytes[64 * 1024];
    do {
        ssize_t length = transport_receive(&connection->transport, bytes, sizeof bytes);
        if (length == TRANSPORT_NOTHING_YET)
            break;
        if (length == 0)
            llhttp_finish(&connection->parser);
        if (length == 0 || !connection_take(connection, bytes, length) || connection->closing)
            return false;
    } while (transport_has_more(&connection->transport));
    return true;
}

bool connections_poll(int wait_ms)
{
    struct epoll_event events[CONNECTION_EVENTS_MAX];
    int count = epoll_wait(epoll, events, CONNECTION_EVENTS_MAX, wait_ms);
    for (int i = count; i-- > 0;) {
        struct connection *connection = events[i].data.ptr;
        if (!connection_read(connection))
            connection_close(connection);
        else if (events[i].events & EPOLLOUT)
            connection_watch(connection, EPOLL_CTL_MOD);
    }
    return count == CONNECTION_EVENTS_MAX;
}
