/* Plain recv and send. An idle wire holds no buffer, and a quick client never needs one. */
#include "io/wire.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "io/loop.h"

enum { READ_MAX = 64 * 1024, HELD_MAX = 16 * 1024 };

static char scratch[READ_MAX];

static void text_clear(GString **text)
{
    if (*text)
        g_string_free(g_steal_pointer(text), true);
}

static void text_append(GString **text, const char *bytes, size_t length)
{
    if (length > 0)
        *text = g_string_append_len(*text ? *text : g_string_new(""), bytes, (gssize)length);
}

void wire_open(struct wire *wire, int socket, event_callback_fn on_ready, void *context)
{
    *wire = (struct wire){
        .socket = socket,
        .readable = event_new(loop_base(), socket, EV_READ | EV_PERSIST, on_ready, context),
        .writable = event_new(loop_base(), socket, EV_WRITE, on_ready, context),
    };
    event_add(wire->readable, NULL);
}

void wire_close(struct wire *wire)
{
    event_free(wire->readable);
    event_free(wire->writable);
    text_clear(&wire->unread);
    text_clear(&wire->unsent);
    close(wire->socket);
}

static size_t wire_receive(struct wire *wire, size_t most)
{
    ssize_t received = recv(wire->socket, scratch, most, 0);
    wire->broken |= received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR);
    return MAX(received, 0);
}

const char *wire_read(struct wire *wire, size_t *length)
{
    *length = wire->unread ? wire->unread->len : wire_receive(wire, READ_MAX);
    if (wire->unread)
        memcpy(scratch, wire->unread->str, *length);
    text_clear(&wire->unread);
    return scratch;
}

void wire_unread(struct wire *wire, const char *bytes, size_t length)
{
    text_append(&wire->unread, bytes, length);
}

void wire_hold(struct wire *wire)
{
    if (wire->unread && wire->unread->len >= HELD_MAX)
        event_del(wire->readable);
    else
        wire_unread(wire, scratch, wire_receive(wire, HELD_MAX));
}

/* On the next turn, so that one client's pipeline cannot keep the loop from the others. */
void wire_resume(struct wire *wire)
{
    if (wire->unread) {
        event_add(wire->readable, NULL);
        event_add(wire->writable, NULL);
    }
}

static size_t wire_send(struct wire *wire, const GString *bytes)
{
    ssize_t sent = send(wire->socket, bytes->str, bytes->len, MSG_NOSIGNAL);
    wire->broken |= sent < 0 && errno != EAGAIN && errno != EINTR;
    if (sent < (ssize_t)bytes->len)
        event_add(wire->writable, NULL);
    return MAX(sent, 0);
}

void wire_write(struct wire *wire, const GString *bytes)
{
    size_t sent = wire->unsent ? 0 : wire_send(wire, bytes);
    text_append(&wire->unsent, bytes->str + sent, bytes->len - sent);
}

void wire_flush(struct wire *wire)
{
    if (wire->unsent &&
        g_string_erase(wire->unsent, 0, (gssize)wire_send(wire, wire->unsent))->len == 0)
        text_clear(&wire->unsent);
}
