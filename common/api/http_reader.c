/* Collects one request at a time from llhttp's callbacks.
 *
 * llhttp is built in its strict mode, because the loose mode takes any bytes for some line ends,
 * which lets one request be smuggled inside another. This file adds what that mode lacks: a limit
 * on the size of a head, and room for two harmless habits of simple clients (see head_read()). */
#include "api/http_reader.h"

#include <llhttp.h>

static const char *const header_names[HEADER_COUNT] = {
    [HEADER_AUTHORIZATION] = "authorization",
    [HEADER_EXPECT] = "expect",
    [HEADER_IDEMPOTENCY_KEY] = "idempotency-key",
    [HEADER_IF_MATCH] = "if-match",
    [HEADER_IF_NONE_MATCH] = "if-none-match",
    [HEADER_LAST_EVENT_ID] = "last-event-id",
    [HEADER_REQUEST_ID] = "x-request-id",
    [HEADER_TRANSFER_ENCODING] = "transfer-encoding",
    [HEADER_ORIGIN_SEEN] = "x-origin-seen",
    [HEADER_PREFER] = "prefer",
    [HEADER_REAL_IP] = "x-real-ip",
    [HEADER_STRIPE_SIGNATURE] = "stripe-signature",
    [HEADER_UPGRADE] = "upgrade",
    [HEADER_WEBSOCKET_KEY] = "sec-websocket-key",
    [HEADER_WEBSOCKET_PROTOCOL] = "sec-websocket-protocol",
    [HEADER_WEBSOCKET_VERSION] = "sec-websocket-version",
};

struct http_reader {
    llhttp_t parser;
    struct http_message *message;
    struct http_step fault; /* zeroed until there is one */
    enum { IN_TARGET, IN_HEADERS, AT_HEAD_END, IN_BODY } place;
    bool is_complete;      /* llhttp has seen the end of the message */
    bool follows_return;   /* the last byte of the head so far was a carriage return */
    size_t framing_length; /* bytes in a row that were not body: head, chunk sizes or trailers */
    const char *replaced;  /* the target's byte for which llhttp is being shown a stand-in */
    const char *body_end;  /* where the body last stopped in the bytes being read */

    /* The header being read. Its name and its value can each arrive in pieces. */
    char name[24];
    size_t name_length;
    bool keeps_value;
};

/* Returns what a callback must return to stop llhttp. */
static int reader_refuse(struct http_reader *reader, enum problem problem, const char *detail)
{
    reader->fault = (struct http_step){ HTTP_READ_FAULT, 0, problem, detail };
    return -1;
}

static int on_begin(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;
    reader->message->head = g_string_sized_new(255);
    return 0;
}

static int on_target(llhttp_t *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    g_string_append_len(reader->message->head, reader->replaced ?: bytes, (gssize)length);
    return 0;
}

static int on_target_end(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;
    reader->place = IN_HEADERS;
    return 0;
}

/* A name that does not fit is longer than any that is kept, so only its length is counted. */
static int on_name(llhttp_t *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    if (reader->name_length + length <= sizeof reader->name)
        memcpy(reader->name + reader->name_length, bytes, length);
    reader->name_length += length;
    return 0;
}

/* Returns HEADER_COUNT for a header that is not kept. */
static enum header header_named(const char *name, size_t length)
{
    enum header header = 0;
    while (header < HEADER_COUNT && (strlen(header_names[header]) != length ||
                                     strncasecmp(header_names[header], name, length) != 0))
        header++;
    return header;
}

/* Trailers are never kept: the request has been admitted by the time that they arrive. */
static int on_name_end(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;
    struct http_message *message = reader->message;
    if (reader->name_length == 0)
        return reader_refuse(reader, PROBLEM_malformed_request, "A header has no name.");
    enum header header = header_named(reader->name, reader->name_length);
    reader->name_length = 0;
    reader->keeps_value = header < HEADER_COUNT && reader->place == IN_HEADERS;
    if (!reader->keeps_value)
        return 0;
    if (message->headers[header])
        return reader_refuse(reader, PROBLEM_malformed_request, "A header is repeated.");
    message->headers[header] = g_string_append_c(message->head, '\0')->len;
    return 0;
}

static int on_value(llhttp_t *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    if (reader->keeps_value)
        g_string_append_len(reader->message->head, bytes, (gssize)length);
    return 0;
}

static int on_value_end(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;
    GString *head = reader->message->head;
    while (reader->keeps_value && g_ascii_isspace(head->str[head->len - 1]))
        g_string_truncate(head, head->len - 1);
    return 0;
}

static int on_head(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;
    if (parser->http_major != 1 || parser->method == HTTP_CONNECT)
        return reader_refuse(reader, PROBLEM_malformed_request, NULL);
    const char *coding = http_header(reader->message, HEADER_TRANSFER_ENCODING);
    if (coding && (strcasecmp(coding, "chunked") != 0 || !(parser->flags & F_CHUNKED)))
        return reader_refuse(reader, PROBLEM_malformed_request,
                             "The only transfer coding is chunked.");
    parser->upgrade = 0; /* only a handler may switch to another protocol */
    reader->message->method = llhttp_method_name(parser->method);
    reader->message->keep_alive = parser->http_minor > 0 && llhttp_should_keep_alive(parser);
    reader->place = AT_HEAD_END;
    return 0;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    struct http_message *message = reader->message;
    if (length == 0)
        return 0;
    if (!message->body)
        message->body = g_string_sized_new(length);
    if (message->body->len + length > message->body_max)
        return reader_refuse(reader, PROBLEM_body_too_large, NULL);
    g_string_append_len(message->body, bytes, (gssize)length);
    reader->body_end = bytes + length;
    return 0;
}

