/* Takes a connection through its states, from a request's first byte to its reply's last. */
#include "io/http/connection.h"

#include "base/clock.h"
#include "base/formats/digits.h"
#include "io/http/route_input.h"
#include "io/http/router.h"
#include "io/http/strangers.h"

/* WORKING means that a handler has the request. WRITING means that the client has yet to take all
 * of the reply. LINGERING follows the last reply, while the client is given time to close. */
enum state { IDLE, READING, WORKING, STREAMING, WRITING, LINGERING };

enum {
    FIRST_REQUEST_MS = 30 * 1000,
    FIRST_PUBLIC_REQUEST_MS = 10 * 1000, /* which includes the TLS handshake */
    /* This is longer than nginx keeps an idle connection, so that nginx is the one to close it. */
    IDLE_MS = 120 * 1000,
    DRAINING_IDLE_MS = 200,
};

struct connection {
    struct client_socket socket; /* first, so that a pointer to it leads to the connection */
    enum state state;
    bool closing;
    bool is_claimed;           /* its standing has been given a driver */
    struct standing *standing; /* NULL unless it is public */
    struct http_reader *reader;
    struct request *request;
    /* A refusal is decided when the head arrives, but sent only once the body has been read. */
    struct refusal refusal;
};

static void connection_allow(const struct connection *connection, int64_t allowed_ms)
{
    client_socket_set_deadline(&connection->socket,
                               allowed_ms ? clock_steady_ms() + allowed_ms : INT64_MAX);
}

static void connection_enter(struct connection *connection, enum state state)
{
    bool is_leaving = connection->socket.is_leaving;
    const int64_t allowed_ms[] = {
        [IDLE] = is_leaving ? DRAINING_IDLE_MS : IDLE_MS,
        [READING] = CLIENT_READING_MS,
        [WRITING] = CLIENT_WRITING_MS,
        [LINGERING] = is_leaving ? DRAINING_IDLE_MS : CLIENT_LINGERING_MS,
    };
    connection->state = state;
    connection_allow(connection, allowed_ms[state]);
}

static void connection_free(struct connection *connection)
{
    g_clear_pointer(&connection->standing, standing_free);
    http_reader_free(connection->reader);
    g_free(connection);
}

/* A hang-up cancels nothing. A request that has reached its handler runs on, and its reply is
 * dropped. */
static void connection_close(struct connection *connection)
{
    struct request *request = connection->request;
    if (connection->state == READING) {
        request_abandon(request);
    } else if (request) {
        request->owner = NULL;
        if (request->on_hang_up)
            request->on_hang_up(request);
    }
    client_socket_close(&connection->socket);
    connection_free(connection);
}

static void connection_on_written(struct connection *connection)
{
    if (connection->closing)
        client_socket_finish(&connection->socket);
    connection_enter(connection, connection->closing ? LINGERING : IDLE);
    client_socket_resume(&connection->socket);
}

/* Clients ignore the phrase, and HTTP lets it be empty. */
static const char *status_phrase(int status)
{
    static const char *const phrases[600] = {
        [101] = "Switching Protocols",
        [201] = "Created",
        [202] = "Accepted",
        [204] = "No Content",
        [303] = "See Other",
        [304] = "Not Modified",
        [400] = "Bad Request",
        [401] = "Unauthorized",
        [403] = "Forbidden",
        [404] = "Not Found",
        [405] = "Method Not Allowed",
        [408] = "Request Timeout",
        [409] = "Conflict",
        [412] = "Precondition Failed",
        [413] = "Payload Too Large",
        [422] = "Unprocessable Entity",
        [429] = "Too Many Requests",
        [431] = "Request Header Fields Too Large",
        [500] = "Internal Server Error",
        [502] = "Bad Gateway",
        [503] = "Service Unavailable",
    };
    return phrases[status] ?: "";
}

