/* Signed texts: "MESSAGE.SIGNATURE", by HMAC-SHA256 in unpadded base64url. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A signer belongs to one thread. */
struct signer *signer_new(const char *key);

/* A signer for one purpose, whose signatures are worthless for any other. */
struct signer *signer_derive(const char *key, const char *purpose);
void signer_free(struct signer *signer);

char *signer_sign(struct signer *signer, const char *message);

/* In constant time. */
bool signer_verify(struct signer *signer, const char *signed_text);

/* Whether two signatures are the same, in a time that tells nothing more. */
bool signatures_match(const char *given, const char *expected);

char *base64url_encode(const void *bytes, size_t length);

/* The result ends with an extra NUL. */
char *base64url_decode(const char *text, size_t text_length, size_t *length);
