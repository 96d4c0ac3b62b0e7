/* baseline-idle: a libevent server that parses each request and sends one fixed reply. It shows the
 * least CPU that a request can cost. */
#include <arpa/inet.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <glib.h>
#include <llhttp.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/settings.h"

struct client {
    struct event *readable;
    llhttp_t parser;
};

static int client_on_request(llhttp_t *parser)
{
    static const char reply[] =
        "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}";
    send(event_get_fd(((struct client *)parser->data)->readable), reply, strlen(reply),
         MSG_NOSIGNAL);
    return 0;
}

static void client_on_readable(evutil_socket_t socket, short events, void *context)
{
    static char bytes[64 * 1024];
    struct client *client = context;
    ssize_t length = recv(socket, bytes, sizeof bytes, 0);
    if (length > 0 && llhttp_execute(&client->parser, bytes, length) == HPE_OK)
        return;
    event_free(client->readable);
    g_free(client);
    close(socket);
}

static void server_on_client(struct evconnlistener *listener, evutil_socket_t socket,
                             struct sockaddr *address, int length, void *base)
{
    static const llhttp_settings_t callbacks = { .on_message_complete = client_on_request };
    struct client *client = g_new0(struct client, 1);
    llhttp_init(&client->parser, HTTP_REQUEST, &callbacks);
    client->parser.data = client;
    client->readable = event_new(base, socket, EV_READ | EV_PERSIST, client_on_readable, client);
    event_add(client->readable, NULL);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

int main(int argc, char **argv)
{
    int64_t port = 0;
    const struct setting settings[] = {
        SETTING("port", port, "The port to listen on, on loopback.", .min = 1, .max = 65535),
        { 0 },
    };
    settings_load(
        &(struct program){ "baseline-idle", "A server that does nothing.", .tables = { settings } },
        argc, argv);

    struct event_base *base = event_base_new();
    struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
    if (!evconnlistener_new_bind(base, server_on_client, base, LEV_OPT_REUSEABLE, SOMAXCONN,
                                 (struct sockaddr *)&address, sizeof address))
        settings_refuse("port", "is in use");
    return event_base_dispatch(base);
}