/* Returns the reply's head in a shared buffer, which is valid until the next call. */
static GString *head_format(const struct request *request, const struct reply *reply, bool closing)
{
    static GString *text;
    text = g_string_assign(text ? text : g_string_new(""), "HTTP/1.1 ");
    if (reply->status == 200)
        g_string_append(text, "200 OK");
    else
        g_string_append_printf(text, "%d %s", reply->status, status_phrase(reply->status));
    g_string_append(g_string_append(text, "\r\nX-Request-Id: "), request->id);
    if (reply->content_type)
        g_string_append(g_string_append(text, "\r\nContent-Type: "), reply->content_type);
    if (reply->body)
        text_append_digits(g_string_append(text, "\r\nContent-Length: "), reply->length);
    g_string_append(text, closing ? "\r\nConnection: close\r\n" : "\r\n");
    if (request->reply_headers)
        g_string_append(text, request->reply_headers);
    return g_string_append(text, "\r\n");
}

static bool request_wants_body(const struct request *request)
{
    return g_strcmp0(request->http.method, "HEAD") != 0;
}

static void connection_finish(struct request *request, const struct reply *reply)
{
    struct connection *connection = request->owner;
    router_account(request, reply);
    if (!connection)
        return;

    connection->request = NULL;
    connection->closing |= connection->socket.is_leaving || !request->http.keep_alive;
    if (connection->standing && !connection->is_claimed)
        connection->is_claimed = standing_claim(connection->standing, &request->caller);
    if (connection->state != STREAMING) {
        GString *text = head_format(request, reply, connection->closing);
        if (reply->body && request_wants_body(request))
            g_string_append_len(text, reply->body, (gssize)reply->length);
        client_socket_write(&connection->socket, text);
    }
    if (connection->socket.unsent)
        connection_enter(connection, WRITING);
    else
        connection_on_written(connection);
}

bool connection_stream(struct request *request, const char *content_type, const char *text)
{
    struct connection *connection = request->owner;
    if (!connection)
        return false;
    if (connection->state != STREAMING) {
        connection->closing = true;
        connection_enter(connection, STREAMING);
        client_socket_write(
            &connection->socket,
            head_format(request, &(struct reply){ 200, .content_type = content_type }, true));
    }
    if (!request_wants_body(request))
        return false;

    g_autoptr(GString) part = g_string_new(text);
    if (part->len == 0)
        return true;
    if (connection->socket.unsent && connection->socket.unsent->len > CLIENT_BEHIND_MAX)
        connection_close(connection);
    else
        client_socket_write(&connection->socket, part);
    return request->owner != NULL;
}

struct next reply_upgraded(struct request *request, struct client_socket *socket,
                           const struct client_owner *owner)
{
    static const struct reply switching = { 101 };
    struct connection *connection = g_steal_pointer(&request->owner);
    client_socket_write(&connection->socket, head_format(request, &switching, false));
    client_socket_move(socket, &connection->socket, owner);
    connection_free(connection);
    return reply_with(request, &switching);
}

/* Refuses a request that has not been read to its end. The next one could not be found, so the
 * connection closes. */
static void connection_refuse(struct connection *connection, enum problem problem,
                              const char *detail)
{
    struct request *request = connection->request;
    if (connection->refusal.problem && problem == PROBLEM_body_too_large) {
        problem = connection->refusal.problem;
        detail = connection->refusal.detail;
    } else if (problem == PROBLEM_body_too_large) {
        detail = arena_printf(&request->arena, "The limit is %zu bytes.", request->http.body_max);
    }
    connection->closing = true;
    connection_enter(connection, WORKING);
    reply_problem(request, router_problem(request, problem), detail);
}

