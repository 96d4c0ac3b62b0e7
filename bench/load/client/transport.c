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

/* A transport that has no TLS session of its own yet resumes the first one's, as a phone that has
 * called before would. Checking a certificate for each would hold up every other call. */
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

/* The port is left for connect() to choose, since bind() would search all those in use. */
static bool socket_bind(int socket, in_addr_t source)
{
    struct sockaddr_in address = { AF_INET, .sin_addr = { source } };
    setsockopt(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &(int){ 1 }, sizeof(int));
    return bind(socket, (struct sockaddr *)&address, sizeof address) == 0;
}

/* Returns the socket, or -1 with errno set. */
static int socket_connect(const struct addrinfo *address, in_addr_t source)
{
    int made = socket(address->ai_family, SOCK_STREAM | (source ? SOCK_NONBLOCK : 0), 0);
    if (made < 0)
        return -1;
    setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ .tv_sec = SEND_TIMEOUT_S },
               sizeof(struct timeval));
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if ((!source || socket_bind(made, source)) &&
        (connect(made, address->ai_addr, address->ai_addrlen) == 0 ||
         (source && errno == EINPROGRESS)))
        return made;
    int cause = errno;
    close(made);
    errno = cause;
    return -1;
}

/* Sessions are copied to be kept and to be used, because a hang-up spoils the one in use. */
static int tls_on_session(SSL *tls, SSL_SESSION *session)
{
    struct transport *transport = SSL_get_app_data(tls);
    SSL_SESSION_free(transport->session);
    transport->session = SSL_SESSION_dup(session);
    first_session = first_session ?: SSL_SESSION_dup(session);
    return 0;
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
    /* As phones offer them. A system's own first choice may cost ten times as much. */
    SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384");
    SSL_CTX_set_read_ahead(context, true);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT | SSL_SESS_CACHE_NO_INTERNAL);
    SSL_CTX_sess_set_new_cb(context, tls_on_session);
    return context;
}

static void tls_send(struct transport *transport, const GString *bytes)
{
    struct pollfd room = { transport->socket, POLLOUT };
    for (int outcome; (outcome = SSL_write(transport->tls, bytes->str, (int)bytes->len)) <= 0;) {
        bool is_full = SSL_get_error(transport->tls, outcome) == SSL_ERROR_WANT_WRITE;
        ERR_clear_error();
        if (!is_full || poll(&room, 1, SEND_TIMEOUT_S * 1000) <= 0)
            return;
    }
}

/* Returns false if the server has hung up. */
static bool tls_handshake(struct transport *transport)
{
    ERR_clear_error();
    int outcome = SSL_connect(transport->tls);
    if (outcome == 1) {
        g_autoptr(GString) held = g_steal_pointer(&transport->held);
        if (held->len > 0)
            tls_send(transport, held);
        return true;
    }
    int error = SSL_get_error(transport->tls, outcome);
    if (error == SSL_ERROR_SSL)
        server_fail(transport->server, "agree on TLS with",
                    ERR_reason_error_string(ERR_get_error()) ?: "no reason was given");
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
}

static void tls_open(struct transport *transport)
{
    fcntl(transport->socket, F_SETFL, O_NONBLOCK);
    transport->tls = SSL_new(tls_context());
    transport->held = g_string_new("");
    SSL_set_fd(transport->tls, transport->socket);
    SSL_set_app_data(transport->tls, transport);
    if (first_session) {
        SSL_SESSION *copy = SSL_SESSION_dup(transport->session ?: first_session);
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
    if (transport->held)
        return tls_handshake(transport) ? TRANSPORT_NOTHING_YET : 0;
    int length = SSL_read(transport->tls, bytes, (int)size);
    if (length > 0)
        return length;
    bool waits = SSL_get_error(transport->tls, length) == SSL_ERROR_WANT_READ;
    ERR_clear_error();
    return waits ? TRANSPORT_NOTHING_YET : 0;
}

bool transport_open(struct transport *transport, const struct server *server)
{
    int socket = socket_connect(server->address, transport->source);
    if (socket < 0)
        return false;
    transport->server = server;
    transport->socket = socket;
    if (server->secure)
        tls_open(transport);
    return true;
}

void transport_close(struct transport *transport)
{
    SSL_free(transport->tls);
    close(transport->socket);
    if (transport->held)
        g_string_free(transport->held, true);
    *transport = (struct transport){ .source = transport->source, .session = transport->session };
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

bool transport_is_connecting(const struct transport *transport)
{
    return transport->held && SSL_want_write(transport->tls);
}

bool transport_has_more(const struct transport *transport)
{
    return transport->tls && SSL_has_pending(transport->tls);
}
