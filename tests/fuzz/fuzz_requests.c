/* Request framing: a connection's bytes give the same requests however they are split, and what is
 * kept of each is within its bounds. */
#include "api/http_reader.h"
#include "fuzz.h"

enum { BODY_MAX = 64 };

struct reading {
    struct http_reader *reader;
    struct http_message message;
    GString *account;
    bool is_over;
};

static void reading_note_head(struct reading *reading)
{
    const struct http_message *message = &reading->message;
    ASSERT(message->head->len <= HTTP_HEAD_MAX);
    g_string_append_printf(reading->account, "%s %s\n", message->method, message->head->str);
    for (enum header header = 0; header < HEADER_COUNT; header++) {
        const char *value = http_header(message, header);
        /* Some are copied into logs, replies and internal calls. */
        ASSERT(!value || !strpbrk(value, "\r\n"));
        if (value)
            g_string_append_printf(reading->account, "%d: %s\n", header, value);
    }
    reading->message.body_max = BODY_MAX;
    reading->is_over = http_body_is_too_large(reading->reader, message);
}

static void reading_note_body(struct reading *reading)
{
    const GString *body = reading->message.body;
    ASSERT(!body || body->len <= BODY_MAX);
    if (body)
        g_string_append_len(reading->account, body->str, (gssize)body->len);
    g_string_append(reading->account, "\nend\n");
    reading->is_over = !reading->message.keep_alive;
    http_message_clear(&reading->message);
}

static void reading_feed(struct reading *reading, const uint8_t *bytes, size_t size)
{
    g_autofree char *piece = g_memdup2(bytes, size);
    for (size_t used = 0; used < size && !reading->is_over;) {
        struct http_step step =
            http_read(reading->reader, &reading->message, piece + used, size - used);
        used += step.used;
        ASSERT(used <= size && (step.progress != HTTP_READ_MORE || used == size));
        if (step.progress == HTTP_READ_HEAD)
            reading_note_head(reading);
        else if (step.progress == HTTP_READ_ALL)
            reading_note_body(reading);
        else if (step.progress == HTTP_READ_FAULT)
            reading->is_over = true;
    }
}

static GString *account_of(const uint8_t *bytes, size_t size, size_t piece_size)
{
    struct reading reading = { http_reader_new(), .account = g_string_new("") };
    for (size_t at = 0; at < size && !reading.is_over; at += piece_size)
        reading_feed(&reading, bytes + at, MIN(piece_size, size - at));
    http_message_clear(&reading.message);
    http_reader_free(reading.reader);
    return reading.account;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GString) whole = account_of(bytes, size, size);
    g_autoptr(GString) bytewise = account_of(bytes, size, 1);
    g_autoptr(GString) in_pieces = account_of(bytes, size, 2 + size % 13);
    ASSERT(g_string_equal(whole, bytewise) && g_string_equal(whole, in_pieces));
    return 0;
}
