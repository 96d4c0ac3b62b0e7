/* Turns each link's messages into requests, and decides which replies go back down it. */
#include "io/phones/link.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "io/http/route_input.h"
#include "io/http/router.h"
#include "io/phones/link_socket.h"
#include "io/process/loop.h"

/* This message is answered with the state. Since messages are handled in order, the answer also
 * tells the client that all before it have been. */
#define SYNC_MESSAGE "sync"

enum {
    PER_CALLER_MAX = 4,
    WAITING_BYTES_MAX = WEBSOCKET_MESSAGE_MAX, /* of messages, after which no more are read */
    MESSAGE_OVERHEAD = 128,
    PER_TURN_MAX = 256,
    FETCHING_MAX = 1024, /* leaves Redis to the messages too, when every link is woken at once */
    STATE_FRESH_MS = 10 * 1000,
    CHECK_MS = 500,
    CHECKS_PER_RETRY = 4,
};

struct link {
    struct link_socket socket; /* first, so that a pointer to it leads to the link */
    const struct link_rules *rules;
    const struct route *route;
    char *state;      /* as it was last sent, or NULL; interned, since most links have the same */
    int64_t state_ms; /* when it was last read, by the steady clock */

    GQueue messages; /* of GString: those that wait for their turn */
    size_t waiting_bytes;
    uint64_t handled; /* how many messages have had their turn */

    /* The request in flight. */
    enum { NOTHING, MESSAGE, SYNC, FETCH } doing;
    bool was_stale; /* when it began */

    bool is_stale;   /* the state may have changed since the last request began */
    bool is_barred;  /* its caller is no longer admitted */
    GQueue *in_line; /* the queue that `place` is in, or NULL */
    GList place;
    struct caller caller;
    struct link *older; /* of the same caller */
};

static struct {
    GHashTable *newest; /* each caller's, by id */
    /* The links that have a message waiting, those that have their state to fetch, and those that
     * have failed to. */
    GQueue ready, stale, failed;
    int fetching;
    struct event *turn;
    bool are_refused;
    struct series *open;
} links;

static void link_leave_line(struct link *link)
{
    if (link->in_line)
        g_queue_unlink(g_steal_pointer(&link->in_line), &link->place);
}

static void link_join_line(struct link *link, GQueue *line)
{
    if (link->in_line == line)
        return;
    link_leave_line(link);
    g_queue_push_tail_link(link->in_line = line, &link->place);
    if (line != &links.failed)
        timer_start(links.turn, 0);
}

static void link_remove(struct link *link)
{
    struct link *newest = g_hash_table_lookup(links.newest, link->caller.id);
    struct link **at = &newest;
    while (*at != link)
        at = &(*at)->older;
    *at = link->older;
    if (newest)
        g_hash_table_replace(links.newest, newest->caller.id, newest);
    else
        g_hash_table_remove(links.newest, link->caller.id);
}

static void link_free(struct link *link)
{
    link_remove(link);
    link_leave_line(link);
    g_clear_pointer(&link->state, g_ref_string_release);
    g_free(link);
}

/* Arranges what a link does next. One whose socket has closed lasts until the messages that came
 * before have been handled. */
static void link_go_on(struct link *link)
{
    if (link->doing != NOTHING)
        return;
    if (link->messages.length > 0)
        link_join_line(link, &links.ready);
    else if (link->socket.is_closed)
        link_free(link);
    else if (link->is_stale && !link->is_barred)
        link_join_line(link, &links.stale);
}

static void link_bar(struct link *link, const char *reason)
{
    link->is_barred = true;
    link_socket_end(&link->socket, WEBSOCKET_POLICY, reason);
}

/* Ends the link if its token has expired or its caller has been suspended, and returns which. */
static enum problem link_check(struct link *link)
{
    enum problem problem = auth_recheck(&link->caller, link->route);
    if (problem && !link->is_barred)
        link_bar(link, problem_code(problem));
    return problem;
}

static void link_answer(struct link *link, const struct reply *reply)
{
    g_autofree char *text = g_strdup_printf("{\"message\":%" G_GUINT64_FORMAT ",%.*s",
                                            link->handled, (int)reply->length - 1, reply->body + 1);
    link_socket_send(&link->socket, text, strlen(text));
}

