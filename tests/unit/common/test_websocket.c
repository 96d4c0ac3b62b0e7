/* Tests WebSocket framing against RFC 6455's examples, and the two ends against each other. */
#include "unit.h"

#include "api/websocket.h"

#define BYTES(text) text, sizeof(text) - 1
#define UNMASKED "\0\0\0\0" /* a mask that changes nothing */

static void note(const char *text, size_t length, void *account)
{
    g_string_append_c(g_string_append_len(account, text, (gssize)length), ';');
}

/* Feeds copies of exactly that size, so that AddressSanitizer catches any read beyond them. */
static void feed(struct websocket *end, const char *bytes, size_t length, size_t size, GString *out,
                 GString *account)
{
    for (size_t at = 0; at < length; at += size) {
        g_autofree char *piece = g_memdup2(bytes + at, MIN(size, length - at));
        websocket_read(end, piece, MIN(size, length - at), out, note, account);
    }
}

/* The code of the close frame that is the whole of a server's output, or 0 if there is no output.
 * 1005 stands for a frame without a code. */
static int close_code(const GString *out)
{
    if (out->len == 0)
        return 0;
    assert_int_equal((uint8_t)out->str[0], 0x88);
    assert_int_equal(out->len, 2 + out->str[1]);
    return out->len == 2 ? 1005 : (uint8_t)out->str[2] << 8 | (uint8_t)out->str[3];
}

static const struct {
    const char *bytes;
    size_t length;
    const char *messages;
    int code;
} cases[] = {
    { BYTES("\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58"), "Hello;" },
    { BYTES("\x81\x80" UNMASKED "\x81\x81" UNMASKED "x"), ";x;" },
    { BYTES("\x01\x81" UNMASKED "\xc3\x8a\x80" UNMASKED "\x00\x80" UNMASKED "\x80\x81" UNMASKED
            "\xa9"),
      "é;" },
    { BYTES("\x81\x81" UNMASKED "x\x88\x82" UNMASKED "\x03\xe8\x81\x81" UNMASKED "y"), "x;", 1000 },
    { BYTES("\x81\x05Hello"), "", 1002 },
    { BYTES("\xc1\x80" UNMASKED), "", 1002 },
    { BYTES("\x83\x80" UNMASKED), "", 1002 },
    { BYTES("\x80\x80" UNMASKED), "", 1002 },
    { BYTES("\x01\x80" UNMASKED "\x81\x80" UNMASKED), "", 1002 },
    { BYTES("\x09\x80" UNMASKED), "", 1005 },
    { BYTES("\x89\xfe\x00\x7e" UNMASKED), "", 1005 },
    { BYTES("\x81\xfe\x00\x01" UNMASKED "x"), "", 1005 },
    { BYTES("\x88\x82" UNMASKED "\x03\xed"), "", 1002 },
    { BYTES("\x82\x81" UNMASKED "x\x81\x81" UNMASKED "y"), "", 1003 },
    { BYTES("\x81\x81" UNMASKED "\xc3"), "", 1007 },
    { BYTES("\x81\x83" UNMASKED "\xed\xa0\x80"), "", 1007 },
    { BYTES("\x81\xff\0\0\0\0\0\1\0\1" UNMASKED "x"), "", 1009 },
};

static void test_frames_give_the_same_however_they_are_split(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t size = 1; size <= cases[i].length; size++) {
            struct websocket server = { 0 };
            g_autoptr(GString) out = g_string_new("");
            g_autoptr(GString) account = g_string_new("");
            feed(&server, cases[i].bytes, cases[i].length, size, out, account);
            assert_string_equal(account->str, cases[i].messages);
            assert_int_equal(close_code(out), cases[i].code);
            assert_int_equal(server.has_ended, cases[i].code != 0);
            websocket_clear(&server);
        }
    }
}

static void test_a_ping_within_a_message_is_answered_at_once(void **state)
{
    struct websocket server = { 0 };
    g_autoptr(GString) out = g_string_new("");
    g_autoptr(GString) account = g_string_new("");
    feed(&server, BYTES("\x01\x81" UNMASKED "x\x89\x82" UNMASKED "hi"), 99, out, account);
    assert_string_equal(out->str, "\x8a\x02hi");
    assert_true(websocket_is_midway(&server));
    feed(&server, BYTES("\x80\x81" UNMASKED "y"), 99, out, account);
    assert_string_equal(account->str, "xy;");
    assert_false(websocket_is_midway(&server));
    assert_int_equal(server.frames, 3);
}

