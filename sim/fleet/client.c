/* Queues calls, and retries each with growing pauses until the service gives a definite answer. */
#include "fleet/client.h"

#include "api/json.h"
#include "base/clock.h"
#include "io/process/loop.h"

enum {
    TOKEN_LIFE_MS = 3600 * 1000,
    REPLY_WAIT_MS = 15 * 1000,
    PAUSE_FIRST_MS = 200,
    PAUSE_MAX_MS = 3000,
    AWAIT_PATIENCE_MS = 5000,
    IN_FLIGHT_MAX = 48, /* libcurl slows down with every open connection */
};

static const struct {
    const char *name, *method, *path;
} calls[] = {
#define X(name, method, path) { #name, method, path },
    CALLS(X)
#undef X
};

static struct {
    char *url;
    struct signer *signer;
    client_observer *observer;
    bool is_closed;
    int in_flight;
    GQueue waiting; /* calls that have yet to be sent */
} client;

/* One call, through all of its attempts. */
struct exchange {
    struct person *person;
    enum call call;
    char *url, *key;
    json_t *body;
    client_callback *done;
    void *context;
    bool awaited;
    int64_t give_up_at_ms, pause_ms, sent_at_us;
    struct event *retry;
};

const char *call_name(enum call call)
{
    return calls[call].name;
}

bool reply_is_success(const struct fetch_result *reply)
{
    return reply->status / 100 == 2;
}

const char *reply_code(const struct fetch_result *reply)
{
    return json_get_text(reply->body, "code") ?: reply->status ? "not_flagfall" : "no_reply";
}

static bool reply_invites_retry(const struct fetch_result *reply)
{
    return reply->status == 0 || reply->status == 429 || reply->status == 503;
}

const char *person_token(struct person *person)
{
    int64_t now_ms = clock_wall_ms();
    if (now_ms >= person->renew_at_ms) {
        g_free(person->token);
        person->token = token_mint(client.signer, person->id, person->role, now_ms + TOKEN_LIFE_MS);
        person->renew_at_ms = now_ms + TOKEN_LIFE_MS / 2;
    }
    return person->token;
}

static void exchange_free(struct exchange *exchange)
{
    event_free(exchange->retry);
    json_decref(exchange->body);
    g_free(exchange->url);
    g_free(exchange->key);
    g_free(exchange);
}

static bool exchange_is_abandoned(const struct exchange *exchange)
{
    return client.is_closed && !exchange->awaited;
}

static void client_send_waiting(void);

static void exchange_on_reply(const struct fetch_result *reply, void *context)
{
    struct exchange *exchange = context;
    client.in_flight--;
    client_send_waiting();
    client.observer(exchange->call, reply, clock_steady_us() - exchange->sent_at_us);
    if (reply_invites_retry(reply) && clock_steady_ms() < exchange->give_up_at_ms) {
        timer_start(exchange->retry, (int64_t)(exchange->pause_ms * g_random_double_range(.5, 1)));
        exchange->pause_ms = MIN(2 * exchange->pause_ms, PAUSE_MAX_MS);
        return;
    }
    if (!exchange_is_abandoned(exchange))
        exchange->done(reply, exchange->context);
    exchange_free(exchange);
}

static void client_send_waiting(void)
{
    while (client.in_flight < IN_FLIGHT_MAX && client.waiting.length > 0) {
        struct exchange *exchange = g_queue_pop_head(&client.waiting);
        if (exchange_is_abandoned(exchange)) {
            exchange_free(exchange);
            continue;
        }
        client.in_flight++;
        fetch_start(&(struct fetch){ calls[exchange->call].method, exchange->url, exchange->body,
                                     person_token(exchange->person),
                                     .idempotency_key = exchange->key,
                                     .timeout_ms = REPLY_WAIT_MS },
                    exchange_on_reply, exchange);
    }
}

/* A call's latency includes its wait for a turn. */
static void exchange_send(evutil_socket_t unused, short events, void *context)
{
    struct exchange *exchange = context;
    exchange->sent_at_us = clock_steady_us();
    g_queue_push_tail(&client.waiting, exchange);
    client_send_waiting();
}

static void exchange_start(struct exchange terms, const char *subject)
{
    struct exchange *exchange = g_memdup2(&terms, sizeof terms);
    g_autofree char *path = g_strdup_printf(calls[terms.call].path, subject);
    exchange->url = g_strconcat(client.url, path, NULL);
    if (strcmp(calls[terms.call].method, "POST") == 0) {
        exchange->key = g_uuid_string_random();
        exchange->body = terms.body ?: json_object();
    }
    exchange->pause_ms = PAUSE_FIRST_MS;
    exchange->retry = evtimer_new(loop_base(), exchange_send, exchange);
    exchange_send(-1, 0, exchange);
}

void client_call(struct person *person, enum call call, const char *subject, json_t *body,
                 client_callback *done, void *context)
{
    exchange_start((struct exchange){ person, call, .body = body, .done = done, .context = context,
                                      .give_up_at_ms = INT64_MAX },
                   subject);
}

void client_try(struct person *person, enum call call, const char *subject, client_callback *done,
                void *context)
{
    exchange_start((struct exchange){ person, call, .done = done, .context = context }, subject);
}

static void await_on_reply(const struct fetch_result *reply, void *kept)
{
    *(struct fetch_result *)kept = *reply;
    json_incref(reply->body);
}

struct fetch_result client_await(struct person *person, enum call call, const char *subject,
                                 json_t *body)
{
    struct fetch_result reply = { .status = -1 };
    exchange_start((struct exchange){ person, call, .body = body, .done = await_on_reply,
                                      .context = &reply, .awaited = true,
                                      .give_up_at_ms = clock_steady_ms() + AWAIT_PATIENCE_MS },
                   subject);
    while (reply.status < 0)
        event_base_loop(loop_base(), EVLOOP_ONCE);
    return reply;
}

void client_open(const char *url, const char *secret, client_observer *observer)
{
    client.url = g_strndup(url, strlen(url) - g_str_has_suffix(url, "/"));
    client.signer = signer_new(secret);
    client.observer = observer;
}

void client_close(void)
{
    client.is_closed = true;
}

bool client_is_open(void)
{
    return !client.is_closed;
}

void client_observe(enum call call, const struct fetch_result *reply, int64_t took_us)
{
    client.observer(call, reply, took_us);
}
