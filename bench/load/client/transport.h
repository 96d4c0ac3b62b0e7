/* Bytes to and from a server, in the clear or through TLS. Only connecting and a full socket block.
 */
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

/* For a setting's http://HOST:PORT or https://HOST:PORT. Exits if it is neither, or is unknown. */
struct server server_find(const char *setting, const char *url);

_Noreturn void server_fail(const struct server *server, const char *doing, const char *cause);

/* Zeroed, it is closed. */
struct transport {
    const struct server *server; /* while it is open */
    int socket;
    SSL *tls;
    GString *held; /* what was sent, for as long as the handshake lasts */
};

enum { TRANSPORT_NOTHING_YET = -1 };

/* Sets errno if it fails. The certificate must be one that the system trusts, or SSL_CERT_FILE. */
bool transport_open(struct transport *transport, const struct server *server);
void transport_close(struct transport *transport);

/* A send that fails shows as the end of the connection. */
void transport_send(struct transport *transport, const GString *bytes);

/* Returns the length, 0 at the end, or TRANSPORT_NOTHING_YET. */
ssize_t transport_receive(struct transport *transport, char *bytes, size_t size);

/* Whether there is more to receive than the socket shows. */
bool transport_has_more(const struct transport *transport);
