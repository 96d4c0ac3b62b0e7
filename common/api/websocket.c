/* Frames with wslay.
 *
 * A wslay context has 8 KiB of buffers, but holds nothing between one message and the next. So a
 * connection borrows one for each call, and keeps it only while a message is incomplete or once it
 * has begun to close. */
#include "api/websocket.h"

#include <string.h>
#include <wslay/wslay.h>

#include "base/assertion.h"

enum { KEY_BYTES = 16, KEY_LENGTH = 24, SHA1_BYTES = 20, MASK_BYTES = 4 };

/* The call in progress, which wslay's callbacks work on. */
static struct call {
    struct websocket *websocket;
    GString *out;
    const char *bytes;
    size_t length;
    websocket_listener on_message;
    void *context;
} call;

/* A context that nobody has borrowed, for a server and for a client. */
static wslay_event_context_ptr spares[2];

static ssize_t on_receive(wslay_event_context_ptr framer, uint8_t *buffer, size_t room, int flags,
                          void *unused)
{
    size_t length = MIN(room, call.length);
    if (length == 0) {
        wslay_event_set_error(framer, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(buffer, call.bytes, length);
    call.bytes += length;
    call.length -= length;
    call.websocket->unframed += (int64_t)length;
    return (ssize_t)length;
}

static ssize_t on_send(wslay_event_context_ptr framer, const uint8_t *bytes, size_t length,
                       int flags, void *unused)
{
    g_string_append_len(call.out, (const char *)bytes, (gssize)length);
    return (ssize_t)length;
}

static int on_mask(wslay_event_context_ptr framer, uint8_t *mask, size_t length, void *unused)
{
    memcpy(mask, &(uint32_t){ g_random_int() }, MASK_BYTES);
    return 0;
}

/* wslay refuses a length that is not written in its shortest form, so the payload's length tells
 * the frame's. */
static int64_t frame_size(uint64_t payload, bool is_masked)
{
    int head = payload < 126 ? 2 : payload <= UINT16_MAX ? 4 : 10;
    return head + (is_masked ? MASK_BYTES : 0) + (int64_t)MIN(payload, INT32_MAX);
}

static void on_frame_start(wslay_event_context_ptr framer,
                           const struct wslay_event_on_frame_recv_start_arg *frame, void *unused)
{
    struct websocket *websocket = call.websocket;
    websocket->frames++;
    websocket->unframed -= frame_size(frame->payload_length, !websocket->is_client);
    if (!wslay_is_ctrl_frame(frame->opcode))
        websocket->is_fragmented = !frame->fin;
}

static void on_message(wslay_event_context_ptr framer,
                       const struct wslay_event_on_msg_recv_arg *message, void *unused)
{
    if (message->opcode == WSLAY_TEXT_FRAME) {
        call.on_message(message->msg ? (const char *)message->msg : "", message->msg_length,
                        call.context);
    } else if (message->opcode == WSLAY_BINARY_FRAME) {
        static const uint8_t reason[] = "Only text messages are taken.";
        wslay_event_queue_close(framer, WSLAY_CODE_UNSUPPORTED_DATA, reason, sizeof reason - 1);
        wslay_event_shutdown_read(framer);
    }
}

static wslay_event_context_ptr framer_new(bool is_client)
{
    static const struct wslay_event_callbacks callbacks = { on_receive, on_send, on_mask,
                                                            on_frame_start,
                                                            .on_msg_recv_callback = on_message };
    wslay_event_context_ptr framer = NULL;
    (is_client ? wslay_event_context_client_init
               : wslay_event_context_server_init)(&framer, &callbacks, NULL);
    ASSERT(framer);
    wslay_event_config_set_max_recv_msg_length(framer,
                                               is_client ? INT32_MAX : WEBSOCKET_MESSAGE_MAX);
    return framer;
}

static wslay_event_context_ptr call_begin(struct call begun)
{
    call = begun;
    struct websocket *websocket = call.websocket;
    if (!websocket->framer)
        websocket->framer =
            g_steal_pointer(&spares[websocket->is_client]) ?: framer_new(websocket->is_client);
    return websocket->framer;
}

static void call_end(void)
{
    struct websocket *websocket = call.websocket;
    wslay_event_context_ptr framer = websocket->framer;
    if (wslay_event_want_write(framer))
        ASSERT(wslay_event_send(framer) == 0);
    websocket->has_sent_close = wslay_event_get_close_sent(framer);
    websocket->has_ended = !wslay_event_want_read(framer);
    websocket->has_failed = websocket->has_ended && !wslay_event_get_close_received(framer);
    if (websocket->has_sent_close || websocket->has_ended || websocket_is_midway(websocket))
        return;
    if (spares[websocket->is_client])
        websocket_clear(websocket);
    else
        spares[websocket->is_client] = g_steal_pointer(&websocket->framer);
}

/* wslay returns whenever one call of on_receive() has not completed a frame's head. */
void websocket_read(struct websocket *websocket, const char *bytes, size_t length, GString *out,
                    websocket_listener listener, void *context)
{
    wslay_event_context_ptr framer =
        call_begin((struct call){ websocket, out, bytes, length, listener, context });
    while (call.length > 0 && wslay_event_want_read(framer))
        if (wslay_event_recv(framer) != 0)
            wslay_event_shutdown_read(framer);
    call_end();
}

/* `unframed` is the bytes that have come less the sizes of the frames that have begun. It is
 * negative within a frame's payload, and positive within its head. */
bool websocket_is_midway(const struct websocket *websocket)
{
    return websocket->unframed != 0 || websocket->is_fragmented;
}

static void frame_write(struct websocket *websocket, struct wslay_event_msg message, GString *out)
{
    wslay_event_queue_msg(call_begin((struct call){ websocket, out }), &message);
    call_end();
}

void websocket_write(struct websocket *websocket, const char *text, size_t length, GString *out)
{
    frame_write(websocket,
                (struct wslay_event_msg){ WSLAY_TEXT_FRAME, (const uint8_t *)text, length }, out);
}

void websocket_ping(struct websocket *websocket, GString *out)
{
    frame_write(websocket, (struct wslay_event_msg){ WSLAY_PING }, out);
}

void websocket_close(struct websocket *websocket, enum websocket_code code, const char *reason,
                     GString *out)
{
    wslay_event_queue_close(call_begin((struct call){ websocket, out }), code,
                            (const uint8_t *)reason, strlen(reason));
    call_end();
}

void websocket_clear(struct websocket *websocket)
{
    g_clear_pointer(&websocket->framer, wslay_event_context_free);
}

char *websocket_accept(const char *key)
{
    if (!key || strlen(key) != KEY_LENGTH)
        return NULL;
    gsize length = 0;
    g_free(g_base64_decode(key, &length));
    if (length != KEY_BYTES)
        return NULL;

    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(checksum, (const guchar *)key, -1);
    g_checksum_update(checksum, (const guchar *)"258EAFA5-E914-47DA-95CA-C5AB0DC85B11", -1);
    guchar digest[SHA1_BYTES];
    g_checksum_get_digest(checksum, digest, &(gsize){ sizeof digest });
    return g_base64_encode(digest, sizeof digest);
}

char *websocket_protocol(const char *offered, const char *prefix)
{
    g_auto(GStrv) names = g_strsplit_set(offered ?: "", ", \t", 0);
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, prefix))
            return g_strdup(*name + strlen(prefix));
    return NULL;
}