/* An end that is between messages holds no framer, which is what keeps an idle link small. */
static void test_a_message_of_any_length_is_midway_until_its_last_byte(void **state)
{
    static const size_t lengths[] = { 0, 1, 125, 126, 4096, 65535, WEBSOCKET_MESSAGE_MAX };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(lengths); i++) {
        struct websocket from = { .is_client = i % 2 }, to = { .is_client = !from.is_client };
        g_autofree char *text = g_strnfill(lengths[i / 2], 'x');
        g_autoptr(GString) wire = g_string_new("");
        g_autoptr(GString) account = g_string_new("");
        websocket_write(&from, text, lengths[i / 2], wire);
        for (size_t at = 0; at < wire->len; at++) {
            assert_int_equal(websocket_is_midway(&to), at > 0);
            websocket_read(&to, wire->str + at, 1, NULL, note, account);
        }
        assert_int_equal(account->len, lengths[i / 2] + 1);
        assert_memory_equal(account->str, text, lengths[i / 2]);
        assert_false(websocket_is_midway(&to) || to.framer || from.framer);
    }
}

struct connection {
    struct websocket client, server;
    GString *wire, *sent, *received;
};

static void connection_step(struct connection *connection, GRand *random)
{
    if (g_rand_int_range(random, 0, 4) == 0) {
        g_autofree char *text =
            g_strnfill(g_rand_int_range(random, 0, 300), (char)g_rand_int_range(random, 'a', 'z'));
        websocket_write(&connection->client, text, strlen(text), connection->wire);
        note(text, strlen(text), connection->sent);
    }
    size_t most = g_rand_int_range(random, 0, 120), length = MIN(most, connection->wire->len);
    feed(&connection->server, connection->wire->str, length, length, NULL, connection->received);
    g_string_erase(connection->wire, 0, (gssize)length);
}

static void test_connections_that_share_framers_keep_their_own_messages(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6455);
    struct connection connections[5];
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++)
        connections[i] = (struct connection){
            { .is_client = true }, { 0 }, g_string_new(""), g_string_new(""), g_string_new("")
        };
    for (int step = 0; step < 20000; step++)
        connection_step(&connections[g_rand_int(random) % G_N_ELEMENTS(connections)], random);
    for (size_t i = 0; i < G_N_ELEMENTS(connections); i++) {
        g_autoptr(GString) wire = connections[i].wire;
        g_autoptr(GString) sent = connections[i].sent;
        g_autoptr(GString) received = connections[i].received;
        feed(&connections[i].server, wire->str, wire->len, wire->len, NULL, received);
        assert_string_equal(received->str, sent->str);
    }
}

static void test_after_a_close_nothing_is_sent_but_messages_still_come(void **state)
{
    struct websocket server = { 0 }, other = { 0 };
    g_autoptr(GString) out = g_string_new("");
    g_autoptr(GString) account = g_string_new("");
    websocket_close(&server, WEBSOCKET_GOING_AWAY, "stopping", out);
    websocket_write(&server, "x", 1, out);
    websocket_ping(&server, out);
    websocket_close(&server, WEBSOCKET_POLICY, "again", out);
    feed(&server, BYTES("\x89\x80" UNMASKED "\x81\x81" UNMASKED "x"), 99, out, account);
    assert_true(server.has_sent_close && !server.has_ended);
    feed(&server, BYTES("\x88\x80" UNMASKED), 99, out, account);
    assert_true(server.has_ended && !server.has_failed);
    assert_string_equal(out->str, "\x88\x0a\x03\xe9stopping");
    assert_string_equal(account->str, "x;");
    websocket_clear(&server);

    websocket_write(&other, "x", 1, g_string_truncate(out, 0));
    assert_string_equal(out->str, "\x81\x01x");
}

static void test_only_a_key_of_16_bytes_is_accepted(void **state)
{
    g_autofree char *accept = websocket_accept("dGhlIHNhbXBsZSBub25jZQ==");
    assert_string_equal(accept, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    static const char *const others[] = { NULL, "", "dGhlIHNhbXBsZSBub25jZQ",
                                          "dGhlIHNhbXBsZSBub25jZXMh", "????????????????????????" };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_null(websocket_accept(others[i]));
}

static void test_a_subprotocol_is_found_by_its_beginning(void **state)
{
    static const char *const offers[][2] = {
        { "flagfall, bearer.a.b", "a.b" },
        { "bearer.a,\tbearer.b", "a" },
        { "bearer.", "" },
        { "xbearer.a, bearer", "-" },
        { NULL, "-" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        g_autofree char *rest = websocket_protocol(offers[i][0], "bearer.");
        assert_string_equal(rest ?: "-", offers[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_frames_give_the_same_however_they_are_split),
        cmocka_unit_test(test_a_ping_within_a_message_is_answered_at_once),
        cmocka_unit_test(test_a_message_of_any_length_is_midway_until_its_last_byte),
        cmocka_unit_test(test_connections_that_share_framers_keep_their_own_messages),
        cmocka_unit_test(test_after_a_close_nothing_is_sent_but_messages_still_come),
        cmocka_unit_test(test_only_a_key_of_16_bytes_is_accepted),
        cmocka_unit_test(test_a_subprotocol_is_found_by_its_beginning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
