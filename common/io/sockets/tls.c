/* Runs OpenSSL over memory. It never meets a socket, so it never has to be asked twice to write,
 * and a client cannot keep it reading. */
#include "io/sockets/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "api/metrics.h"
#include "base/assertion.h"

/* After the handshake, a client can still update its keys or ask to renegotiate. Each of those
 * costs far more to answer than to send, and no phone needs many. */
enum { EXCHANGES_MAX = 64 };

/* All connections share one BIO, which reads and writes for the call in progress. */
static struct {
    BIO *bio;
    struct tls *tls;
    const char *bytes;
    size_t length;
    GString *out;
} wire;

static SSL_CTX *context;

static struct {
    struct series *full, *resumed, *failed;
} handshakes;

static int wire_read(BIO *bio, char *buffer, size_t room, size_t *length)
{
    *length = MIN(room, wire.length);
    BIO_clear_retry_flags(bio);
    if (*length == 0) {
        BIO_set_retry_read(bio);
        return false;
    }
    memcpy(buffer, wire.bytes, *length);
    wire.bytes += *length;
    wire.length -= *length;
    return true;
}

static int wire_write(BIO *bio, const char *bytes, size_t length, size_t *written)
{
    g_string_append_len(wire.out, bytes, (gssize)length);
    *written = length;
    return true;
}

static long wire_control(BIO *bio, int command, long number, void *pointer)
{
    return command == BIO_CTRL_FLUSH;
}

void tls_start(void)
{
    static struct metric outcomes = { "flagfall_tls_handshakes_total", METRIC_COUNTER,
                                      "TLS handshakes, by outcome: full, resumed or failed." };
    handshakes.full = metric_series(&outcomes, "outcome", "full");
    handshakes.resumed = metric_series(&outcomes, "outcome", "resumed");
    handshakes.failed = metric_series(&outcomes, "outcome", "failed");

    BIO_METHOD *method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "wire");
    BIO_meth_set_read_ex(method, wire_read);
    BIO_meth_set_write_ex(method, wire_write);
    BIO_meth_set_ctrl(method, wire_control);
    wire.bio = BIO_new(method);
    ASSERT(wire.bio);
}

void tls_use(SSL_CTX *next)
{
    SSL_CTX_free(context);
    context = next;
}

/* Once the client is marked as having shut down, OpenSSL reads no more of its records. */
static void session_on_step(const SSL *session, int step, int result)
{
    if (step == SSL_CB_ACCEPT_EXIT && result > 0 && ++wire.tls->exchanges > EXCHANGES_MAX)
        SSL_set_shutdown(wire.tls->session, SSL_get_shutdown(session) | SSL_RECEIVED_SHUTDOWN);
}

static SSL *session_new(void)
{
    SSL *session = SSL_new(context);
    ASSERT(session && BIO_up_ref(wire.bio));
    SSL_set_bio(session, wire.bio, wire.bio);
    SSL_set_accept_state(session);
    SSL_set_info_callback(session, session_on_step);
    return session;
}

/* SSL_want_read() is true after a failed handshake too, so the BIO is asked whether it ran dry.
 * OpenSSL's errors are kept for each thread, where libpq or libcurl would take them for their own.
 */
static void tls_on_stopped(struct tls *tls)
{
    tls->has_ended |=
        !BIO_should_retry(wire.bio) || SSL_get_shutdown(tls->session) & SSL_RECEIVED_SHUTDOWN;
    ERR_clear_error();
}

size_t tls_read(struct tls *tls, const char *bytes, size_t length, char *text, GString *out)
{
    SSL *session = tls->session = tls->session ?: session_new();
    wire.bytes = bytes;
    wire.length = length;
    wire.tls = tls;
    wire.out = out;
    BIO_clear_retry_flags(wire.bio);
    size_t total = 0;
    for (size_t read = 0; wire.length > 0 || SSL_has_pending(session); total += read) {
        if (!SSL_read_ex(session, text + total, length + TLS_RECORD_MAX - total, &read)) {
            tls_on_stopped(tls);
            break;
        }
    }
    wire.length = 0;
    if (!tls->is_established && (total > 0 || SSL_is_init_finished(session))) {
        tls->is_established = true;
        series_add(SSL_session_reused(session) ? handshakes.resumed : handshakes.full, 1);
    }
    return total;
}

void tls_write(struct tls *tls, const char *text, size_t length, GString *out)
{
    wire.tls = tls;
    wire.out = out;
    if (length > 0 && !SSL_write_ex(tls->session, text, length, &length)) {
        tls->has_ended = true;
        ERR_clear_error();
    }
}

void tls_finish(struct tls *tls, GString *out)
{
    wire.tls = tls;
    wire.out = out;
    if (tls->is_established && SSL_shutdown(tls->session) < 0)
        ERR_clear_error();
}

void tls_clear(struct tls *tls)
{
    if (tls->session && !tls->is_established)
        series_add(handshakes.failed, 1);
    g_clear_pointer(&tls->session, SSL_free);
}