static void link_on_success(struct link *link, const struct reply *reply)
{
    const char *state = link->rules->state_of(reply->body);
    bool has_changed = g_strcmp0(state, link->state) != 0;
    if (link->doing == SYNC || link->rules->needs_answer(reply->body))
        link_answer(link, reply);
    else if (has_changed)
        link_socket_send(&link->socket, reply->body, reply->length);
    link->state_ms = clock_steady_ms();
    if (has_changed) {
        g_clear_pointer(&link->state, g_ref_string_release);
        link->state = g_ref_string_new_intern(state);
    }
}

/* Fetching the state alone may need a store that other messages do without. A client that is
 * getting those through must still learn so, and is given the state that the last of them brought.
 */
static void link_on_refusal(struct link *link, const struct reply *reply)
{
    if (link->doing != SYNC || reply->status < 500 || !link->state ||
        clock_steady_ms() > link->state_ms + STATE_FRESH_MS) {
        link_answer(link, reply);
        return;
    }
    g_autofree char *text = g_strconcat(link->rules->empty_opening, link->state, NULL);
    link_answer(link, &(struct reply){ .body = text, .length = strlen(text) });
}

static void link_finish(struct request *request, const struct reply *reply)
{
    struct link *link = request->owner;
    bool was_fetch = link->doing == FETCH;
    if (!was_fetch)
        router_account(request, reply);
    if (!reply->problem)
        link_on_success(link, reply);
    else if (!was_fetch)
        link_on_refusal(link, reply);
    if (reply->problem == PROBLEM_rate_limited)
        link_socket_count_waste(&link->socket);

    link->doing = NOTHING;
    links.fetching -= was_fetch;
    if (was_fetch && links.stale.length > 0)
        timer_start(links.turn, 0);
    link->is_stale |= reply->problem && link->was_stale;
    if (reply->problem && was_fetch && link->messages.length == 0 && !link->socket.is_closed)
        link_join_line(link, &links.failed);
    else
        link_go_on(link);
}

/* Takes over the body. Whatever a successful request was for, its reply has the present state. */
static struct request *link_request_new(struct link *link, GString *body)
{
    link_leave_line(link);
    link->was_stale = link->is_stale;
    link->is_stale = false;

    struct request *request = request_new();
    request->owner = link;
    request->finish = link_finish;
    request->route = link->route;
    request->caller = link->caller;
    request->http.method = link->route->method;
    request->http.body = body;
    return request;
}

static void link_fetch_state(struct link *link)
{
    link->doing = FETCH;
    links.fetching++;
    route_run(link_request_new(link, g_string_new(link->rules->empty_message)));
}

static void link_handle_message(struct link *link)
{
    GString *body = g_queue_pop_head(&link->messages);
    link->waiting_bytes -= body->len + MESSAGE_OVERHEAD;
    link_socket_pause(&link->socket, link->waiting_bytes > WAITING_BYTES_MAX);
    link->handled++;
    bool is_sync = body->len == strlen(SYNC_MESSAGE) && strcmp(body->str, SYNC_MESSAGE) == 0;
    link->doing = is_sync ? SYNC : MESSAGE;
    if (is_sync)
        g_string_assign(body, link->rules->empty_message);

    struct request *request = link_request_new(link, body);
    enum problem problem = link_check(link) ?: auth_judge(request);
    if (problem)
        reply_problem(request, problem, NULL);
    else
        route_run(request);
}

static void links_on_turn(evutil_socket_t unused, short events, void *context)
{
    for (int i = 0; i < PER_TURN_MAX && links.ready.length > 0; i++)
        link_handle_message(links.ready.head->data);
    for (int i = 0; i < PER_TURN_MAX && links.stale.length > 0 && links.fetching < FETCHING_MAX;
         i++)
        link_fetch_state(links.stale.head->data);
    if (links.ready.length > 0 || (links.stale.length > 0 && links.fetching < FETCHING_MAX))
        timer_start(links.turn, 0);
}

static void link_on_message(struct link_socket *socket, const char *text, size_t length)
{
    struct link *link = (struct link *)socket;
    if (link->is_barred)
        return;
    g_queue_push_tail(&link->messages, g_string_new_len(text, (gssize)length));
    link->waiting_bytes += length + MESSAGE_OVERHEAD;
}

