/* Tests the verifying of tokens, and the cache of those that have been verified. */
#include "unit.h"

#include "api/token.h"
#include "api/token_cache.h"

enum { NOW_MS = 1000 * 1000 };

/* Encodes one part of a token. The JSON is written with single quotes, to spare the escapes. */
static char *part_encode(const char *json)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    return base64url_encode(text, strlen(text));
}

static void assert_verdict(const char *header, const char *claims, const char *fault_word)
{
    g_autofree char *header_part = part_encode(header);
    g_autofree char *claims_part = part_encode(claims);
    g_autofree char *message = g_strjoin(".", header_part, claims_part, NULL);
    struct signer *signer = signer_new("secret");
    g_autofree char *token = signer_sign(signer, message);
    const char *fault = token_verify(signer, token, NOW_MS, &(struct caller){ 0 });
    signer_free(signer);
    if (fault_word ? !fault || !strstr(fault, fault_word) : fault != NULL)
        fail_msg("%s %s: %s", header, claims, fault ?: "accepted");
}

static void each_wrong_claim_is_named(void **state)
{
    static const char *const cases[][2] = {
        { "{'sub':'a','role':'rider','exp':1000.001}", NULL },
        { "{'sub':'a','role':'rider','exp':1e300,'iss':'anyone','nbf':1060}", NULL },
        { "{'sub':'a','role':'rider','exp':1000}", "expired" },
        { "{'sub':'a','role':'rider','exp':-1e300}", "expired" },
        { "{'sub':'a','role':'rider','exp':'2000'}", "no exp" },
        { "{'sub':'a','role':'rider','exp':2000,'nbf':1061}", "not valid yet" },
        { "{'sub':'a','role':'root','exp':2000}", "role" },
        { "{'sub':'a','exp':2000}", "role" },
        { "{'sub':'','role':'rider','exp':2000}", "sub" },
        { "{'sub':1,'role':'rider','exp':2000}", "sub" },
        { "{'sub':'a','role':'rider','role':'operator','exp':2000}", "" },
        { "[]", "" },
        { "", "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_verdict("{'alg':'HS256'}", cases[i][0], cases[i][1]);
}

static void the_header_must_say_hs256(void **state)
{
    static const char *const headers[] = { "{'alg':'none'}",
                                           "{'alg':'hs256'}",
                                           "{'alg':'RS256'}",
                                           "{'alg':'HS256','crit':[]}",
                                           "{}",
                                           "" };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        assert_verdict(headers[i], "{'sub':'a','role':'rider','exp':2000}", "alg");
}

static void a_minted_token_gives_back_its_caller(void **state)
{
    struct signer *signer = signer_new("secret");
    for (size_t length = 1; length <= PERSON_ID_MAX + 1; length++) {
        g_autofree char *id = g_strnfill(length, '"');
        enum role role = 1 << length % 4;
        g_autofree char *token = token_mint(signer, id, role, NOW_MS + 1000);
        struct caller caller = { 0 };
        const char *fault = token_verify(signer, token, NOW_MS, &caller);
        assert_int_equal(fault != NULL, length > PERSON_ID_MAX);
        assert_true(fault || (strcmp(caller.id, id) == 0 && caller.role == role &&
                              caller.expires_at_ms == NOW_MS + 1000));
    }
    signer_free(signer);
}

static void the_cache_knows_only_the_very_token_and_only_until_it_expires(void **state)
{
    struct token_cache *cache = token_cache_new(500000);
    char token[] = "header.claims.signature";
    struct caller found = { 0 };
    token_cache_add(cache, token, &(struct caller){ NOW_MS, ROLE_DRIVER, "dora" });
    assert_true(token_cache_find(cache, token, NOW_MS - 1, &found));
    assert_true(found.role == ROLE_DRIVER && strcmp(found.id, "dora") == 0);
    assert_false(token_cache_find(cache, token, NOW_MS, &found));

    for (char *at = token; *at; at++) {
        assert_false(token_cache_find(cache, at + 1, 0, &found));
        *at ^= 1;
        assert_false(token_cache_find(cache, token, 0, &found));
        *at ^= 1;
    }
    token_cache_free(cache);
}

static void tokens_that_collide_are_forgotten_rather_than_confused(void **state)
{
    struct token_cache *cache = token_cache_new(500000);
    for (int i = 0; i < 20; i++) {
        struct caller caller = { NOW_MS + i, ROLE_RIDER };
        g_snprintf(caller.id, sizeof caller.id, "%02d.the-same-tail", i);
        token_cache_add(cache, caller.id, &caller);
    }
    for (int i = 0; i < 20; i++) {
        g_autofree char *token = g_strdup_printf("%02d.the-same-tail", i);
        struct caller found = { 0 };
        bool kept = token_cache_find(cache, token, 0, &found);
        assert_true(kept ? strcmp(found.id, token) == 0 : i < 18);
    }
    token_cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wrong_claim_is_named),
        cmocka_unit_test(the_header_must_say_hs256),
        cmocka_unit_test(a_minted_token_gives_back_its_caller),
        cmocka_unit_test(the_cache_knows_only_the_very_token_and_only_until_it_expires),
        cmocka_unit_test(tokens_that_collide_are_forgotten_rather_than_confused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
