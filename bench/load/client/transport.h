/* Carries bytes to and from a server, in the clear or through TLS. It blocks only when a socket's
 * buffer is full, and to connect if it has no address of its own. */
#pragma once

#include <glib.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <stdbool.h>

struct server {
    const char *url, *host;
    struct addrinfo *address;
    bool secure;
};

/* Resolves a setting's http://HOST:PORT or https://HOST:PORT. Exits if that cannot be done. */
struct server server_find(const char *setting, const char *url);

_Noreturn void server_fail(const struct server *server, const char *doing, const char *cause);

/* A zeroed transport is closed. */
struct transport {
    const struct server *server; /* NULL while it is closed */
    int socket;
    SSL *tls;
    GString *held; /* bytes that wait for the TLS handshake; NULL once it is over */

    /* These two last from one connection to the next. */
    in_addr_t source;     /* an address of its own, or 0; only for a server with TLS */
    SSL_SESSION *session; /* the newest that the server has offered to resume */
};

enum { TRANSPORT_NOTHING_YET = -1 };

/* Sets errno if it fails. A server's certificate must be trusted by the system, or by
 * SSL_CERT_FILE. */
bool transport_open(struct transport *transport, const struct server *server);
void transport_close(struct transport *transport);

/* A send that fails shows as the end of the connection. */
void transport_send(struct transport *transport, const GString *bytes);

/* Returns the length, 0 at the end, or TRANSPORT_NOTHING_YET. */
ssize_t transport_receive(struct transport *transport, char *bytes, size_t size);

/* Whether the server has yet to accept the connection. Call transport_receive() once the socket can
 * be written to. */
bool transport_is_connecting(const struct transport *transport);

/* Whether OpenSSL has buffered more bytes, of which epoll knows nothing. */
bool transport_has_more(const struct transport *transport);
