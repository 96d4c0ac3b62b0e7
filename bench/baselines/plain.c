/* baseline-plain: location reports as one would first build them, with evhttp, jansson, a fresh
 * HMAC for each token, and one GEOADD for each report. */
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <hiredis/adapters/libevent.h>
#include <jansson.h>
#include <netinet/tcp.h>
#include <openssl/hmac.h>
#include <signal.h>

#include "base/formats/signer.h"
#include "redis_settings.h"

static const char *secret;
static redisAsyncContext *redis;

static json_t *token_claims(const char *header)
{
    if (!header || !g_str_has_prefix(header, "Bearer "))
        return NULL;
    const char *token = header + strlen("Bearer ");
    const char *first_dot = strchr(token, '.');
    const char *last_dot = strrchr(token, '.');
    if (first_dot == last_dot)
        return NULL;

    unsigned char digest[32];
    HMAC(EVP_sha256(), secret, (int)strlen(secret), (const unsigned char *)token, last_dot - token,
         digest, NULL);
    g_autofree char *signature = base64url_encode(digest, sizeof digest);
    size_t length = 0;
    g_autofree char *claims = base64url_decode(first_dot + 1, last_dot - first_dot - 1, &length);
    return strcmp(signature, last_dot + 1) == 0 ? json_loadb(claims, length, 0, NULL) : NULL;
}

static void report_on_stored(redisAsyncContext *context, void *reply, void *request)
{
    json_auto_t *body =
        json_pack("{s:i, s:[], s:[], s:[]}", "accepted", 1, "dropped", "offers", "trips");
    g_autofree char *text = json_dumps(body, JSON_COMPACT);
    evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text));
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "application/json");
    evhttp_send_reply(request,
                      reply && ((redisReply *)reply)->type == REDIS_REPLY_INTEGER ? 200 : 503, NULL,
                      NULL);
}

static void report_post(struct evhttp_request *request, void *unused)
{
    json_auto_t *claims = token_claims(
        evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization"));
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    json_auto_t *fix =
        json_loadb((char *)evbuffer_pullup(input, -1), evbuffer_get_length(input), 0, NULL);
    const char *driver = NULL;
    json_int_t expires_at_s = 0;
    double lat = 0;
    double lon = 0;
    if (json_unpack(claims, "{s:s, s:I}", "sub", &driver, "exp", &expires_at_s) != 0 ||
        expires_at_s < time(NULL))
        evhttp_send_error(request, 401, NULL);
    else if (json_unpack(fix, "{s:F, s:F}", "lat", &lat, "lon", &lon) != 0)
        evhttp_send_error(request, 400, NULL);
    else
        redisAsyncCommand(redis, report_on_stored, request, "GEOADD baseline %f %f %s", lon, lat,
                          driver);
}

int main(int argc, char **argv)
{
    int64_t port = 0;
    const struct setting settings[] = {
        SETTING("port", port, "The port to listen on, on loopback.", .min = 1, .max = 65535),
        SETTING("token-secret", secret, "The key that tokens are signed with."),
        { 0 },
    };
    settings_load(&(struct program){ "baseline-plain", "The baseline for location reports.",
                                     .tables = { settings, baseline_redis_settings } },
                  argc, argv);
    signal(SIGPIPE, SIG_IGN);

    struct event_base *base = event_base_new();
    redis = redisAsyncConnect("127.0.0.1", (int)redis_port);
    redisLibeventAttach(redis, base);
    redisAsyncCommand(redis, NULL, NULL, "AUTH %s", redis_password);

    struct evhttp *http = evhttp_new(base);
    evhttp_set_cb(http, "/v1/locations", report_post, NULL);
    struct evhttp_bound_socket *listener = evhttp_bind_socket_with_handle(http, "127.0.0.1", port);
    if (!listener)
        settings_refuse("port", "is in use");
    setsockopt(evhttp_bound_socket_get_fd(listener), IPPROTO_TCP, TCP_NODELAY, &(int){ 1 },
               sizeof(int));
    listen(evhttp_bound_socket_get_fd(listener), SOMAXCONN);
    return event_base_dispatch(base);
}
