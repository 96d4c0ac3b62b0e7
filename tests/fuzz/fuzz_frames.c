/* WebSocket framing: a connection's bytes give the same messages and the same ending however they
 * are split, and whatever another connection does between the pieces. */
#include <string.h>

#include "api/websocket.h"
#include "fuzz.h"

struct reading {
    const uint8_t *bytes;
    size_t size, used;
    struct websocket websocket;
    GString *account, *out;
};

static void reading_on_message(const char *text, size_t length, void *context)
{
    struct reading *reading = context;
    ASSERT(length <= WEBSOCKET_MESSAGE_MAX);
    /* GLib takes no NUL for text, though UTF-8 does. */
    ASSERT(g_utf8_validate_len(text, length, NULL) || memchr(text, '\0', length));
    g_string_append_printf(reading->account, "%zu:", length);
    g_string_append_len(reading->account, text, (gssize)length);
}

static struct reading reading_new(const uint8_t *bytes, size_t size)
{
    return (struct reading){ bytes, size, .account = g_string_new(""), .out = g_string_new("") };
}

static void reading_feed(struct reading *reading, size_t most)
{
    size_t length = MIN(most, reading->size - reading->used);
    g_autofree char *piece = g_memdup2(reading->bytes + reading->used, length);
    websocket_read(&reading->websocket, piece, length, reading->out, reading_on_message, reading);
    reading->used += length;
}

static void ignore(const char *text, size_t length, void *context)
{
}

/* Whatever the server has sent must be whole frames, which end with a close if it has ended. */
static void reading_check_answers(const struct reading *reading)
{
    struct websocket client = { .is_client = true };
    g_autoptr(GString) out = g_string_new("");
    websocket_read(&client, reading->out->str, reading->out->len, out, ignore, NULL);
    ASSERT(!client.has_failed && !websocket_is_midway(&client));
    ASSERT(client.has_ended == reading->websocket.has_ended);
    websocket_clear(&client);
}

/* wslay checks that a close frame's reason is UTF-8 from the third byte of each piece. So how soon
 * a bad reason is noticed, if at all, depends on the splits. No message follows it either way. */
static bool may_give_close_reason(const struct reading *reading)
{
    for (size_t i = 0; i + 1 < reading->size; i++)
        if (reading->bytes[i] == 0x88 && reading->bytes[i + 1] > 0x82)
            return true;
    return false;
}

/* Returns the account. Pongs are not in it, since a close overtakes those that are still unsent. */
static GString *reading_end(struct reading *reading)
{
    struct websocket *websocket = &reading->websocket;
    g_string_append_printf(reading->account, "%u frames", websocket->frames);
    if (!may_give_close_reason(reading)) {
        reading_check_answers(reading);
        g_string_append_printf(reading->account, " %d %d %d", websocket->has_ended,
                               websocket->has_failed,
                               !websocket->has_ended && websocket_is_midway(websocket));
    }
    websocket_clear(websocket);
    g_string_free(reading->out, true);
    return reading->account;
}

static GString *account_of(const uint8_t *bytes, size_t size, size_t piece_size)
{
    struct reading reading = reading_new(bytes, size);
    while (reading.used < size)
        reading_feed(&reading, piece_size);
    return reading_end(&reading);
}

/* They take turns with pieces of many sizes, and are written to in between. */
static void readings_interleave(struct reading readings[2], size_t seed)
{
    while (readings[0].used < readings[0].size || readings[1].used < readings[1].size) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        struct reading *reading = &readings[seed >> 63];
        reading_feed(reading, (seed >> 40) % 24);
        if ((seed >> 32) % 4 == 0)
            websocket_write(&reading->websocket, "{}", 2, reading->out);
    }
}

/* What follows the input's first "|" is another connection's. Without one, both have all of it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *bar = size > 0 ? memchr(bytes, '|', size) : NULL;
    const uint8_t *second = bar ? bar + 1 : bytes;
    struct reading readings[] = { reading_new(bytes, bar ? (size_t)(bar - bytes) : size),
                                  reading_new(second, size - (second - bytes)) };
    readings_interleave(readings, size);
    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
        struct reading *reading = &readings[i];
        g_autoptr(GString) whole = account_of(reading->bytes, reading->size, reading->size);
        g_autoptr(GString) bytewise = account_of(reading->bytes, reading->size, 1);
        g_autoptr(GString) interleaved = reading_end(reading);
        ASSERT(g_string_equal(whole, bytewise) && g_string_equal(whole, interleaved));
    }
    return 0;
}
