/* Connects sockets, and runs OpenSSL over them. */
#include "client/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/settings.h"

enum { SEND_TIMEOUT_S = 10 };

/* Later connections resume the first one's TLS session, as a phone's do. Checking a certificate for
 * each would be slow enough to hold up every other call. */
static SSL_SESSION *first_session;

void server_fail(const struct server *server, const char *doing, const char *cause)
{
    fprintf(stderr, "load: cannot %s %s: %s\n", doing, server->url, cause);
    exit(EXIT_FAILURE);
}

struct server server_find(const char *setting, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    if (!uri || !g_uri_get_host(uri) ||
        !g_strv_contains((const char *[]){ "http", "https", NULL }, g_uri_get_scheme(uri)))
        settings_refuse(setting, "must look like http://HOST:PORT or https://HOST:PORT");
    struct server server = { g_intern_string(url), g_intern_string(g_uri_get_host(uri)),
                             .secure = strcmp(g_uri_get_scheme(uri), "https") == 0 };
    int usual_port = server.secure ? 443 : 80;
    g_autofree char *port =
        g_strdup_printf("%d", g_uri_get_port(uri) < 0 ? usual_port : g_uri_get_port(uri));
    int error = getaddrinfo(server.host, port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM },
                            &server.address);
    if (error)
        server_fail(&server, "find", gai_strerror(error));
    return server;
}

/* Returns the socket, or -1 with errno set. */
static int socket_connect(const struct addrinfo *address)
{
    int made = socket(address->ai_family, SOCK_STREAM, 0);
    setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ .tv_sec = SEND_TIMEOUT_S },
               sizeof(struct timeval));
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (made < 0 || connect(made, address->ai_addr, address->ai_addrlen) == 0)
        return made;
    int cause = errno;
    close(made);
    errno = cause;
    return -1;
}

static SSL_CTX *tls_context(void)
{
    static SSL_CTX *context;
    if (context)
        return context;
    signal(SIGPIPE, SIG_IGN);
    context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_default_verify_paths(context);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_read_ahead(context, true);
    return context;
}

static void tls_send(struct transport *transport, const GString *bytes)
{
    struct pollfd room = { transport->socket, POLLOUT };
    while (SSL_write(transport->tls, bytes->str, (int)bytes->len) <= 0 &&
           SSL_want_write(transport->tls) && poll(&room, 1, SEND_TIMEOUT_S * 1000) > 0)
        continue;
}

static void tls_handshake(struct transport *transport)
{
    ERR_clear_error();
    int outcome = SSL_connect(transport->tls);
    if (outcome == 1) {
        g_autoptr(GString) held = g_steal_pointer(&transport->held);
        if (held->len > 0)
            tls_send(transport, held);
    } else if (SSL_get_error(transport->tls, outcome) != SSL_ERROR_WANT_READ) {
        server_fail(transport->server, "agree on TLS with",
                    ERR_reason_error_string(ERR_get_error()) ?: "it hung up");
    }
}

static void tls_open(struct transport *transport)
{
    fcntl(transport->socket, F_SETFL, O_NONBLOCK);
    transport->tls = SSL_new(tls_context());
    transport->held = g_string_new("");
    SSL_set_fd(transport->tls, transport->socket);
    if (first_session) {
        SSL_SESSION *copy = SSL_SESSION_dup(first_session); /* which a hang-up may spoil */
        SSL_set_session(transport->tls, copy);
        SSL_SESSION_free(copy);
    }
    SSL_set1_host(transport->tls, transport->server->host);
    if (!g_hostname_is_ip_address(transport->server->host))
        SSL_set_tlsext_host_name(transport->tls, transport->server->host);
    tls_handshake(transport);
}

static ssize_t tls_receive(struct transport *transport, char *bytes, size_t size)
{
    if (transport->held) {
        tls_handshake(transport);
        return TRANSPORT_NOTHING_YET;
    }
    int length = SSL_read(transport->tls, bytes, (int)size);
    if (!first_session && SSL_SESSION_is_resumable(SSL_get_session(transport->tls)))
        first_session = SSL_SESSION_dup(SSL_get_session(transport->tls));
    if (length > 0)
        return length;
    bool waits = SSL_get_error(transport->tls, length) == SSL_ERROR_WANT_READ;
    ERR_clear_error();
    return waits ? TRANSPORT_NOTHING_YET : 0;
}

bool transport_open(struct transport *transport, const struct server *server)
{
    int socket = socket_connect(server->address);
    if (socket < 0)
        return false;
    *transport = (struct transport){ server, socket };
    if (server->secure)
        tls_open(transport);
    return true;
}

void transport_close(struct transport *transport)
{
    SSL_free(transport->tls);
    close(transport->socket);
    *transport = (struct transport){ 0 };
}

void transport_send(struct transport *transport, const GString *bytes)
{
    if (transport->held)
        g_string_append_len(transport->held, bytes->str, (gssize)bytes->len);
    else if (transport->tls)
        tls_send(transport, bytes);
    else
        send(transport->socket, bytes->str, bytes->len, MSG_NOSIGNAL);
}

ssize_t transport_receive(struct transport *transport, char *bytes, size_t size)
{
    if (transport->tls)
        return tls_receive(transport, bytes, size);
    ssize_t length = recv(transport->socket, bytes, size, MSG_DONTWAIT);
    return length < 0 && errno == EAGAIN ? TRANSPORT_NOTHING_YET : MAX(length, 0);
}

bool transport_has_more(const struct transport *transport)
{
    return transport->tls && SSL_has_pending(transport->tls);
}
