/* Takes a connection through its states, from a request's first byte to its reply's last. */
#include "io/http/connection.h"

#include <sys/socket.h>

#include "base/clock.h"
#include "base/formats/digits.h"
#include "io/http/client_socket.h"
#include "io/http/route_input.h"
#include "io/http/router.h"

/* WORKING means that a handler has the request. WRITING means that the client has yet to take all
 * of the reply. LINGERING follows the last reply, while the client is given time to close. */
enum state { IDLE, READING, WORKING, STREAMING, WRITING, LINGERING };

enum {
    FIRST_REQUEST_MS = 30 * 1000,
    IDLE_MS = 120 * 1000,
    /* This is longer than nginx keeps an idle connection, so that nginx is the one to close it. */
    DRAINING_IDLE_MS = 200,
    /* A request gets one more second for each further BODY_MAX of body that its route allows. */
    READING_MS = 10 * 1000,
    WRITING_MS = 10 * 1000,
    LINGERING_MS = 2000,
    STREAM_BEHIND_MAX = 256 * 1024,
};

struct connection {
    struct client_socket socket;
    GList link;
    enum state state;
    int64_t deadline_ms;
    struct http_reader *reader;
    struct request *request;
    /* A refusal is decided when the head arrives, but sent only once the body has been read. */
    struct refusal refusal;
    bool closing;
};

static GQueue connections;
static bool draining;

static void connection_enter(struct connection *connection, enum state state)
{
    const int64_t allowed_ms[] = {
        [IDLE] = draining ? DRAINING_IDLE_MS : IDLE_MS,
        [READING] = READING_MS,
        [WRITING] = WRITING_MS,
        [LINGERING] = draining ? DRAINING_IDLE_MS : LINGERING_MS,
    };
    connection->state = state;
    connection->deadline_ms = allowed_ms[state] ? clock_steady_ms() + allowed_ms[state] : INT64_MAX;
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
    g_queue_unlink(&connections, &connection->link);
    client_socket_close(&connection->socket);
    http_reader_free(connection->reader);
    g_free(connection);
}

/* Closing a socket that has unread bytes would reset the connection, and might destroy the reply.
 * So only the sending side is shut, and the connection lingers. */
static void connection_on_written(struct connection *connection)
{
    if (connection->closing)
        shutdown(connection->socket.descriptor, SHUT_WR);
    connection_enter(connection, connection->closing ? LINGERING : IDLE);
    client_socket_resume(&connection->socket);
}

/* Clients ignore the phrase, and HTTP lets it be empty. */
static const char *status_phrase(int status)
{
    static const char *const phrases[600] = {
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
    connection->closing |= draining || !request->http.keep_alive;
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
    if (connection->socket.unsent && connection->socket.unsent->len > STREAM_BEHIND_MAX)
        connection_close(connection);
    else
        client_socket_write(&connection->socket, part);
    return request->owner != NULL;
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
    connection->deadline_ms += (int64_t)(request->http.body_max / BODY_MAX - 1) * 1000;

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

static void connection_on_ready(void *context)
{
    struct connection *connection = context;
    struct client_socket *socket = &connection->socket;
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

void connection_open(int descriptor)
{
    struct connection *connection = g_new0(struct connection, 1);
    connection->link.data = connection;
    connection->reader = http_reader_new();
    client_socket_open(&connection->socket, descriptor, connection_on_ready, connection);
    connection_enter(connection, IDLE);
    connection->deadline_ms = MIN(connection->deadline_ms, clock_steady_ms() + FIRST_REQUEST_MS);
    g_queue_push_tail_link(&connections, &connection->link);
}

size_t connections_count(void)
{
    return connections.length;
}

void connections_sweep(void)
{
    int64_t now_ms = clock_steady_ms();
    for (GList *link = connections.head, *next = NULL; link; link = next) {
        next = link->next;
        struct connection *connection = link->data;
        if (now_ms < connection->deadline_ms)
            continue;
        if (connection->state == READING)
            connection_refuse(connection, PROBLEM_request_timeout, NULL);
        else
            connection_close(connection);
    }
}

void connections_drain(void)
{
    draining = true;
    for (GList *link = connections.head; link; link = link->next) {
        struct connection *connection = link->data;
        if (connection->state == IDLE || connection->state == LINGERING)
            connection_enter(connection, connection->state);
    }
}
