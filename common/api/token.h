/* Bearer tokens: HS256 JWTs that say who is calling, in what role, until when. */
#pragma once

#include <stdint.h>

#include "base/formats/signer.h"

enum { PERSON_ID_MAX = 64, TOKEN_SECRET_MIN = 32 };

/* What a token's `aud` must name, if it has one. */
#define TOKEN_AUDIENCE "flagfall"

/* Roles are bits, so that a route can admit several. */
enum role {
    ROLE_NONE = 0, /* on a route: no token is needed */
    ROLE_RIDER = 1 << 0,
    ROLE_DRIVER = 1 << 1,
    ROLE_OPERATOR = 1 << 2,
    ROLE_SERVICE = 1 << 3,
    ROLE_MERCHANT = 1 << 4,
    ROLE_ANY = ROLE_RIDER | ROLE_DRIVER | ROLE_OPERATOR | ROLE_SERVICE | ROLE_MERCHANT,
};

/* Whom a verified token speaks for. */
struct caller {
    int64_t expires_at_ms;
    enum role role;
    char id[PERSON_ID_MAX + 1];
};

const char *role_name(enum role role);

/* Returns ROLE_NONE for an unknown name. */
enum role role_from_name(const char *name);

/* Returns a signed token, which the caller frees with g_free(). The id must be valid UTF-8. */
char *token_mint(struct signer *signer, const char *id, enum role role, int64_t expires_at_ms);

/* Returns why the token is refused, or NULL after filling `caller`. */
const char *token_verify(struct signer *signer, const char *token, int64_t now_ms,
                         struct caller *caller);
