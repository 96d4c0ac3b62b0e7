/* Moves a link's frames between its socket and its WebSocket, and keeps its deadlines. */
#include "io/phones/link_socket.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "io/http/connection.h"

#define SUBPROTOCOL "flagfall"

enum { WASTE_PER_SECOND_MAX = 1000 };

static int64_t silence_ms;
static GString *frames; /* that are about to be sent */

static void ending_count(const char *reason)
{
    static struct metric endings = { "flagfall_links_ended_total", METRIC_COUNTER,
                                     "Links that have ended, by reason." };
    series_add(metric_series(&endings, "reason", reason), 1);
}

static int64_t time_after(int64_t since_ms, int64_t allowed_ms)
{
    return since_ms ? since_ms + allowed_ms : INT64_MAX;
}

static bool socket_is_far_behind(const struct link_socket *socket)
{
    return socket->client.unsent && socket->client.unsent->len > CLIENT_BEHIND_MAX;
}

/* When each of a link's limits will be passed, if nothing more happens. */
struct deadlines {
    int64_t lingering_ms, reading_ms, writing_ms, silence_ms, ping_ms, expiry_ms;
};

static struct deadlines socket_deadlines(const struct link_socket *socket)
{
    int64_t heard_ms = socket->is_paused ? 0 : socket->heard_ms;
    return (struct deadlines){
        time_after(socket->closing_since_ms, CLIENT_LINGERING_MS),
        time_after(socket->is_paused ? 0 : socket->midway_since_ms, CLIENT_READING_MS),
        time_after(socket->behind_since_ms, socket_is_far_behind(socket) ? 0 : CLIENT_WRITING_MS),
        time_after(heard_ms, silence_ms),
        time_after(socket->is_pinged ? 0 : heard_ms, silence_ms / 2),
        socket->closing_since_ms ? INT64_MAX : socket->expiry_ms,
    };
}

static void socket_schedule(const struct link_socket *socket)
{
    struct deadlines at = socket_deadlines(socket);
    client_socket_set_deadline(&socket->client,
                               MIN(MIN(at.lingering_ms, MIN(at.reading_ms, at.writing_ms)),
                                   MIN(at.silence_ms, MIN(at.ping_ms, at.expiry_ms))));
}

/* Sends the frames that have been made, and notes what the socket is now waiting for. */
static void socket_settle(struct link_socket *socket)
{
    struct client_socket *client = &socket->client;
    if (frames->len > 0 && !socket_is_far_behind(socket))
        client_socket_write(client, frames);
    g_string_truncate(frames, 0);
    socket->behind_since_ms = client->unsent ? socket->behind_since_ms ?: clock_steady_ms() : 0;
    if (socket->websocket.has_ended && !client->unsent && !socket->is_finished) {
        socket->is_finished = true;
        client_socket_finish(client);
    }
    socket_schedule(socket);
}

/* Only a link's first reason for ending is counted. */
static void socket_note_ending(struct link_socket *socket, const char *reason)
{
    if (socket->closing_since_ms)
        return;
    socket->closing_since_ms = clock_steady_ms();
    ending_count(reason);
}

static void socket_close(struct link_socket *socket, const char *reason)
{
    socket_note_ending(socket, reason);
    client_socket_close(&socket->client);
    websocket_clear(&socket->websocket);
    socket->is_closed = true;
    socket->owner->on_closed(socket);
}

void link_socket_send(struct link_socket *socket, const char *text, size_t length)
{
    if (socket->is_closed)
        return;
    websocket_write(&socket->websocket, text, length, frames);
    socket_settle(socket);
}

void link_socket_end(struct link_socket *socket, enum websocket_code code, const char *reason)
{
    if (socket->is_closed)
        return;
    socket_note_ending(socket, reason);
    websocket_close(&socket->websocket, code, reason, frames);
    socket_settle(socket);
}

static void socket_add_waste(struct link_socket *socket, int count)
{
    if (count == 0)
        return;
    if (clock_steady_ms() >= socket->second_ms + 1000) {
        socket->second_ms = clock_steady_ms();
        socket->waste = 0;
    }
    socket->waste = MAX(0, socket->waste + count);
    if (socket->waste > WASTE_PER_SECOND_MAX)
        link_socket_end(socket, WEBSOCKET_POLICY, problem_code(PROBLEM_rate_limited));
}

void link_socket_count_waste(struct link_socket *socket)
{
    socket_add_waste(socket, 1);
}

/* The time for which the client was kept waiting is not held against it. */
void link_socket_pause(struct link_socket *socket, bool is_paused)
{
    if (socket->is_closed || socket->is_paused == is_paused)
        return;
    socket->is_paused = is_paused;
    socket->heard_ms = clock_steady_ms();
    socket->midway_since_ms = socket->midway_since_ms ? socket->heard_ms : 0;
    if (!is_paused)
        client_socket_resume(&socket->client);
    socket_schedule(socket);
}