/* Admits or refuses a request by its head, and returns whether to go on reading it. */
static bool connection_on_head(struct connection *connection)
{
    struct request *request = connection->request;
    connection->refusal = router_admit(request);
    if (http_body_is_too_large(connection->reader, &request->http)) {
        connection_refuse(connection, PROBLEM_body_too_large, NULL);
        return false;
    }
    /* A route that allows a larger body gives one more second for each further BODY_MAX. */
    if (request->http.body_max > BODY_MAX)
        connection_allow(connection, CLIENT_READING_MS +
                                         (int64_t)(request->http.body_max / BODY_MAX - 1) * 1000);

    const char *expectation = http_header(&request->http, HEADER_EXPECT);
    if (!expectation || strcasecmp(expectation, "100-continue") != 0)
        return true;
    if (connection->refusal.problem) {
        connection_refuse(connection, connection->refusal.problem, connection->refusal.detail);
        return false;
    }
    g_autoptr(GString) go_on = g_string_new("HTTP/1.1 100 Continue\r\n\r\n");
    client_socket_write(&connection->socket, go_on);
    return true;
}

static void connection_on_request(struct connection *connection)
{
    connection_enter(connection, WORKING);
    if (connection->refusal.problem)
        reply_problem(connection->request, connection->refusal.problem, connection->refusal.detail);
    else
        route_run(connection->request);
}

static void connection_begin_request(struct connection *connection)
{
    connection->request = request_new();
    connection->request->owner = connection;
    connection->request->finish = connection_finish;
    connection->request->is_public = connection->socket.is_public;
    connection->refusal = (struct refusal){ 0 };
    connection_enter(connection, READING);
}

static void connection_parse(struct connection *connection, const char *bytes, size_t length)
{
    /* Some clients follow a body with a spare line end. It must not begin a request, which would
     * then time out. */
    for (; connection->state == IDLE && length > 0 && (*bytes == '\r' || *bytes == '\n'); length--)
        bytes++;
    if (connection->state == IDLE && length > 0)
        connection_begin_request(connection);
    while (length > 0) {
        struct http_step step =
            http_read(connection->reader, &connection->request->http, bytes, length);
        bytes += step.used;
        length -= step.used;
        if (step.progress == HTTP_READ_HEAD && !connection_on_head(connection))
            return;
        if (step.progress == HTTP_READ_FAULT) {
            connection_refuse(connection, step.problem, step.detail);
            return;
        }
        if (step.progress == HTTP_READ_ALL) {
            client_socket_unread(&connection->socket, bytes, length);
            connection_on_request(connection);
            return;
        }
    }
}

static void connection_on_ready(struct client_socket *socket)
{
    struct connection *connection = (struct connection *)socket;
    client_socket_flush(socket);
    if (connection->state == WRITING && !socket->unsent)
        connection_on_written(connection);

    size_t length = 0;
    const char *bytes = NULL;
    if (connection->state == WORKING || connection->state == WRITING)
        client_socket_hold(socket);
    else
        bytes = client_socket_read(socket, &length);

    if (socket->broken)
        connection_close(connection);
    else if (length > 0 && (connection->state == IDLE || connection->state == READING))
        connection_parse(connection, bytes, length);
}

static void connection_on_deadline(struct client_socket *socket)
{
    struct connection *connection = (struct connection *)socket;
    if (connection->state == READING)
        connection_refuse(connection, PROBLEM_request_timeout, NULL);
    else
        connection_close(connection);
}

/* The connection closes after its next reply, or after a moment without a request. */
static void connection_on_drain(struct client_socket *socket)
{
    struct connection *connection = (struct connection *)socket;
    if (connection->state == IDLE || connection->state == LINGERING)
        connection_enter(connection, connection->state);
}

void connection_open(int descriptor, bool is_public)
{
    static const struct client_owner owner = { connection_on_ready, connection_on_deadline,
                                               connection_on_drain };
    struct connection *connection = g_new0(struct connection, 1);
    connection->reader = http_reader_new();
    connection->standing = is_public ? standing_new(&connection->socket) : NULL;
    client_socket_open(&connection->socket, descriptor, is_public, &owner);
    connection_allow(connection, is_public ? FIRST_PUBLIC_REQUEST_MS : FIRST_REQUEST_MS);
}
