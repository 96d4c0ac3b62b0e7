/* Tests that the reader finds the same requests in a connection's bytes, however they are split. */
#include "unit.h"

#include "api/http_reader.h"

enum { BODY_LIMIT = 8 };

struct reading {
    struct http_reader *reader;
    struct http_message message;
    GString *account;
    bool over;
};

static void reading_note_request(struct reading *reading)
{
    struct http_message *message = &reading->message;
    g_string_append_printf(reading->account, "%s %s [%s] [%s]%s; ", message->method,
                           message->head->str, http_header(message, HEADER_AUTHORIZATION) ?: "-",
                           message->body ? message->body->str : "-",
                           message->keep_alive ? "" : " last");
    reading->over = !message->keep_alive;
    http_message_clear(message);
}

/* Feeds a copy of exactly that size, so that AddressSanitizer catches any read beyond it. */
static void reading_feed(struct reading *reading, const char *bytes, size_t length)
{
    g_autofree char *copy = g_memdup2(bytes, length);
    for (size_t used = 0; used < length && !reading->over;) {
        struct http_step step =
            http_read(reading->reader, &reading->message, copy + used, length - used);
        used += step.used;
        reading->message.body_max = BODY_LIMIT;
        if (step.progress == HTTP_READ_ALL)
            reading_note_request(reading);
        if (step.progress == HTTP_READ_FAULT) {
            g_string_append(reading->account, problem_code(step.problem));
            reading->over = true;
        }
    }
}

/* Reads `first` bytes, then the rest in pieces of `size`. */
static char *account_of(const char *bytes, size_t first, size_t size)
{
    struct reading reading = { http_reader_new(), .account = g_string_new("") };
    size_t length = strlen(bytes);
    reading_feed(&reading, bytes, first);
    for (size_t at = first; at < length; at += size)
        reading_feed(&reading, bytes + at, MIN(size, length - at));
    http_message_clear(&reading.message);
    http_reader_free(reading.reader);
    return g_string_free(reading.account, false);
}

#define POST "POST /p HTTP/1.1\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

static const char *const cases[][2] = {
    { "GET /a?b=c HTTP/1.1\r\nHost: x\r\n\r\nGET /d HTTP/1.0\r\n\r\n",
      "GET /a?b=c [-] [-]; GET /d [-] [-] last; " },
    { "\r\nGET / HTTP/1.1\nConnection: close\n\n", "GET / [-] [-] last; " },
    { POST "AUTHORIZATION: \t a  b \t\r\nAuthorization-And-Then-Some: c\r\nAuth: d\r\n\r\n",
      "POST /p [a  b] [-]; " },
    { POST "X:\r\nAuthorization:\r\nExpect: e\r\n\r\n", "POST /p [] [-]; " },
    { "HEAD / HTTP/1.1\r\nContent-Length: 8\r\n\r\nGET / HT" POST "\r\n",
      "HEAD / [-] [GET / HT]; POST /p [-] [-]; " },
    { CHUNKED "3;x=y\r\nabc\r\n2\r\n\r\n\r\n0\r\nAuthorization: a\r\n\r\n" POST "\r\n",
      "POST /p [-] [abc\r\n]; POST /p [-] [-]; " },
    { POST "Connection: upgrade\r\nUpgrade: h2c\r\nContent-Length: 1\r\n\r\na" POST "\r\n",
      "POST /p [-] [a]; POST /p [-] [-]; " },
    { POST "Content-Length: 2\r\n\r\na", "" },
    { POST "Content-Length: 9\r\n\r\n123456789", "body_too_large" },
    { CHUNKED "5\r\n12345\r\n4\r\n6789\r\n0\r\n\r\n", "body_too_large" },
    { CHUNKED "1\r\nax\n0\r\n\r\n", "malformed_request" },
    { CHUNKED "1\r\na\rx0\r\n\r\n", "malformed_request" },
    { POST "\rx", "malformed_request" },
    { POST "Content-Length: 1\r\nContent-Length: 1\r\n\r\na", "malformed_request" },
    { POST "Content-Length : 1\r\n\r\na", "malformed_request" },
    { POST "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
      "malformed_request" },
    { POST "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", "malformed_request" },
    { POST "Authorization: a\r\nAuthorization: a\r\n\r\n", "malformed_request" },
    { "GET /\xc3\xa9?a=\xc3\xa9 HTTP/1.2\n\n", "GET /\xc3\xa9?a=\xc3\xa9 [-] [-]; " },
    { "\xc3\xa9 / HTTP/1.1\r\n\r\n", "malformed_request" },
    { POST "Authorization:\nContent-Length: 2\n\n\n\xff", "POST /p [] [\n\xff]; " },
    /* A folded line is part of the value above it, and never a header of its own. */
    { POST "Authorization: a\r\n Content-Length: 1\r\n\r\n",
      "POST /p [a Content-Length: 1] [-]; " },
    { POST "X:\r\n Content-Length: 1\r\n\r\n", "POST /p [-] [-]; " },
    { POST " Content-Length: 1\r\n\r\na", "malformed_request" },
    { POST "Transfer-Encoding: chunked\r\n x\r\n\r\n0\r\n\r\n", "malformed_request" },
    { POST "X:\rTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", "malformed_request" },
    { POST "X: a\r\n\rx", "malformed_request" },
    { POST ": a\r\n\r\n", "malformed_request" },
    { CHUNKED "1\na\r\n0\r\n\r\n", "malformed_request" },
    { CHUNKED "1\rxa\r\n0\r\n\r\n", "malformed_request" },
    { CHUNKED "1;x\ny\r\na\r\n0\r\n\r\n", "malformed_request" },
    { "CONNECT \r\n\xc4: a\r\n\r\n", "malformed_request" },
    { "GET / HTTP/2.0\r\n\r\n", "malformed_request" },
};