/* The pause keeps llhttp from going on into a pipelined request. */
static int on_end(llhttp_t *parser)
{
    struct http_reader *reader = parser->data;
    reader->is_complete = true;
    return HPE_PAUSED;
}

/* Gives bytes to llhttp, and returns how many it took. */
static size_t reader_parse(struct http_reader *reader, const char *bytes, size_t length)
{
    llhttp_errno_t error = llhttp_execute(&reader->parser, bytes, length);
    if (error == HPE_PAUSED) {
        length = llhttp_get_error_pos(&reader->parser) - bytes;
        llhttp_resume(&reader->parser);
    } else if (error != HPE_OK && !reader->fault.problem) {
        reader_refuse(reader, PROBLEM_malformed_request, llhttp_get_error_reason(&reader->parser));
    }
    return length;
}

/* Returns how many bytes at the start of a head can go to llhttp as they are. They run at most to
 * the end of a line, so they never reach into the body. */
static size_t head_plain_length(const struct http_reader *reader, const char *bytes, size_t length)
{
    const char *feed = memchr(bytes, '\n', length);
    if (feed) {
        bool is_crlf = feed > bytes ? feed[-1] == '\r' : reader->follows_return;
        length = feed - bytes + is_crlf;
    }
    for (size_t i = 0; reader->place == IN_TARGET && i < length; i++)
        if (bytes[i] & 0x80)
            return i;
    return length;
}

/* Reads some of a head. Strict llhttp refuses a line that ends in a bare LF, and UTF-8 that is not
 * percent-encoded in the target. Neither can move the end of a request, so each such byte is taken,
 * and llhttp is shown a legal stand-in for it. */
static size_t head_read(struct http_reader *reader, const char *bytes, size_t length)
{
    size_t plain = head_plain_length(reader, bytes, length);
    if (plain > 0) {
        reader_parse(reader, bytes, plain);
    } else if (*bytes == '\n') {
        reader_parse(reader, "\r\n", 2);
    } else {
        reader->replaced = bytes;
        reader_parse(reader, "~", 1);
        reader->replaced = NULL;
    }
    size_t used = MAX(plain, 1);
    reader->follows_return = bytes[used - 1] == '\r';
    reader->framing_length += used;
    return used;
}

static size_t body_read(struct http_reader *reader, const char *bytes, size_t length)
{
    reader->body_end = NULL;
    size_t used = reader_parse(reader, bytes, length);
    reader->framing_length = reader->body_end ? (size_t)(bytes + used - reader->body_end)
                                              : reader->framing_length + used;
    return used;
}

struct http_reader *http_reader_new(void)
{
    static const llhttp_settings_t callbacks = {
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_url_complete = on_target_end,
        .on_header_field = on_name,
        .on_header_field_complete = on_name_end,
        .on_header_value = on_value,
        .on_header_value_complete = on_value_end,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    struct http_reader *reader = g_new0(struct http_reader, 1);
    llhttp_init(&reader->parser, HTTP_REQUEST, &callbacks);
    reader->parser.lenient_flags = LENIENT_VERSION; /* on_head() takes any HTTP/1.x */
    reader->parser.data = reader;
    return reader;
}

void http_reader_free(struct http_reader *reader)
{
    g_free(reader);
}

/* The head's last byte is reported as unused until the next call. Callers read for as long as they
 * have bytes, so that brings them back for the end of a message that has no body. */
struct http_step http_read(struct http_reader *reader, struct http_message *message,
                           const char *bytes, size_t length)
{
    reader->message = message;
    size_t used = 0;
    if (reader->place == AT_HEAD_END) {
        reader->place = IN_BODY;
        reader->framing_length = 0;
        used = 1;
    }
    while (used < length && !reader->is_complete) {
        size_t most = MIN(length - used, HTTP_HEAD_MAX - reader->framing_length);
        if (most == 0)
            reader_refuse(reader, PROBLEM_headers_too_large, "The limit is 16384 bytes.");
        else if (reader->place == IN_BODY)
            used += body_read(reader, bytes + used, most);
        else
            used += head_read(reader, bytes + used, most);
        if (reader->fault.problem)
            return reader->fault;
        if (reader->place == AT_HEAD_END)
            return (struct http_step){ HTTP_READ_HEAD, used - 1 };
    }
    if (!reader->is_complete)
        return (struct http_step){ HTTP_READ_MORE, used };
    reader->is_complete = false;
    reader->place = IN_TARGET;
    reader->framing_length = 0;
    return (struct http_step){ HTTP_READ_ALL, used };
}

bool http_body_is_too_large(const struct http_reader *reader, const struct http_message *message)
{
    return reader->parser.content_length > message->body_max;
}

const char *http_header(const struct http_message *message, enum header header)
{
    return message->headers[header] ? message->head->str + message->headers[header] : NULL;
}

void http_message_clear(struct http_message *message)
{
    if (message->head)
        g_string_free(message->head, true);
    if (message->body)
        g_string_free(message->body, true);
    *message = (struct http_message){ 0 };
}
