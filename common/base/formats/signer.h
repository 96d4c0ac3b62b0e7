/* Signs and verifies texts of the form "MESSAGE.SIGNATURE", where the signature is HMAC-SHA256 in
 * unpadded base64url. Every returned text is freed with g_free(). */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A signer must be used by only one thread. */
struct signer *signer_new(const char *key);

/* Derives a key for one purpose, so that a signature made for it is worthless for any other. */
struct signer *signer_derive(const char *key, const char *purpose);
void signer_free(struct signer *signer);

char *signer_sign(struct signer *signer, const char *message);

/* The comparison takes constant time. */
bool signer_verify(struct signer *signer, const char *signed_text);

/* Compares two signatures in constant time, so that timing does not reveal how much of one is
 * right. */
bool signatures_match(const char *given, const char *expected);

char *base64url_encode(const void *bytes, size_t length);

/* The result has a NUL after its `length` bytes. */
char *base64url_decode(const char *text, size_t text_length, size_t *length);
