/* Makes OpenSSL's context from the certificate's files, and makes another when they change. */
#include "io/phones/certificate.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include "api/metrics.h"
#include "base/assertion.h"
#include "base/log.h"
#include "io/http/auth.h"
#include "io/process/loop.h"
#include "io/sockets/tls.h"

enum { CHECK_MS = 1000, TICKET_LIFE_S = 7 * 24 * 3600, TICKET_KEYS_SIZE = 80 };

static struct {
    const char *chain_path, *key_path;
    char *stamp; /* of the files when they were last tried */
    struct series *expiry;
} certificate;

/* Every copy derives the same keys from the token secret and the private key, so a phone resumes
 * its session on any of them, and after a restart. */
static void tickets_key(SSL_CTX *context)
{
    unsigned char *private_key = NULL;
    int length = i2d_PrivateKey(SSL_CTX_get0_privatekey(context), &private_key);
    ASSERT(length > 0);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, private_key, length);
    OPENSSL_clear_free(private_key, length);

    g_autofree char *secret = auth_sign("session tickets", digest);
    unsigned char keys[TICKET_KEYS_SIZE];
    ASSERT(PKCS5_PBKDF2_HMAC(secret, -1, NULL, 0, 1, EVP_sha256(), sizeof keys, keys));
    ASSERT(SSL_CTX_set_tlsext_ticket_keys(context, keys, sizeof keys));
}

/* Without this, OpenSSL would ask for a key's passphrase on the terminal. */
static int passphrase_refuse(char *passphrase, int room, int is_writing, void *unused)
{
    return -1;
}

/* Sessions live in tickets alone, and an idle connection gives its buffers back. */
static SSL_CTX *context_new(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    ASSERT(context);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, "ECDHE+AES128+AESGCM:ECDHE+CHACHA20:ECDHE+AESGCM");
    SSL_CTX_set_ciphersuites(
        context, "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256:TLS_AES_256_GCM_SHA384");
    /* The finite-field groups are left out, since a stranger could keep the loop busy with them. */
    SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384");
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE |
                                     SSL_OP_PRIORITIZE_CHACHA);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_read_ahead(context, true);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 1);
    SSL_CTX_set_timeout(context, TICKET_LIFE_S);
    SSL_CTX_set_default_passwd_cb(context, passphrase_refuse);
    return context;
}

static double context_expiry_s(const SSL_CTX *context)
{
    struct tm end = { 0 };
    ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context)), &end);
    return (double)timegm(&end);
}

/* Returns a text that is valid until the next call. */
static const char *fault_format(const char *path, const char *demand)
{
    static char *fault;
    unsigned long error = ERR_peek_error();
    const char *cause = ERR_SYSTEM_ERROR(error) ? g_strerror(ERR_GET_REASON(error))
                                                : ERR_reason_error_string(error);
    ERR_clear_error();
    g_free(fault);
    return fault = g_strdup_printf("%s must be %s (%s)", path, demand, cause ?: "unknown cause");
}

static const char *context_load(SSL_CTX *context)
{
    ERR_clear_error();
    if (!SSL_CTX_use_certificate_chain_file(context, certificate.chain_path))
        return fault_format(certificate.chain_path, "a readable certificate chain in PEM");
    if (!SSL_CTX_use_PrivateKey_file(context, certificate.key_path, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(context))
        return fault_format(certificate.key_path,
                            "that certificate's key, readable, in PEM and with no passphrase");
    return NULL;
}

static const char *certificate_load(void)
{
    SSL_CTX *context = context_new();
    const char *fault = context_load(context);
    if (fault) {
        SSL_CTX_free(context);
        return fault;
    }
    tickets_key(context);
    tls_use(context);
    series_set(certificate.expiry, context_expiry_s(context));
    return NULL;
}

/* Returns whether the files differ from when this was last called. */
static bool files_have_changed(void)
{
    GString *stamp = g_string_new("");
    const char *paths[] = { certificate.chain_path, certificate.key_path };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat file = { 0 };
        stat(paths[i], &file);
        g_string_append_printf(stamp, "%ju %jd %jd.%ld ", (uintmax_t)file.st_ino,
                               (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
                               file.st_ctim.tv_nsec);
    }
    g_autofree char *earlier = certificate.stamp;
    certificate.stamp = g_string_free(stamp, false);
    return g_strcmp0(earlier, certificate.stamp) != 0;
}

/* A renewal that has replaced only one of the files so far fails here, and is tried again when the
 * other follows. */
static void certificate_on_check(evutil_socket_t unused, short events, void *context)
{
    if (!files_have_changed())
        return;
    const char *fault = certificate_load();
    if (fault)
        log_warning("certificate_not_reloaded", "cause", fault);
    else
        log_info("certificate_reloaded", "file", certificate.chain_path);
}

const char *certificate_start(const char *chain_path, const char *key_path)
{
    static struct metric expiry = { "flagfall_tls_certificate_expiry_seconds", METRIC_GAUGE,
                                    "When the driver port's certificate ends, in Unix time." };
    certificate.chain_path = chain_path;
    certificate.key_path = key_path;
    certificate.expiry = metric_series(&expiry);
    timer_repeat(CHECK_MS, certificate_on_check, NULL);
    files_have_changed();
    return certificate_load();
}

int64_t certificate_ends_at_ms(void)
{
    return (int64_t)series_value(certificate.expiry) * 1000;
}
