/* Tests that the payment providers' genuine callbacks are read correctly, and that no damage to one
 * makes it say something else. */
#include "unit.h"

#include "core/form.h"
#include "core/stripe_protocol.h"
#include "core/vnpay_protocol.h"

#define SECRET "a secret of some length"
#define ID "01890a5d-ac96-774b-bcce-b302099a8057"
#define REFERENCE "01890a5dac96774bbcceb302099a8057"
#define NOW_MS INT64_C(1700000000000)

enum { SEED = 5, ROUNDS = 3000 };

static const struct vnpay_account account = { "TERMINAL", SECRET };
static const struct charge charge = { ID, "VND", "Order 1", 50000, NOW_MS, NOW_MS + 600000 };

static const char *sign(struct arena *arena, GChecksumType type, const char *text)
{
    return arena_own(
        arena, g_compute_hmac_for_string(type, (const guchar *)SECRET, strlen(SECRET), text, -1),
        g_free);
}

static const char *ipn(struct arena *arena, const char *amount, const char *code,
                       const char *status)
{
    const char *form =
        arena_printf(arena,
                     "vnp_Amount=%s&vnp_OrderInfo=Order+1&vnp_ResponseCode=%s&vnp_TmnCode=TERMINAL"
                     "&vnp_TransactionNo=77&vnp_TransactionStatus=%s&vnp_TxnRef=" REFERENCE,
                     amount, code, status);
    return arena_printf(arena, "%s&vnp_SecureHash=%s", form, sign(arena, G_CHECKSUM_SHA512, form));
}

static GString *damaged(GRand *random, const char *text)
{
    GString *copy = g_string_new(text);
    int at = g_rand_int_range(random, 0, (int)copy->len);
    int how = g_rand_int_range(random, 0, 3);
    if (how != 0)
        g_string_erase(copy, at, 1);
    if (how != 1)
        g_string_insert_c(copy, at, (char)g_rand_int_range(random, 1, 256));
    return copy;
}

static void assert_paid(struct notice notice)
{
    assert_int_equal(notice.kind, NOTICE_SUCCEEDED);
    assert_string_equal(notice.id, ID);
    assert_string_equal(notice.currency, "VND");
    assert_string_equal(notice.reference, "77");
    assert_int_equal(notice.amount, 50000);
}

static void a_form_is_encoded_as_php_does(void **state)
{
    g_autofree char *form =
        form_encode((const char *[]){ "a[0]", "x y~*%20+-_.", "b", "đ&=", NULL });
    assert_string_equal(form, "a%5B0%5D=x+y%7E%2A%2520%2B-_.&b=%C4%91%26%3D");
}

static void a_page_is_on_vietnams_clock_and_is_no_result(void **state)
{
    auto_arena arena = { 0 };
    g_autofree char *query = vnpay_page_query(&account, &charge, "https://a.test/", "::1");
    assert_non_null(
        strstr(query, "vnp_Amount=5000000&vnp_Command=pay&vnp_CreateDate=20231115051320&"));
    assert_int_equal(vnpay_read_callback(&account, query, &arena).kind, NOTICE_IRRELEVANT);
}

static void an_ipn_needs_both_codes_and_whole_dong(void **state)
{
    auto_arena arena = { 0 };
#define READ(...) vnpay_read_callback(&account, ipn(&arena, __VA_ARGS__), &arena)
    assert_paid(READ("5000000", "00", "00"));
    assert_int_equal(READ("5000000", "24", "00").kind, NOTICE_FAILED);
    assert_int_equal(READ("5000000", "00", "02").kind, NOTICE_FAILED);
    assert_int_equal(READ("5000001", "00", "00").amount, 0);
    assert_int_equal(READ("-5000000", "00", "00").kind, NOTICE_IRRELEVANT);
    assert_int_equal(READ("99999999999999999999", "00", "00").kind, NOTICE_IRRELEVANT);
}

static void code_07_is_money_under_review(void **state)
{
    auto_arena arena = { 0 };
    assert_int_equal(READ("5000000", "07", "02").kind, NOTICE_UNDER_REVIEW);
    assert_int_equal(READ("5000000", "00", "07").kind, NOTICE_UNDER_REVIEW);
}

static void the_transaction_api_follows_from_the_page(void **state)
{
    g_autofree char *live = vnpay_api_url("https://pay.vnpay.vn/vpcpay.html");
    g_autofree char *test = vnpay_api_url("https://sandbox.vnpayment.vn/paymentv2/vpcpay.html");
    assert_string_equal(live, "https://merchant.vnpay.vn/merchant_webapi/api/transaction");
    assert_string_equal(test, "https://sandbox.vnpayment.vn/merchant_webapi/api/transaction");
}

static void a_damaged_ipn_is_forged_or_means_the_same(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int forged = 0;
    for (int round = 0; round < ROUNDS; round++) {
        auto_arena arena = { 0 };
        g_autoptr(GString) query = damaged(random, ipn(&arena, "5000000", "00", "00"));
        struct notice notice = vnpay_read_callback(&account, query->str, &arena);
        if (notice.kind == NOTICE_FORGED)
            forged++;
        else
            assert_paid(notice);
    }
    assert_in_range(forged, ROUNDS * 9 / 10, ROUNDS);
}

static void an_event_is_good_only_whole_and_within_five_minutes(void **state)
{
    auto_arena arena = { 0 };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GString) body = g_string_new("{\"type\":\"checkout.session.completed\",\"data\":{"
                                           "\"object\":{\"client_reference_id\":\"" ID "\","
                                           "\"payment_status\":\"paid\",\"currency\":\"vnd\","
                                           "\"amount_total\":50000,\"payment_intent\":\"77\"}}}");
    const char *header = arena_printf(
        &arena, "t=1700000000,v1=00,v1=%s",
        sign(&arena, G_CHECKSUM_SHA256, arena_printf(&arena, "1700000000.%s", body->str)));
    for (int64_t way = -1; way <= 1; way += 2) {
        assert_paid(stripe_read_webhook(SECRET, header, body, NOW_MS + way * 300000, &arena));
        assert_int_equal(
            stripe_read_webhook(SECRET, header, body, NOW_MS + way * 301000, &arena).kind,
            NOTICE_FORGED);
    }
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) other = damaged(random, body->str);
        assert_int_equal(stripe_read_webhook(SECRET, header, other, NOW_MS, &arena).kind,
                         g_string_equal(other, body) ? NOTICE_SUCCEEDED : NOTICE_FORGED);
        g_autoptr(GString) other_header = damaged(random, header);
        assert_int_equal(
            stripe_read_webhook("another secret", other_header->str, body, NOW_MS, &arena).kind,
            NOTICE_FORGED);
    }
}

int main(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_form_is_encoded_as_php_does),
        cmocka_unit_test(a_page_is_on_vietnams_clock_and_is_no_result),
        cmocka_unit_test(an_ipn_needs_both_codes_and_whole_dong),
        cmocka_unit_test(code_07_is_money_under_review),
        cmocka_unit_test(the_transaction_api_follows_from_the_page),
        cmocka_unit_test(a_damaged_ipn_is_forged_or_means_the_same),
        cmocka_unit_test(an_event_is_good_only_whole_and_within_five_minutes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
