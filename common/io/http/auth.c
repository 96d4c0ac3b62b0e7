/* Checks callers against memory alone: verified tokens are cached, and the list of suspended people
 * is polled in the background. */
#include "io/http/auth.h"

#include "api/limits/rate_limiter.h"
#include "api/token_cache.h"
#include "api/websocket.h"
#include "base/clock.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"
#include "io/route.h"

enum { SERVICE_TOKEN_LIFE_MS = 3600 * 1000 };

static struct {
    const char *secret, *second_secret;
    int64_t rate, burst, cached_tokens;
} settings;

const struct setting auth_settings[] = {
    SETTING("token-secret", settings.secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    SETTING("second-token-secret", settings.second_secret,
            "Another key whose tokens and quotes are accepted, during a rotation.",
            .optional = true, .min = TOKEN_SECRET_MIN),
    SETTING(
        "cached-tokens", settings.cached_tokens,
        "Verified tokens to remember, at about 200 bytes each. Allow geo-svc two for each driver.",
        .fallback = "500000", .min = 1, .max = 1e8),
    SETTING("rate-limit", settings.rate,
            "Requests a second that one rider or driver may make of one copy.", .fallback = "20",
            .min = 1, .max = 1e6),
    SETTING("rate-burst", settings.burst, "Requests that they may make at once.", .fallback = "200",
            .min = 1, .max = 1e6),
    { 0 },
};

static struct {
    struct signer *signer, *second_signer;
    struct token_cache *tokens;
    struct rate_limiter *limiter;
    json_t *suspensions; /* {revision, people: {id: {is_carrying}}} */
    const json_t *suspended;
    uint64_t suspensions_changes;
} auth;

static struct next suspensions_on_listed(struct request *request, const struct row *row)
{
    json_t *list = row_json(request, row);
    if (json_object_get(list, "people")) {
        json_decref(auth.suspensions);
        auth.suspensions = json_incref(list);
        auth.suspended = json_object_get(list, "people");
        auth.suspensions_changes++;
    }
    return job_done(request);
}

static struct next suspensions_poll(struct request *request)
{
    json_t *known = json_pack("{s:s?}", "revision", json_get_text(auth.suspensions, "revision"));
    return await_pg(request, "flagfall.suspended_people", known, suspensions_on_listed);
}

void auth_start(void)
{
    static struct job suspensions = { "suspensions", 500, suspensions_poll,
                                      .before_serving = true };
    auth.signer = signer_new(settings.secret);
    auth.second_signer = settings.second_secret ? signer_new(settings.second_secret) : NULL;
    auth.tokens = token_cache_new(settings.cached_tokens);
    auth.limiter = rate_limiter_new(settings.rate, settings.burst);
    job_start(&suspensions);
}

bool auth_has_suspended(const struct caller *caller)
{
    return json_object_size(auth.suspended) > 0 && caller->role != ROLE_SERVICE &&
           json_object_get(auth.suspended, caller->id);
}

/* Only riders and drivers get exceptions, since they may be in a car. A suspended operator or
 * merchant is admitted nowhere. */
static bool suspension_bars(const struct caller *caller, const struct route *route)
{
    if (!auth_has_suspended(caller))
        return false;
    if (route->feeds_meter)
        return !json_is_true(
            json_object_get(json_object_get(auth.suspended, caller->id), "is_carrying"));
    return !(caller->role & (ROLE_RIDER | ROLE_DRIVER)) ||
           !(route->admits_suspended || route->is_sos);
}

/* A browser cannot give a WebSocket a header, so it offers its token as a subprotocol. */
static const char *request_token(struct request *request)
{
    static const char scheme[] = "Bearer ";
    const char *header = http_header(&request->http, HEADER_AUTHORIZATION);
    if (header && strncasecmp(header, scheme, strlen(scheme)) == 0)
        return header + strlen(scheme) + strspn(header + strlen(scheme), " ");
    const char *offered = http_header(&request->http, HEADER_WEBSOCKET_PROTOCOL);
    return request->route->is_link
               ? arena_own(&request->arena, websocket_protocol(offered, "bearer."), g_free)
               : NULL;
}

/* Fills in the request's caller from the bearer token. Returns why it cannot, or NULL. */
static const char *request_identify(struct request *request)
{
    const char *token = request_token(request);
    if (!token)
        return request->route->is_link ? "There is no bearer token in an Authorization header, nor "
                                         "a subprotocol bearer.TOKEN."
                                       : "There is no Authorization header with a bearer token.";
    int64_t now_ms = clock_wall_ms();
    if (token_cache_find(auth.tokens, token, now_ms, &request->caller))
        return NULL;
    bool by_second = auth.second_signer && signer_verify(auth.second_signer, token);
    const char *fault =
        token_verify(by_second ? auth.second_signer : auth.signer, token, now_ms, &request->caller);
    if (fault)
        request->caller = (struct caller){ 0 };
    else
        token_cache_add(auth.tokens, token, &request->caller);
    return fault;
}

enum problem auth_judge(const struct request *request)
{
    const struct caller *caller = &request->caller;
    if (suspension_bars(caller, request->route))
        return PROBLEM_suspended;
    if (!(caller->role & (ROLE_OPERATOR | ROLE_SERVICE)) && !request->route->is_sos &&
        rate_limiter_wait_us(auth.limiter, caller, request->started_us) > 0)
        return PROBLEM_rate_limited;
    return PROBLEM_none;
}

struct refusal auth_admit(struct request *request)
{
    const struct caller *caller = &request->caller;
    const char *fault = request_identify(request);
    if (fault)
        return (struct refusal){ PROBLEM_unauthenticated, fault };
    enum problem problem = auth_judge(request);
    if (problem)
        return (struct refusal){ problem };
    return (struct refusal){ caller->role & request->route->roles ? PROBLEM_none
                                                                  : PROBLEM_forbidden };
}

enum problem auth_recheck(const struct caller *caller, const struct route *route)
{
    if (clock_wall_ms() >= caller->expires_at_ms)
        return PROBLEM_unauthenticated;
    return suspension_bars(caller, route) ? PROBLEM_suspended : PROBLEM_none;
}

uint64_t auth_suspensions_changes(void)
{
    return auth.suspensions_changes;
}

const char *auth_service_token(void)
{
    static char *token;
    static int64_t minted_at_ms;
    int64_t now_ms = clock_wall_ms();
    if (!token || now_ms - minted_at_ms > SERVICE_TOKEN_LIFE_MS / 2) {
        g_free(token);
        token =
            token_mint(auth.signer, g_get_prgname(), ROLE_SERVICE, now_ms + SERVICE_TOKEN_LIFE_MS);
        minted_at_ms = now_ms;
    }
    return token;
}

char *auth_sign(const char *purpose, const char *message)
{
    struct signer *signer = signer_derive(settings.secret, purpose);
    char *signed_text = signer_sign(signer, message);
    signer_free(signer);
    return signed_text;
}

static bool secret_verify(const char *secret, const char *purpose, const char *signed_text)
{
    struct signer *signer = signer_derive(secret, purpose);
    bool genuine = signer_verify(signer, signed_text);
    signer_free(signer);
    return genuine;
}

bool auth_verify(const char *purpose, const char *signed_text)
{
    return secret_verify(settings.secret, purpose, signed_text) ||
           (settings.second_secret && secret_verify(settings.second_secret, purpose, signed_text));
}
