/* Mints and verifies JWTs. The signature is checked before anything in the token is parsed. */
#include "api/token.h"

#include "api/json.h"

/* The clock of the service that issues tokens may run this far ahead of ours. */
enum { NOT_BEFORE_LEEWAY_S = 60 };

static const char *const role_names[] = { "rider", "driver", "operator", "service", "merchant" };

const char *role_name(enum role role)
{
    return role_names[g_bit_nth_lsf(role, -1)];
}

enum role role_from_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(role_names); i++)
        if (g_strcmp0(role_names[i], name) == 0)
            return 1 << i;
    return ROLE_NONE;
}

char *token_mint(struct signer *signer, const char *id, enum role role, int64_t expires_at_ms)
{
    static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    json_auto_t *claims = json_pack("{s:s, s:s, s:I}", "sub", id, "role", role_name(role), "exp",
                                    (json_int_t)(expires_at_ms / 1000));
    g_autofree char *claims_text = json_text(claims);
    g_autofree char *header_part = base64url_encode(header, strlen(header));
    g_autofree char *claims_part = base64url_encode(claims_text, strlen(claims_text));
    g_autofree char *message = g_strconcat(header_part, ".", claims_part, NULL);
    return signer_sign(signer, message);
}

static json_t *part_parse(const char *start, const char *end)
{
    size_t length = 0;
    g_autofree char *text = base64url_decode(start, end - start, &length);
    return json_loadb(text, length, JSON_REJECT_DUPLICATES, NULL);
}

/* RFC 7519 lets `aud` be absent, one name, or an array of names. */
static bool audience_is_ours(const json_t *audience)
{
    for (size_t i = 0; i < json_array_size(audience); i++)
        if (g_strcmp0(json_string_value(json_array_get(audience, i)), TOKEN_AUDIENCE) == 0)
            return true;
    return !audience || g_strcmp0(json_string_value(audience), TOKEN_AUDIENCE) == 0;
}

static const char *claims_read(const json_t *claims, int64_t now_ms, struct caller *caller)
{
    const char *id = json_get_text(claims, "sub");
    if (!id || !*id || g_strlcpy(caller->id, id, sizeof caller->id) > PERSON_ID_MAX)
        return "The token's sub must be a string of 1 to 64 bytes.";
    caller->role = role_from_name(json_get_text(claims, "role"));
    if (!caller->role)
        return "The token's role is missing or unknown.";
    if (!json_is_number(json_object_get(claims, "exp")))
        return "The token has no exp.";
    caller->expires_at_ms = (int64_t)CLAMP(json_get_number(claims, "exp") * 1000, 0, 1e18);
    if (now_ms >= caller->expires_at_ms)
        return "The token has expired.";
    const json_t *not_before = json_object_get(claims, "nbf");
    if (not_before && !json_is_number(not_before))
        return "The token's nbf must be a number.";
    if (json_number_value(not_before) > (double)now_ms / 1000 + NOT_BEFORE_LEEWAY_S)
        return "The token is not valid yet.";
    if (!audience_is_ours(json_object_get(claims, "aud")))
        return "The token is for another service: its aud must be absent, or name " TOKEN_AUDIENCE
               ".";
    return NULL;
}

const char *token_verify(struct signer *signer, const char *token, int64_t now_ms,
                         struct caller *caller)
{
    const char *first_dot = strchr(token, '.');
    const char *second_dot = first_dot ? strchr(first_dot + 1, '.') : NULL;
    if (!second_dot || strchr(second_dot + 1, '.'))
        return "The token is not a JWT.";
    if (!signer_verify(signer, token))
        return "The token is not signed with this service's secret, by HS256.";

    json_auto_t *header = part_parse(token, first_dot);
    if (g_strcmp0(json_get_text(header, "alg"), "HS256") != 0 || json_object_get(header, "crit"))
        return "The token's alg must be HS256, with no critical extension.";
    json_auto_t *claims = part_parse(first_dot + 1, second_dot);
    return claims_read(claims, now_ms, caller);
}
