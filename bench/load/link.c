/* Reads replies as they come, and tells each link's owner. */
#include "link.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/resource.h>

static int epoll;

void links_open(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
    epoll = epoll_create1(0);
}

void link_send(struct link *link, const GString *request)
{
    link->awaiting = true;
    wire_send(&link->wire, request);
}

static void link_settle(struct link *link, int status)
{
    if (!link->awaiting)
        return;
    link->awaiting = false;
    link->on_reply(link, status);
}

static int parser_on_body(llhttp_t *parser, const char *bytes, size_t length)
{
    struct link *link = parser->data;
    if (link->awaiting)
        link->on_body(link, bytes, length);
    return 0;
}

static int parser_on_reply(llhttp_t *parser)
{
    struct link *link = parser->data;
    link->closing = !llhttp_should_keep_alive(parser);
    link_settle(link, parser->status_code);
    return 0;
}

void link_connect(struct link *link, const struct server *servers, size_t count, size_t first)
{
    static const llhttp_settings_t callbacks = { .on_body = parser_on_body,
                                                 .on_message_complete = parser_on_reply };
    if (link->wire.server)
        return;
    for (size_t i = 0; !wire_open(&link->wire, &servers[(first + i) % count]); i++)
        if (i + 1 == count)
            server_fail(servers, "connect to", g_strerror(errno));
    epoll_ctl(epoll, EPOLL_CTL_ADD, link->wire.socket, &(struct epoll_event){ EPOLLIN, { link } });
    llhttp_init(&link->parser, HTTP_RESPONSE, &callbacks);
    link->parser.data = link;
    link->closing = false;
}

/* Returns whether the connection lives on. The parser is told of its end, which is a stream's. */
static bool link_read(struct link *link)
{
    static char bytes[64 * 1024];
    do {
        ssize_t length = wire_receive(&link->wire, bytes, sizeof bytes);
        if (length == WIRE_NOTHING_YET)
            break;
        llhttp_errno_t error = length > 0 ? llhttp_execute(&link->parser, bytes, length)
                                          : llhttp_finish(&link->parser);
        if (length == 0 || error != HPE_OK || link->closing)
            return false;
    } while (wire_has_more(&link->wire));
    return true;
}

void links_poll(void)
{
    struct epoll_event events[LINK_EVENTS_MAX];
    for (int i = epoll_wait(epoll, events, LINK_EVENTS_MAX, 1); i-- > 0;) {
        struct link *link = events[i].data.ptr;
        if (!link_read(link)) {
            link_settle(link, 0);
            wire_close(&link->wire);
        }
    }
}
