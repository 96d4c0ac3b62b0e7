/* http-parser's callbacks, collecting one message at a time. */
#include "api/http_reader.h"

#include <http_parser.h>
#include <limits.h>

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
};

struct http_reader {
    http_parser parser;
    struct http_message *message;
    struct http_step step;
    /* A header's name and value can each arrive in pieces. */
    char name[20];
    size_t name_length;
    enum { IN_NAME, IN_KEPT_VALUE, IN_OTHER_VALUE, PAST_HEAD } place;
    const char *end;  /* of the bytes being read */
    const char *owed; /* what is still to come of a line's end */
};

static int reader_refuse(struct http_reader *reader, enum problem problem, const char *detail)
{
    reader->step = (struct http_step){ HTTP_READ_FAULT, 0, problem, detail };
    return -1;
}

static int reader_pause(struct http_reader *reader, enum http_progress progress)
{
    reader->step.progress = progress;
    http_parser_pause(&reader->parser, 1);
    return 0;
}

/* Debian's parser is built without its strict checks, and takes any bytes for some line ends. */
static int reader_check_owed(struct http_reader *reader, const char *next)
{
    for (; reader->owed && *reader->owed && next < reader->end; next++)
        if (*next != *reader->owed++)
            return reader_refuse(reader, PROBLEM_malformed_request, "A line must end with CRLF.");
    return 0;
}

static int on_begin(http_parser *parser)
{
    struct http_reader *reader = parser->data;
    reader->message->head = g_string_sized_new(255);
    reader->place = IN_OTHER_VALUE;
    return 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    g_string_append_len(reader->message->head, bytes, (gssize)length);
    return 0;
}

static void value_end(struct http_reader *reader)
{
    GString *head = reader->message->head;
    while (reader->place == IN_KEPT_VALUE && g_ascii_isspace(head->str[head->len - 1]))
        g_string_truncate(head, head->len - 1);
}

static int on_name(http_parser *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    if (reader->place == PAST_HEAD)
        return 0; /* a trailer */
    /* Debian's parser lets this through, and proxies disagree on what it means. */
    if (memchr(bytes, ' ', length))
        return reader_refuse(reader, PROBLEM_malformed_request, "A header's name has a space.");
    if (reader->place != IN_NAME) {
        value_end(reader);
        reader->place = IN_NAME;
        reader->name_length = 0;
    }
    if (reader->name_length + length <= sizeof reader->name)
        memcpy(reader->name + reader->name_length, bytes, length);
    reader->name_length += length;
    return 0;
}

static enum header header_named(const char *name, size_t length)
{
    enum header header = 0;
    while (header < HEADER_COUNT && (strlen(header_names[header]) != length ||
                                     strncasecmp(header_names[header], name, length) != 0))
        header++;
    return header;
}

static int on_value(http_parser *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    struct http_message *message = reader->message;
    if (reader->place == IN_NAME) {
        enum header header = header_named(reader->name, reader->name_length);
        reader->place = header == HEADER_COUNT ? IN_OTHER_VALUE : IN_KEPT_VALUE;
        if (header == HEADER_COUNT)
            return 0;
        if (message->headers[header])
            return reader_refuse(reader, PROBLEM_malformed_request, "A header is repeated.");
        message->headers[header] = g_string_append_c(message->head, '\0')->len;
    }
    if (reader->place == IN_KEPT_VALUE)
        g_string_append_len(message->head, bytes, (gssize)length);
    return 0;
}

static int on_head(http_parser *parser)
{
    struct http_reader *reader = parser->data;
    if (parser->http_major != 1 || parser->method == HTTP_CONNECT)
        return reader_refuse(reader, PROBLEM_malformed_request, NULL);
    value_end(reader);
    const char *coding = http_header(reader->message, HEADER_TRANSFER_ENCODING);
    if (coding && (strcasecmp(coding, "chunked") != 0 || !(parser->flags & F_CHUNKED)))
        return reader_refuse(reader, PROBLEM_malformed_request,
                             "The only transfer coding is chunked.");
    parser->upgrade = 0; /* an offer of another protocol is ignored */
    reader->owed = "\n"; /* the pause leaves the head's last byte unread */
    reader->place = PAST_HEAD;
    reader->message->method = http_method_str(parser->method);
    reader->message->keep_alive = parser->http_minor > 0 && http_should_keep_alive(parser);
    return reader_pause(reader, HTTP_READ_HEAD);
}

static int on_body(http_parser *parser, const char *bytes, size_t length)
{
    struct http_reader *reader = parser->data;
    struct http_message *message = reader->message;
    if (!message->body)
        message->body = g_string_sized_new(length);
    if (message->body->len + length > message->body_max)
        return reader_refuse(reader, PROBLEM_body_too_large, NULL);
    g_string_append_len(message->body, bytes, (gssize)length);
    if (parser->flags & F_CHUNKED && parser->content_length == 0)
        reader->owed = "\r\n";
    return reader_check_owed(reader, bytes + length);
}

static int on_end(http_parser *parser)
{
    return reader_pause(parser->data, HTTP_READ_ALL);
}

struct http_reader *http_reader_new(void)
{
    struct http_reader *reader = g_new0(struct http_reader, 1);
    http_parser_set_max_header_size(HTTP_HEAD_MAX);
    http_parser_init(&reader->parser, HTTP_REQUEST);
    reader->parser.data = reader;
    return reader;
}

void http_reader_free(struct http_reader *reader)
{
    g_free(reader);
}

struct http_step http_read(struct http_reader *reader, struct http_message *message,
                           const char *bytes, size_t length)
{
    static const http_parser_settings callbacks = {
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    reader->message = message;
    reader->step = (struct http_step){ HTTP_READ_MORE };
    reader->end = bytes + length;
    if (reader_check_owed(reader, bytes) != 0)
        return reader->step;
    size_t used = http_parser_execute(&reader->parser, &callbacks, bytes, length);

    enum http_errno error = HTTP_PARSER_ERRNO(&reader->parser);
    if (error == HPE_PAUSED)
        http_parser_pause(&reader->parser, 0);
    else if (error == HPE_HEADER_OVERFLOW)
        reader_refuse(reader, PROBLEM_headers_too_large, "The limit is 16384 bytes.");
    else if (error != HPE_OK && !reader->step.problem)
        reader_refuse(reader, PROBLEM_malformed_request, http_errno_description(error));
    reader->step.used = used;
    return reader->step;
}

bool http_body_is_too_large(const struct http_reader *reader, const struct http_message *message)
{
    uint64_t announced = reader->parser.content_length;
    return announced != ULLONG_MAX && announced > message->body_max;
}

const char *http_header(const struct http_message *message, enum header header)
{
    return message->headers[header] ? message->head->str + message->headers[header] : NULL;
}

const char *http_status_phrase(int status)
{
    return http_status_str((enum http_status)status);
}

void http_message_clear(struct http_message *message)
{
    if (message->head)
        g_string_free(message->head, true);
    if (message->body)
        g_string_free(message->body, true);
    *message = (struct http_message){ 0 };
}