struct reading {
    struct link_socket *socket;
    int messages;
};

static void reading_on_message(const char *text, size_t length, void *context)
{
    struct reading *reading = context;
    reading->messages++;
    reading->socket->owner->on_message(reading->socket, text, length);
}

/* Returns how many messages the bytes completed. */
static int socket_read(struct link_socket *socket, const char *bytes, size_t length)
{
    struct websocket *websocket = &socket->websocket;
    struct reading reading = { socket };
    websocket->frames = 0;
    websocket_read(websocket, bytes, length, frames, reading_on_message, &reading);

    socket->heard_ms = clock_steady_ms();
    socket->is_pinged = false;
    if (reading.messages > 0 || !websocket_is_midway(websocket))
        socket->midway_since_ms = 0;
    if (websocket_is_midway(websocket) && !socket->midway_since_ms)
        socket->midway_since_ms = socket->heard_ms;
    if (websocket->has_ended)
        socket_note_ending(socket, websocket->has_failed ? "protocol" : "closed");
    socket_add_waste(socket, (int)websocket->frames - reading.messages);
    return reading.messages;
}

static void socket_on_ready(struct client_socket *client)
{
    struct link_socket *socket = (struct link_socket *)client;
    /* Frames have been left out for one that is far behind, so it must not catch up and stay. */
    if (!socket_is_far_behind(socket))
        client_socket_flush(client);
    size_t length = 0;
    const char *bytes = NULL;
    if (socket->is_paused)
        client_socket_hold(client);
    /* The messages that were held back are still handled when the client has gone. */
    if (!socket->is_paused || client->broken)
        bytes = client_socket_read(client, &length);
    int messages = length > 0 ? socket_read(socket, bytes, length) : 0;
    socket_settle(socket);
    if (messages > 0)
        socket->owner->on_read(socket);
    if (client->broken)
        socket_close(socket, "hung_up");
}

static void socket_on_deadline(struct client_socket *client)
{
    struct link_socket *socket = (struct link_socket *)client;
    struct deadlines at = socket_deadlines(socket);
    int64_t now_ms = clock_steady_ms();
    if (now_ms >= at.writing_ms) {
        socket_close(socket, "slow_reader");
    } else if (now_ms >= at.reading_ms) {
        socket_close(socket, "slow_message");
    } else if (now_ms >= MIN(at.silence_ms, at.lingering_ms)) {
        socket_close(socket, "silent");
    } else if (now_ms >= at.expiry_ms) {
        socket->owner->on_expiry(socket);
    } else {
        socket->is_pinged = true;
        websocket_ping(&socket->websocket, frames);
        socket_settle(socket);
    }
}

static void socket_on_drain(struct client_socket *client)
{
    link_socket_end((struct link_socket *)client, WEBSOCKET_GOING_AWAY, "stopping");
}

void link_sockets_start(int64_t allowed_silence_ms)
{
    silence_ms = allowed_silence_ms;
    frames = g_string_new("");
}

const char *link_socket_check(const struct request *request)
{
    const struct http_message *http = &request->http;
    g_autofree char *accept = websocket_accept(http_header(http, HEADER_WEBSOCKET_KEY));
    if (strcmp(http->method, "GET") != 0 || !http->keep_alive ||
        strcasecmp(http_header(http, HEADER_UPGRADE) ?: "", "websocket") != 0)
        return "This route is a WebSocket, and the request does not ask for one.";
    if (g_strcmp0(http_header(http, HEADER_WEBSOCKET_VERSION), "13") != 0)
        return "Sec-WebSocket-Version must be 13.";
    return accept ? NULL : "Sec-WebSocket-Key must be 16 bytes in base64.";
}

struct next reply_link_socket(struct request *request, struct link_socket *socket,
                              const struct link_socket_owner *owner)
{
    static const struct client_owner client_owner = { socket_on_ready, socket_on_deadline,
                                                      socket_on_drain, .is_lasting = true };
    const struct http_message *http = &request->http;
    g_autofree char *accept = websocket_accept(http_header(http, HEADER_WEBSOCKET_KEY));
    request_add_header(request, "Upgrade", "websocket");
    request_add_header(request, "Connection", "Upgrade");
    request_add_header(request, "Sec-WebSocket-Accept", accept);
    g_autofree char *rest =
        websocket_protocol(http_header(http, HEADER_WEBSOCKET_PROTOCOL), SUBPROTOCOL);
    if (rest && !*rest)
        request_add_header(request, "Sec-WebSocket-Protocol", SUBPROTOCOL);

    int64_t now_ms = clock_steady_ms();
    *socket = (struct link_socket){ .owner = owner,
                                    .heard_ms = now_ms,
                                    .expiry_ms = now_ms + (request->caller.expires_at_ms -
                                                           clock_wall_ms()) };
    struct next next = reply_upgraded(request, &socket->client, &client_owner);
    socket_settle(socket);
    return next;
}
