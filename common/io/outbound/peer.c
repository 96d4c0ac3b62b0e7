/* Spreads calls over a daemon's copies in turn, and skips those that cannot be reached. */
#include "io/outbound/peer.h"

#include "base/assertion.h"
#include "base/clock.h"
#include "base/settings.h"
#include "io/dependency.h"
#include "io/http/auth.h"
#include "io/outbound/fetch.h"
#include "io/process/loop.h"

enum { IN_FLIGHT_MAX = 384, REST_MS = 30 * 1000 };

/* A hung copy looks like one that has nothing to say, so no stream is kept for long. */
enum { STREAM_LIFE_MS = 60 * 1000, STREAM_REOPEN_MS = 10, STREAM_RETRY_MS = 250 };

struct peer {
    struct dependency dependency;
    char **urls;
    /* For each copy, until when it is skipped. It is 0 unless that copy's last call went
     * unanswered. */
    int64_t *rests_until_ms;
    unsigned copies, turn, in_flight;
    int64_t timeout_ms;
};

struct call {
    struct request *request;
    struct peer *peer;
    const char *path;
    json_t *body;
    answer_step then;
    unsigned copy, tries;
    int64_t sent_us, timeout_ms;
    json_t *answers; /* only for await_each_copy() */
};

struct peer *peer_new(const char *name, const char *setting, const char *urls, int64_t timeout_ms)
{
    struct peer *peer = g_new0(struct peer, 1);
    dependency_init(&peer->dependency, name);
    peer->urls = settings_split_addresses(setting, urls);
    peer->copies = g_strv_length(peer->urls);
    peer->rests_until_ms = g_new0(int64_t, peer->copies);
    peer->timeout_ms = timeout_ms;
    return peer;
}

/* Skips a copy that did not answer for REST_MS, after which one call tries it again. Otherwise a
 * hung copy would cost every other call its whole timeout, and a job that makes two calls might
 * never finish. If all copies are resting, any will do. */
static unsigned peer_next_copy(struct peer *peer)
{
    ASSERT(peer->copies > 0);
    int64_t now_ms = clock_steady_ms();
    for (unsigned i = 0; i < peer->copies; i++) {
        unsigned copy = peer->turn++ % peer->copies;
        if (now_ms < peer->rests_until_ms[copy])
            continue;
        if (peer->rests_until_ms[copy])
            peer->rests_until_ms[copy] = now_ms + REST_MS;
        return copy;
    }
    return peer->turn++ % peer->copies;
}

static void call_fetch(struct call *call, void (*on_result)(const struct fetch_result *, void *));

static void call_refused(struct call *call, const struct fetch_result *result)
{
    struct request *request = call->request;
    enum problem problem = problem_from_code(json_get_text(result->body, "code"));
    const char *detail = json_get_text(result->body, "detail");
    const char *cause = arena_printf(&request->arena, "%s answered %d: %s", call->path,
                                     result->status, detail ? detail : "?");
    if (result->status == 409 || (result->status == 422 && problem != PROBLEM_invalid_input)) {
        dependency_answered(&call->peer->dependency, request, call->sent_us);
        reply_problem(request, problem, detail);
    } else if (result->status == 503) {
        /* A quick refusal costs us nothing, so it is no reason to open the breaker. */
        request_fail(request, problem, cause);
    } else {
        dependency_failed(&call->peer->dependency, request, PROBLEM_internal_error, cause);
    }
}

/* Another copy is tried only when this one is known to have done nothing. */
static void call_on_result(const struct fetch_result *result, void *context)
{
    struct call *call = context;
    struct peer *peer = call->peer;
    peer->in_flight--;
    peer->rests_until_ms[call->copy] = result->fault ? clock_steady_ms() + REST_MS : 0;
    bool untouched =
        !result->sent || g_strcmp0(json_get_text(result->body, "code"), "unavailable") == 0;
    if (untouched && ++call->tries < peer->copies) {
        call->copy = (call->copy + 1) % peer->copies;
        call_fetch(call, call_on_result);
    } else if (result->fault) {
        dependency_failed(&peer->dependency, call->request,
                          untouched ? PROBLEM_unavailable : PROBLEM_outcome_unknown, result->fault);
    } else if (result->status >= 300) {
        call_refused(call, result);
    } else {
        dependency_answered(&peer->dependency, call->request, call->sent_us);
        call->then(call->request, result->status, result->body);
    }
}