static void link_on_read(struct link_socket *socket)
{
    struct link *link = (struct link *)socket;
    link_socket_pause(socket, link->waiting_bytes > WAITING_BYTES_MAX);
    if (link->doing == NOTHING && link->messages.length > 0)
        link_handle_message(link);
}

static void link_on_expiry(struct link_socket *socket)
{
    link_bar((struct link *)socket, problem_code(PROBLEM_unauthenticated));
}

static void link_on_closed(struct link_socket *socket)
{
    series_add(links.open, -1);
    link_go_on((struct link *)socket);
}

/* A phone that has lost its network leaves a dead link behind, which must not keep it out. So the
 * oldest gives way. */
static void link_add(struct link *link)
{
    link->older = g_hash_table_lookup(links.newest, link->caller.id);
    g_hash_table_replace(links.newest, link->caller.id, link);
    series_add(links.open, 1);
    int count = 0;
    for (struct link *at = link; at; at = at->older)
        if (!at->socket.is_closed && ++count > PER_CALLER_MAX && !at->is_barred)
            link_bar(at, "replaced");
}

struct next reply_link(struct request *request, const struct link_rules *rules)
{
    static const struct link_socket_owner owner = { link_on_message, link_on_read, link_on_expiry,
                                                    link_on_closed };
    const char *fault = link_socket_check(request);
    if (fault)
        return reply_problem(request, PROBLEM_malformed_request, fault);
    if (links.are_refused)
        return reply_problem(request, PROBLEM_unavailable, "This copy is stopping.");

    struct link *link = g_new(struct link, 1);
    *link = (struct link){ .rules = rules,
                           .route = router_find("POST", rules->path),
                           .is_stale = true,
                           .place = { link },
                           .caller = request->caller };
    struct next next = reply_link_socket(request, &link->socket, &owner);
    link_add(link);
    link_go_on(link);
    return next;
}

static void caller_wake(void *id, void *newest, void *unused)
{
    for (struct link *link = newest; link; link = link->older) {
        link->is_stale = true;
        link_go_on(link);
    }
}

void links_wake(const char *caller_id)
{
    if (caller_id)
        caller_wake(NULL, g_hash_table_lookup(links.newest, caller_id), NULL);
    else
        g_hash_table_foreach(links.newest, caller_wake, NULL);
}

bool links_read_now(const char *caller_id)
{
    struct link *link = g_hash_table_lookup(links.newest, caller_id);
    for (struct link *older = NULL; link; link = older) {
        older = link->older;
        if (!link->socket.is_closed)
            link->socket.client.owner->on_ready(&link->socket.client);
    }
    for (link = g_hash_table_lookup(links.newest, caller_id); link; link = link->older)
        if (link->doing == MESSAGE || link->messages.length > 0)
            return true;
    return false;
}

static void caller_check(void *id, void *newest, void *unused)
{
    for (struct link *link = newest; link; link = link->older)
        link_check(link);
}

static void links_on_check(evutil_socket_t unused, short events, void *context)
{
    static unsigned checks;
    static uint64_t suspensions;
    if (suspensions != auth_suspensions_changes())
        g_hash_table_foreach(links.newest, caller_check, NULL);
    suspensions = auth_suspensions_changes();
    if (++checks % CHECKS_PER_RETRY == 0)
        while (links.failed.length > 0)
            link_join_line(links.failed.head->data, &links.stale);
}

bool links_have_messages(void)
{
    return links.ready.length > 0;
}

int64_t links_count(void)
{
    return (int64_t)series_value(links.open);
}

void links_start(int64_t silence_ms)
{
    static struct metric open = { "flagfall_links", METRIC_GAUGE, "Open links to phones." };
    link_sockets_start(silence_ms);
    links.newest = g_hash_table_new(g_str_hash, g_str_equal);
    links.turn = evtimer_new(loop_base(), links_on_turn, NULL);
    links.open = metric_series(&open);
    timer_repeat(CHECK_MS, links_on_check, NULL);
}

void links_refuse_new(void)
{
    links.are_refused = true;
}
