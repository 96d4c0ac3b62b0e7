/* The server's end of a TLS connection, without I/O: what has arrived goes in, and what must be
 * sent is appended to `out`. */
#pragma once

#include <glib.h>
#include <openssl/types.h>
#include <stdbool.h>

/* Deciphered text can be this much longer than the bytes that completed it. */
enum { TLS_RECORD_MAX = 17 * 1024 };

/* It starts zeroed, and takes no memory until the client's first bytes come. */
struct tls {
    SSL *session;
    int exchanges; /* the handshake, and the key updates in either direction */
    bool is_established;
    bool has_ended; /* the client has closed, or broken a rule */
};

void tls_start(void);

/* Takes over the context that new connections are made from. Earlier ones keep theirs. */
void tls_use(SSL_CTX *next);

/* Takes all of the bytes, which may belong to the handshake, and returns the length of the text
 * that they complete. `text` must have room for `length` + TLS_RECORD_MAX. */
size_t tls_read(struct tls *tls, const char *bytes, size_t length, char *text, GString *out);

void tls_write(struct tls *tls, const char *text, size_t length, GString *out);

/* Tells the client that nothing more will be written. */
void tls_finish(struct tls *tls, GString *out);

void tls_clear(struct tls *tls);