static void call_fetch(struct call *call, void (*on_result)(const struct fetch_result *, void *))
{
    struct peer *peer = call->peer;
    g_autofree char *url = g_strconcat(peer->urls[call->copy], call->path, NULL);
    struct fetch fetch = { "POST",
                           url,
                           call->body,
                           auth_service_token(),
                           call->request->id,
                           .timeout_ms = call->timeout_ms };
    peer->in_flight++;
    fetch_start(&fetch, on_result, call);
}

struct next await_peer(struct request *request, struct peer *peer, const char *path, json_t *body,
                       answer_step then)
{
    return await_peer_for(request, peer, path, body, peer->timeout_ms, then);
}

struct next await_peer_for(struct request *request, struct peer *peer, const char *path,
                           json_t *body, int64_t timeout_ms, answer_step then)
{
    json_keep(&request->arena, body);
    if (!dependency_admits(&peer->dependency))
        return dependency_refused(&peer->dependency, request, PROBLEM_unavailable);
    if (peer->in_flight >= IN_FLIGHT_MAX && !request->urgent)
        return dependency_refused(&peer->dependency, request, PROBLEM_overloaded);

    struct call *call = ARENA_NEW(&request->arena, struct call, 1);
    *call = (struct call){ request,
                           peer,
                           path,
                           body,
                           then,
                           peer_next_copy(peer),
                           .sent_us = clock_steady_us(),
                           .timeout_ms = timeout_ms };
    call_fetch(call, call_on_result);
    return request_wait(request);
}

struct next reply_answer(struct request *request, int status, json_t *answer)
{
    return reply_json(request, status, json_incref(answer));
}

static void call_on_copy_result(const struct fetch_result *result, void *context)
{
    struct call *call = context;
    call->peer->in_flight--;
    if (!result->fault && result->status < 300)
        json_array_append(call->answers, result->body);
    else if (result->sent)
        json_array_append_new(call->answers, json_null());
    if (++call->tries == call->peer->copies)
        call->then(call->request, 200, call->answers);
}

struct next await_each_copy(struct request *request, struct peer *peer, const char *path,
                            json_t *body, answer_step then)
{
    struct call *call = ARENA_NEW(&request->arena, struct call, 1);
    *call = (struct call){ request,
                           peer,
                           path,
                           json_keep(&request->arena, body),
                           then,
                           .timeout_ms = peer->timeout_ms,
                           .answers = json_keep(&request->arena, json_array()) };
    for (; call->copy < peer->copies; call->copy++)
        call_fetch(call, call_on_copy_result);
    return request_wait(request);
}

struct listener {
    struct peer *peer;
    const char *path;
    void (*on_event)(void);
    struct event *opening;
    bool has_heard; /* whether the present stream has had an event */
};

static void listener_on_line(const char *line, void *context)
{
    struct listener *listener = context;
    if (!g_str_has_prefix(line, "event:"))
        return;
    listener->has_heard = true;
    listener->on_event();
}

static void listener_on_end(const struct fetch_result *result, void *context)
{
    const struct listener *listener = context;
    timer_start(listener->opening, listener->has_heard ? STREAM_REOPEN_MS : STREAM_RETRY_MS);
}

/* The stream is no request of ours, so a daemon that is stopping does not wait for it. */
static void listener_open(evutil_socket_t unused, short events, void *context)
{
    struct listener *listener = context;
    struct peer *peer = listener->peer;
    g_autofree char *url = g_strconcat(peer->urls[peer_next_copy(peer)], listener->path, NULL);
    struct fetch fetch = { "GET", url, .token = auth_service_token(), .timeout_ms = STREAM_LIFE_MS,
                           .on_line = listener_on_line };
    listener->has_heard = false;
    fetch_start(&fetch, listener_on_end, listener);
}

void peer_listen(struct peer *peer, const char *path, void (*on_event)(void))
{
    struct listener *listener = g_new(struct listener, 1);
    *listener = (struct listener){ peer, path, on_event,
                                   evtimer_new(loop_base(), listener_open, listener) };
    timer_start(listener->opening, 0);
}

unsigned peer_copies(const struct peer *peer)
{
    return peer->copies;
}
