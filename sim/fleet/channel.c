/* libevent connects and runs OpenSSL, this file makes the opening handshake, and api/websocket.h
 * frames the messages. */
#include "fleet/channel.h"

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/resource.h>

#include "api/http_reader.h"
#include "api/websocket.h"
#include "io/process/loop.h"

enum { SWITCHING_PROTOCOLS = 101 };

static struct {
    const char *url, *ca_file;
} settings;

const struct setting channel_settings[] = {
    SETTING("driver-url", settings.url,
            "The driver port's address. Default: drivers use the public address.",
            .optional = true),
    SETTING("driver-ca-file", settings.ca_file,
            "Certificates in PEM to trust for it, instead of the system's.", .optional = true),
    { 0 },
};

static struct {
    GUri *uri;
    struct addrinfo *addresses;
    const struct addrinfo *address; /* the one to try; a failure moves on to the next */
    SSL_CTX *tls;                   /* NULL for http */
} server;

struct channel {
    struct channel_listener listener;
    struct bufferevent *socket;
    const struct addrinfo *address;
    char *accept; /* what the handshake's reply must have; NULL once that has come */
    struct websocket websocket;
};

static SSL_CTX *tls_context_new(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    if (!settings.ca_file)
        SSL_CTX_set_default_verify_paths(context);
    else if (!SSL_CTX_load_verify_file(context, settings.ca_file))
        settings_refuse("driver-ca-file", "must name a file of certificates in PEM");
    return context;
}