static void every_split_gives_the_same_requests(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (size_t first = 0; first <= strlen(cases[i][0]); first++) {
            g_autofree char *in_two = account_of(cases[i][0], first, 1000);
            g_autofree char *then_bytewise = account_of(cases[i][0], first, 1);
            assert_string_equal(in_two, cases[i][1]);
            assert_string_equal(then_bytewise, cases[i][1]);
        }
}

static void a_head_over_the_limit_is_refused_however_it_arrives(void **state)
{
    static const size_t sizes[] = { 1, 1000, 4 * HTTP_HEAD_MAX };
    for (int over = 0; over < 2; over++) {
        g_autofree char *filler = g_strnfill(HTTP_HEAD_MAX - (over ? 0 : 100), 'x');
        g_autofree char *head =
            g_strconcat(POST "Expect: ", filler, "\r\nAuthorization: a\r\n\r\n", NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
            g_autofree char *account = account_of(head, 0, sizes[i]);
            assert_string_equal(account, over ? "headers_too_large" : "POST /p [a] [-]; ");
        }
    }
}

static void chunk_extensions_and_trailers_have_the_limit_of_a_head(void **state)
{
    static const char *const starts[] = { CHUNKED "1;x=", CHUNKED "1\r\na\r\n0\r\nX: " };
    g_autofree char *filler = g_strnfill(HTTP_HEAD_MAX, 'x');
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *bytes = g_strconcat(starts[i], filler, NULL);
        g_autofree char *whole = account_of(bytes, strlen(bytes), 1);
        g_autofree char *bytewise = account_of(bytes, 0, 1);
        assert_string_equal(whole, "headers_too_large");
        assert_string_equal(bytewise, "headers_too_large");
    }
}

/* This asserts nothing itself: it fails if a sanitizer finds a fault. */
static void damaged_requests_are_read_safely(void **state)
{
    static const char alphabet[] = "\r\n\r\n \t:;,0f\x01\xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 30000; i++) {
        g_autofree char *bytes = g_strdup(cases[i % G_N_ELEMENTS(cases)][0]);
        for (size_t changes = 1 + i % 3; changes > 0; changes--)
            bytes[g_rand_int(random) % strlen(bytes)] =
                alphabet[g_rand_int(random) % strlen(alphabet)];
        g_free(account_of(bytes, 0, g_rand_int_range(random, 1, 80)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_split_gives_the_same_requests),
        cmocka_unit_test(a_head_over_the_limit_is_refused_however_it_arrives),
        cmocka_unit_test(chunk_extensions_and_trailers_have_the_limit_of_a_head),
        cmocka_unit_test(damaged_requests_are_read_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
