/* The server's end of TLS, facing a real client that the input steers. It gets just the text that
 * was sent, however the records are split. It ends when it should, and answers only so much. */
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "fuzz.h"
#include "io/sockets/tls.h"

enum { STEPS_MAX = 64, PIECE_MAX = 16 * 1024, ANSWERS_MAX = 4096 };

/* Counts of key updates. Between the two, it depends on how many the server has answered. */
enum { UPDATES_TAKEN = 31, UPDATES_REFUSED = 64 };

struct visit {
    SSL *client;
    struct tls server;
    GString *sent, *received, *out;
    size_t piece_size, answered;
    int updates;
    bool is_spoiled, has_closed;
};

/* The daemon's own comes from files and from its token secret. */
static SSL_CTX *server_context_new(void)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    X509 *certificate = X509_new();
    X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 1);
    ASSERT(X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()));
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    ASSERT(SSL_CTX_use_cert_and_key(context, certificate, key, NULL, true));
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(context, true);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return context;
}

/* The text gets no more room than is promised, so that ASan sees any write beyond it. */
static void server_take(struct visit *visit, const char *bytes, size_t length)
{
    if (visit->server.has_ended)
        return;
    g_autofree char *text = g_malloc(length + TLS_RECORD_MAX);
    size_t read = tls_read(&visit->server, bytes, length, text, visit->out);
    ASSERT(ERR_peek_error() == 0);
    g_string_append_len(visit->received, text, (gssize)read);
    visit->answered += visit->out->len;
    BIO_write(SSL_get_rbio(visit->client), visit->out->str, (int)visit->out->len);
    g_string_truncate(visit->out, 0);
}

static void visit_deliver(struct visit *visit)
{
    char piece[PIECE_MAX];
    ERR_clear_error();
    for (size_t length;
         BIO_read_ex(SSL_get_wbio(visit->client), piece, visit->piece_size, &length);)
        server_take(visit, piece, length);
}

static void client_write(struct visit *visit, size_t length)
{
    size_t start = visit->sent->len;
    g_string_set_size(visit->sent, start + length);
    memset(visit->sent->str + start, (int)(start % 251), length);
    ASSERT(SSL_write_ex(visit->client, visit->sent->str + start, length, &length));
}

static void client_update_keys(struct visit *visit, int count)
{
    for (int i = 0; i < count && SSL_version(visit->client) == TLS1_3_VERSION; i++) {
        ASSERT(SSL_key_update(visit->client, SSL_KEY_UPDATE_REQUESTED));
        ASSERT(SSL_do_handshake(visit->client) == 1);
        visit->updates++;
    }
}

/* A step is a letter and a number. Any other letter puts those two bytes on the wire. */
static void visit_step(struct visit *visit, const uint8_t step[2])
{
    if (step[0] == 'w' || step[0] == 'W') {
        client_write(visit, step[0] == 'w' ? step[1] + 1 : step[1] * 256 + 1);
    } else if (step[0] == 'k') {
        client_update_keys(visit, step[1]);
    } else if (step[0] == 'd') {
        visit->piece_size = step[1] * 64 + 3;
        visit_deliver(visit);
    } else if (step[0] == 'c') {
        SSL_shutdown(visit->client);
        visit->has_closed = true;
    } else {
        BIO_write(SSL_get_wbio(visit->client), step, 2);
        visit->is_spoiled = true;
    }
}

/* The client's last flight is left undelivered if it can be, so that text arrives along with it. */
static void visit_begin(struct visit *visit, int version)
{
    static SSL_CTX *context;
    context = context ?: SSL_CTX_new(TLS_client_method());
    SSL *client = visit->client = SSL_new(context);
    SSL_set_max_proto_version(client, version);
    SSL_set_bio(client, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    for (int flights = 0; SSL_connect(client) != 1; flights++) {
        ASSERT(flights < 2);
        visit_deliver(visit);
    }
}

static void visit_check(const struct visit *visit)
{
    const GString *received = visit->received;
    ASSERT(received->len <= visit->sent->len);
    ASSERT(memcmp(received->str, visit->sent->str, received->len) == 0);
    ASSERT(visit->answered <= ANSWERS_MAX);
    if (visit->is_spoiled)
        return;
    if (visit->updates <= UPDATES_TAKEN)
        ASSERT(received->len == visit->sent->len && visit->server.has_ended == visit->has_closed);
    if (visit->updates >= UPDATES_REFUSED)
        ASSERT(visit->server.has_ended);
}

/* Bytes that are no handshake give no text, and a request in plain HTTP is refused at once. */
static void stranger_check(const uint8_t *bytes, size_t size)
{
    struct tls server = { 0 };
    g_autoptr(GString) out = g_string_new("");
    g_autofree char *text = g_malloc(size + TLS_RECORD_MAX);
    ASSERT(tls_read(&server, (const char *)bytes, size, text, out) == 0 && !server.is_established);
    ASSERT(server.has_ended || size < 5 || memcmp(bytes, "GET /", 5) != 0);
    tls_clear(&server);
}

/* An input that begins with 2 or 3 steers a client of TLS 1.2 or 1.3. Any other goes as it is. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static bool is_started;
    if (!is_started) {
        tls_start();
        tls_use(server_context_new());
    }
    is_started = true;
    if (size < 2 || (bytes[0] != '2' && bytes[0] != '3')) {
        stranger_check(bytes, size);
        return 0;
    }
    g_autoptr(GString) sent = g_string_new("");
    g_autoptr(GString) received = g_string_new("");
    g_autoptr(GString) out = g_string_new("");
    struct visit visit = { .sent = sent, received, out, .piece_size = bytes[1] * 64 + 3 };
    visit_begin(&visit, bytes[0] == '2' ? TLS1_2_VERSION : TLS1_3_VERSION);
    for (size_t at = 2; at + 2 <= MIN(size, 2 * (size_t)STEPS_MAX) && !visit.has_closed; at += 2)
        visit_step(&visit, bytes + at);
    visit_deliver(&visit);
    visit_check(&visit);
    tls_clear(&visit.server);
    SSL_free(visit.client);
    return 0;
}