/* Each car has a socket, and the usual soft limit is about a thousand. */
static void file_limit_raise(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

const char *channels_prepare(const char *public_url)
{
    const char *name = settings.url ? "driver-url" : "url", *url = settings.url ?: public_url;
    server.uri = g_uri_parse(url, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    const char *scheme = server.uri ? g_uri_get_scheme(server.uri) : "";
    if (!g_strv_contains((const char *[]){ "http", "https", NULL }, scheme) ||
        !g_uri_get_host(server.uri))
        settings_refuse(name, "must look like http://HOST:PORT or https://HOST:PORT");
    g_autofree char *port = g_strdup_printf("%d", g_uri_get_port(server.uri));
    if (getaddrinfo(g_uri_get_host(server.uri), port,
                    &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &server.addresses) != 0)
        settings_refuse(name, "names a host that cannot be found");
    server.address = server.addresses;
    server.tls = strcmp(scheme, "https") == 0 ? tls_context_new() : NULL;
    file_limit_raise();
    return url;
}

static void channel_fail(struct channel *channel, const char *fault)
{
    channel->listener.on_end(&(struct fetch_result){ .fault = fault }, channel->listener.context);
}

/* Takes the handshake's reply out of the input. Returns whether frames follow; if they do not, the
 * channel may have been freed. A problem document comes in one piece with its head. */
static bool channel_read_handshake(struct channel *channel, struct evbuffer *input)
{
    size_t length = evbuffer_get_length(input);
    const char *bytes = (const char *)evbuffer_pullup(input, -1);
    const char *blank = g_strstr_len(bytes, (gssize)length, "\r\n\r\n");
    if (!blank && length < HTTP_HEAD_MAX)
        return false;
    size_t head_length = blank ? blank - bytes + strlen("\r\n\r\n") : 0;
    g_autofree char *head = g_strndup(bytes, head_length);
    int status = g_str_has_prefix(head, "HTTP/1.1 ") ? (int)strtol(strchr(head, ' '), NULL, 10) : 0;
    if (status == SWITCHING_PROTOCOLS && strstr(head, channel->accept)) {
        g_clear_pointer(&channel->accept, g_free);
        evbuffer_drain(input, head_length);
        return true;
    }
    json_auto_t *body = json_loadb(bytes + head_length, length - head_length, 0, NULL);
    if (status >= 400)
        channel->listener.on_end(&(struct fetch_result){ status, body }, channel->listener.context);
    else
        channel_fail(channel, "The server did not agree to a WebSocket");
    return false;
}

static void messages_add(const char *text, size_t length, void *messages)
{
    json_array_append_new(messages, json_loadb(text, length, 0, NULL));
}

static void channel_on_bytes(struct bufferevent *socket, void *context)
{
    struct channel *channel = context;
    struct evbuffer *input = bufferevent_get_input(socket);
    if (channel->accept && !channel_read_handshake(channel, input))
        return;
    size_t length = evbuffer_get_length(input);
    g_autoptr(GString) out = g_string_new("");
    json_auto_t *messages = json_array();
    websocket_read(&channel->websocket, (const char *)evbuffer_pullup(input, -1), length, out,
                   messages_add, messages);
    evbuffer_drain(input, length);
    bufferevent_write(socket, out->str, out->len);
    for (size_t i = 0; i < json_array_size(messages); i++)
        channel->listener.on_message(json_array_get(messages, i), channel->listener.context);
    if (channel->websocket.has_ended)
        channel_fail(channel, "The server closed the link");
}

static const char *socket_fault(struct bufferevent *socket)
{
    if (!server.tls)
        return "The connection failed";
    long verdict = SSL_get_verify_result(bufferevent_openssl_get_ssl(socket));
    if (verdict != X509_V_OK)
        return X509_verify_cert_error_string(verdict);
    return ERR_reason_error_string(bufferevent_get_openssl_error(socket))
               ?: "The connection failed";
}

static void channel_on_event(struct bufferevent *socket, short events, void *context)
{
    struct channel *channel = context;
    if (events == BEV_EVENT_CONNECTED) {
        setsockopt(bufferevent_getfd(socket), IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
        return;
    }
    if (channel->accept)
        server.address = channel->address->ai_next ?: server.addresses;
    channel_fail(channel, socket_fault(socket));
}

static struct bufferevent *socket_new(void)
{
    int options = BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS;
    if (!server.tls)
        return bufferevent_socket_new(loop_base(), -1, options);
    const char *host = g_uri_get_host(server.uri);
    SSL *tls = SSL_new(server.tls);
    SSL_set1_host(tls, host);
    if (!g_hostname_is_ip_address(host))
        SSL_set_tlsext_host_name(tls, host);
    return bufferevent_openssl_socket_new(loop_base(), -1, tls, BUFFEREVENT_SSL_CONNECTING,
                                          options);
}

static void channel_write_handshake(struct channel *channel, const char *token)
{
    guint32 nonce[] = { g_random_int(), g_random_int(), g_random_int(), g_random_int() };
    g_autofree char *key = g_base64_encode((const guchar *)nonce, sizeof nonce);
    const char *prefix = g_uri_get_path(server.uri);
    g_autofree char *origin = g_uri_join(G_URI_FLAGS_NONE, NULL, NULL, g_uri_get_host(server.uri),
                                         g_uri_get_port(server.uri), "", NULL, NULL);
    channel->accept = websocket_accept(key);
    evbuffer_add_printf(bufferevent_get_output(channel->socket),
                        "GET %.*s/v1/drivers/me/link HTTP/1.1\r\nHost: %s\r\n"
                        "Authorization: Bearer %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
                        (int)strlen(prefix) - g_str_has_suffix(prefix, "/"), prefix,
                        origin + strlen("//"), token, key);
}

struct channel *channel_open(const char *token, struct channel_listener listener)
{
    struct channel *channel = g_new(struct channel, 1);
    *channel = (struct channel){ listener, socket_new(), server.address,
                                 .websocket = { .is_client = true } };
    bufferevent_setcb(channel->socket, channel_on_bytes, NULL, channel_on_event, channel);
    if (bufferevent_socket_connect(channel->socket, channel->address->ai_addr,
                                   (int)channel->address->ai_addrlen) != 0)
        bufferevent_trigger_event(channel->socket, BEV_EVENT_ERROR, 0);
    channel_write_handshake(channel, token);
    bufferevent_enable(channel->socket, EV_READ);
    return channel;
}

void channel_send(struct channel *channel, const char *text)
{
    g_autoptr(GString) out = g_string_new("");
    websocket_write(&channel->websocket, text, strlen(text), out);
    bufferevent_write(channel->socket, out->str, out->len);
}

void channel_free(struct channel *channel)
{
    bufferevent_free(channel->socket);
    websocket_clear(&channel->websocket);
    g_free(channel->accept);
    g_free(channel);
}
