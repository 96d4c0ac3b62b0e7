/* Tests signatures against the vectors of RFC 4231, and base64url. */
#include "unit.h"

#include "base/arena.h"
#include "base/formats/signer.h"

static void assert_signature(const char *key, const char *message, const char *expected_hex)
{
    struct signer *signer = signer_new(key);
    for (int use = 0; use < 2; use++) {
        g_autofree char *text = signer_sign(signer, message);
        const char *signature = text + strlen(message) + 1;
        size_t length = 0;
        g_autofree char *digest = base64url_decode(signature, strlen(signature), &length);
        g_autoptr(GString) hex = g_string_new("");
        for (size_t i = 0; i < length; i++)
            g_string_append_printf(hex, "%02x", (unsigned char)digest[i]);
        assert_string_equal(hex->str, expected_hex);
        assert_true(signer_verify(signer, text));
    }
    signer_free(signer);
}

/* These are the RFC's test cases 1, 2, 3 and 6. */
static void signatures_agree_with_rfc_4231(void **state)
{
    auto_arena arena = { 0 };
#define REPEATED(byte, count) arena_own(&arena, g_strnfill(count, byte), g_free)
    assert_signature(REPEATED('\x0b', 20), "Hi There",
                     "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7");
    assert_signature("Jefe", "what do ya want for nothing?",
                     "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    assert_signature(REPEATED('\xaa', 20), REPEATED('\xdd', 50),
                     "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe");
    assert_signature(REPEATED('\xaa', 131),
                     "Test Using Larger Than Block-Size Key - Hash Key First",
                     "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

static void no_change_to_a_signed_text_verifies(void **state)
{
    struct signer *signer = signer_new("key");
    g_autofree char *text = signer_sign(signer, "a.message");
    for (char *at = text; *at; at++) {
        char original = *at;
        for (int change = 1; change < 256; change++) {
            *at = (char)(original ^ change);
            assert_false(signer_verify(signer, text));
        }
        *at = original;
    }
    signer_free(signer);
}

static void a_signature_serves_one_purpose(void **state)
{
    struct signer *signers[] = { signer_new("key"), signer_derive("key", "quote"),
                                 signer_derive("key", "other"), signer_derive("other", "quote") };
    for (size_t i = 0; i < G_N_ELEMENTS(signers); i++) {
        g_autofree char *text = signer_sign(signers[i], "message");
        for (size_t j = 0; j < G_N_ELEMENTS(signers); j++)
            assert_int_equal(signer_verify(signers[j], text), i == j);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(signers); i++)
        signer_free(signers[i]);
}

static void base64url_round_trips_and_survives_what_is_not_base64(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        char bytes[40];
        size_t count = i % sizeof bytes;
        for (size_t j = 0; j < count; j++)
            bytes[j] = (char)g_rand_int(random);
        g_autofree char *text = base64url_encode(bytes, count);
        assert_null(strpbrk(text, "+/="));
        size_t length = 0;
        g_autofree char *decoded = base64url_decode(text, strlen(text), &length);
        assert_int_equal(length, count);
        assert_memory_equal(decoded, bytes, count);

        g_strdelimit(text, "Q", '=');
        g_free(base64url_decode(text, strlen(text) / 2, &length));
        assert_true(length <= count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_agree_with_rfc_4231),
        cmocka_unit_test(no_change_to_a_signed_text_verifies),
        cmocka_unit_test(a_signature_serves_one_purpose),
        cmocka_unit_test(base64url_round_trips_and_survives_what_is_not_base64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
