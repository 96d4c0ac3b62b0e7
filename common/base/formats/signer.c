/* Computes HMAC-SHA256 on one reused libcrypto context, which is five times cheaper than making a
 * new one for each signature. */
#include "base/formats/signer.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "base/assertion.h"

struct signer {
    EVP_MAC_CTX *context;
};

char *base64url_encode(const void *bytes, size_t length)
{
    char *text = g_base64_encode(bytes, length);
    g_strdelimit(text, "+", '-');
    g_strdelimit(text, "/", '_');
    return g_strdelimit(text, "=", '\0');
}

char *base64url_decode(const char *text, size_t text_length, size_t *length)
{
    char *padded =
        g_strdup_printf("%.*s%.*s", (int)text_length, text, (int)(-text_length % 4), "===");
    g_strdelimit(padded, "-", '+');
    g_strdelimit(padded, "_", '/');
    *length = 0;
    if (text_length > 0)
        g_base64_decode_inplace(padded, length);
    padded[*length] = '\0';
    return padded;
}

struct signer *signer_new(const char *key)
{
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    struct signer *signer = g_new(struct signer, 1);
    signer->context = EVP_MAC_CTX_new(hmac);
    EVP_MAC_free(hmac);

    OSSL_PARAM digest[] = { OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6),
                            OSSL_PARAM_END };
    ASSERT(EVP_MAC_init(signer->context, (const unsigned char *)key, strlen(key), digest));
    return signer;
}

struct signer *signer_derive(const char *key, const char *purpose)
{
    g_autofree char *derived =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), purpose, -1);
    return signer_new(derived);
}

void signer_free(struct signer *signer)
{
    EVP_MAC_CTX_free(signer->context);
    g_free(signer);
}

static char *signer_signature(struct signer *signer, const char *message, size_t length)
{
    unsigned char digest[32];
    size_t written = 0;
    ASSERT(EVP_MAC_init(signer->context, NULL, 0, NULL) &&
           EVP_MAC_update(signer->context, (const unsigned char *)message, length) &&
           EVP_MAC_final(signer->context, digest, &written, sizeof digest));
    return base64url_encode(digest, written);
}

char *signer_sign(struct signer *signer, const char *message)
{
    g_autofree char *signature = signer_signature(signer, message, strlen(message));
    return g_strconcat(message, ".", signature, NULL);
}

bool signer_verify(struct signer *signer, const char *signed_text)
{
    const char *dot = strrchr(signed_text, '.');
    if (!dot)
        return false;
    g_autofree char *expected = signer_signature(signer, signed_text, dot - signed_text);
    return signatures_match(dot + 1, expected);
}

bool signatures_match(const char *given, const char *expected)
{
    size_t length = strlen(expected);
    return strlen(given) == length && CRYPTO_memcmp(given, expected, length) == 0;
}
