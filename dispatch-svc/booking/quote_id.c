/* Signs and verifies quote ids. An id is the JSON array [ride digest, expiry, price] in base64url,
 * then a dot, then a signature. */
#include "booking/quote_id.h"

#include "base/clock.h"
#include "io/http/auth.h"

#define QUOTE_PURPOSE "flagfall quote"

/* Hashes the rider and the ride. The id holds this digest instead of the places themselves, because
 * ids end up in other people's logs. */
static const char *ride_digest(struct request *request)
{
    json_auto_t *bound = json_pack("[s, o]", ride_rider_id(request), ride_json(request->input));
    g_autofree char *text = json_text(bound);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[32] = '\0';
    return arena_own(&request->arena, digest, g_free);
}

json_t *quote_id_sign(struct request *request, json_t *price, int64_t expires_at_ms)
{
    json_auto_t *terms =
        json_pack("[s, I, O]", ride_digest(request), (json_int_t)expires_at_ms, price);
    g_autofree char *text = json_text(terms);
    g_autofree char *encoded = base64url_encode(text, strlen(text));
    g_autofree char *id = auth_sign(QUOTE_PURPOSE, encoded);
    return json_string(id);
}

json_t *quote_id_redeem(struct request *request, enum problem *problem)
{
    const char *id = ((const struct ride_input *)request->input)->quote_id;
    *problem = PROBLEM_quote_invalid;
    if (!auth_verify(QUOTE_PURPOSE, id))
        return NULL;

    size_t length = 0;
    g_autofree char *text = base64url_decode(id, strcspn(id, "."), &length);
    json_auto_t *terms = json_loadb(text, length, 0, NULL);
    const char *digest = NULL;
    json_int_t expires_at_ms = 0;
    json_t *price = NULL;
    if (json_unpack(terms, "[s, I, o]", &digest, &expires_at_ms, &price) != 0 ||
        strcmp(digest, ride_digest(request)) != 0)
        return NULL;
    *problem = PROBLEM_quote_expired;
    return clock_wall_ms() < expires_at_ms ? json_incref(price) : NULL;
}
