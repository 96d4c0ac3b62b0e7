/* Writes and reads VNPay's messages. A signature is the HMAC-SHA512 of the other vnp_
 * parameters, form-encoded in the order of their names. In an inquiry it is that of the values
 * alone, in a fixed order and joined by vertical bars. */
#include "core/vnpay_protocol.h"

#include <time.h>

#include "base/formats/signer.h"
#include "core/form.h"

/* VNPay counts amounts in hundredths of a dong, and gives times in Vietnam's time zone. */
enum { HUNDREDTHS = 100, ZONE_OFFSET_S = 7 * 3600 };

/* How long after its page has closed a payment is taken to have failed: if the payer never began
 * it, and if VNPay still calls it unfinished. */
enum { UNBEGUN_WAIT_MS = 15 * 60 * 1000, UNFINISHED_WAIT_MS = 7 * 24 * 3600 * 1000 };

static const char *time_format(int64_t unix_ms, char text[static 16])
{
    struct tm local;
    strftime(text, 16, "%Y%m%d%H%M%S",
             gmtime_r(&(time_t){ unix_ms / 1000 + ZONE_OFFSET_S }, &local));
    return text;
}

static char *form_signature(const struct vnpay_account *account, const char *form)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA512, (const guchar *)account->secret,
                                     strlen(account->secret), form, -1);
}

static bool form_is_signed(const struct vnpay_account *account, const char *form,
                           const char *signature)
{
    g_autofree char *expected = form_signature(account, form);
    g_autofree char *given = g_ascii_strdown(signature ?: "", -1);
    return signatures_match(given, expected);
}

/* A payment's id without its hyphens, since VNPay takes only letters and digits. */
static char *charge_reference(const struct charge *charge)
{
    GString *reference = g_string_new(charge->id);
    g_string_replace(reference, "-", "", 0);
    return g_string_free(reference, false);
}

char *vnpay_page_query(const struct vnpay_account *account, const struct charge *charge,
                       const char *return_url, const char *payer_address)
{
    g_autofree char *amount = g_strdup_printf("%" G_GINT64_FORMAT, charge->amount * HUNDREDTHS);
    g_autofree char *reference = charge_reference(charge);
    // clang-format off
    g_autofree char *form = form_encode((const char *[]){
        "vnp_Amount",     amount,
        "vnp_Command",    "pay",
        "vnp_CreateDate", time_format(charge->created_at_ms, (char[16]){ 0 }),
        "vnp_CurrCode",   charge->currency,
        "vnp_ExpireDate", time_format(charge->expires_at_ms, (char[16]){ 0 }),
        "vnp_IpAddr",     payer_address,
        "vnp_Locale",     "vn",
        "vnp_OrderInfo",  charge->description,
        "vnp_OrderType",  "other",
        "vnp_ReturnUrl",  return_url,
        "vnp_TmnCode",    account->terminal,
        "vnp_TxnRef",     reference,
        "vnp_Version",    "2.1.0",
        NULL });
    // clang-format on
    g_autofree char *signature = form_signature(account, form);
    return g_strconcat(form, "&vnp_SecureHash=", signature, NULL);
}

static bool parameters_are_signed(const struct vnpay_account *account, GHashTable *parameters)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(parameters), (GCompareFunc)strcmp);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (const GList *name = names; name; name = name->next) {
        if (!g_str_has_prefix(name->data, "vnp_") || g_str_has_prefix(name->data, "vnp_SecureHash"))
            continue;
        g_ptr_array_add(pairs, name->data);
        g_ptr_array_add(pairs, g_hash_table_lookup(parameters, name->data));
    }
    g_ptr_array_add(pairs, NULL);
    g_autofree char *form = form_encode((const char **)pairs->pdata);
    return form_is_signed(account, form, g_hash_table_lookup(parameters, "vnp_SecureHash"));
}

/* The payment id that a reference stands for, or "" if it has the wrong shape. */
static const char *reference_id(const char *text, struct arena *arena)
{
    return text && strlen(text) == 32 && g_str_is_ascii(text)
               ? arena_printf(arena, "%.8s-%.4s-%.4s-%.4s-%s", text, text + 8, text + 12, text + 16,
                              text + 20)
               : "";
}

static struct notice result_notice(enum notice_kind kind, const char *id, const char *amount,
                                   const char *number)
{
    guint64 hundredths = 0;
    if (!g_ascii_string_to_unsigned(amount ?: "", 10, 0, INT64_MAX, &hundredths, NULL))
        return (struct notice){ NOTICE_IRRELEVANT };
    return (struct notice){
        .kind = kind,
        .id = id,
        .currency = VNPAY_CURRENCY,
        .reference = number ?: "",
        /* No charge has a fraction of a dong, so such an amount becomes 0, which matches none. */
        .amount = hundredths % HUNDREDTHS ? 0 : (int64_t)(hundredths / HUNDREDTHS),
    };
}

/* In either code, 00 means success, and 07 means that the money was taken but is held as
 * suspect. */
static enum notice_kind ipn_kind(const char *response, const char *status)
{
    if (strcmp(response, "07") == 0 || g_strcmp0(status, "07") == 0)
        return NOTICE_UNDER_REVIEW;
    return strcmp(response, "00") == 0 && g_strcmp0(status, "00") == 0 ? NOTICE_SUCCEEDED
                                                                       : NOTICE_FAILED;
}

/* A payer could send the payment page's own query, which is validly signed too. It has no
 * result, and so is irrelevant. */
struct notice vnpay_read_callback(const struct vnpay_account *account, const char *query,
                                  struct arena *arena)
{
    GHashTable *parameters = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
    if (!parameters)
        return (struct notice){ NOTICE_FORGED };
    arena_own(arena, parameters, (GDestroyNotify)g_hash_table_unref);
    if (!parameters_are_signed(account, parameters))
        return (struct notice){ NOTICE_FORGED };
    const char *response = g_hash_table_lookup(parameters, "vnp_ResponseCode");
    const char *status = g_hash_table_lookup(parameters, "vnp_TransactionStatus");
    if (!response ||
        g_strcmp0(g_hash_table_lookup(parameters, "vnp_TmnCode"), account->terminal) != 0)
        return (struct notice){ NOTICE_IRRELEVANT };
    return result_notice(ipn_kind(response, status),
                         reference_id(g_hash_table_lookup(parameters, "vnp_TxnRef"), arena),
                         g_hash_table_lookup(parameters, "vnp_Amount"),
                         g_hash_table_lookup(parameters, "vnp_TransactionNo"));
}

static char *members_join(const json_t *object, const char *const *names)
{
    GString *text = g_string_new("");
    for (size_t i = 0; names[i]; i++)
        g_string_append_printf(text, "%s%s", i ? "|" : "", json_get_text(object, names[i]) ?: "");
    return g_string_free(text, false);
}

static bool member_is(const json_t *object, const char *name, const char *value)
{
    return g_strcmp0(json_get_text(object, name), value) == 0;
}

json_t *vnpay_inquiry(const struct vnpay_account *account, const struct charge *charge,
                      const char *request_id, int64_t now_ms)
{
    g_autofree char *reference = charge_reference(charge);
    // clang-format off
    const char *const members[][2] = {
        { "vnp_RequestId",       request_id },
        { "vnp_Version",         "2.1.0" },
        { "vnp_Command",         "querydr" },
        { "vnp_TmnCode",         account->terminal },
        { "vnp_TxnRef",          reference },
        { "vnp_TransactionDate", time_format(charge->created_at_ms, (char[16]){ 0 }) },
        { "vnp_CreateDate",      time_format(now_ms, (char[16]){ 0 }) },
        { "vnp_IpAddr",          "127.0.0.1" },
        { "vnp_OrderInfo",       charge->description },
    };
    // clang-format on
    json_t *body = json_object();
    const char *names[G_N_ELEMENTS(members) + 1] = { NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        names[i] = members[i][0];
        json_object_set_new(body, names[i], json_string(members[i][1]));
    }
    g_autofree char *text = members_join(body, names);
    g_autofree char *signature = form_signature(account, text);
    json_object_set_new(body, "vnp_SecureHash", json_string(signature));
    return body;
}

/* Type 01 is a payment, and the others are refunds. Status 01 is unfinished, 02 has failed, and 04
 * has been reversed. */
static enum notice_kind answer_kind(const json_t *answer, int64_t closed_for_ms)
{
    const char *status = json_get_text(answer, "vnp_TransactionStatus") ?: "";
    if (!member_is(answer, "vnp_TransactionType", "01"))
        return NOTICE_IRRELEVANT;
    if (strcmp(status, "01") == 0)
        return closed_for_ms >= UNFINISHED_WAIT_MS ? NOTICE_FAILED : NOTICE_IRRELEVANT;
    return g_strv_contains((const char *[]){ "00", "02", "04", "07", NULL }, status)
               ? ipn_kind("00", status)
               : NOTICE_IRRELEVANT;
}

/* The response code is about the inquiry, not the payment: 91 means that the payer has not
 * begun, and 94 that it came too soon after the last inquiry. */
struct notice vnpay_read_answer(const struct vnpay_account *account, const struct charge *charge,
                                const json_t *answer, int64_t now_ms, struct arena *arena)
{
    static const char *const names[] = {
        "vnp_ResponseId", "vnp_Command",       "vnp_ResponseCode",    "vnp_Message",
        "vnp_TmnCode",    "vnp_TxnRef",        "vnp_Amount",          "vnp_BankCode",
        "vnp_PayDate",    "vnp_TransactionNo", "vnp_TransactionType", "vnp_TransactionStatus",
        "vnp_OrderInfo",  "vnp_PromotionCode", "vnp_PromotionAmount", NULL
    };
    int64_t closed_for_ms = now_ms - charge->expires_at_ms;
    if (member_is(answer, "vnp_ResponseCode", "91") && closed_for_ms >= UNBEGUN_WAIT_MS)
        return charge_failure_notice(charge);
    if (member_is(answer, "vnp_ResponseCode", "91") || member_is(answer, "vnp_ResponseCode", "94"))
        return (struct notice){ NOTICE_IRRELEVANT };
    const char *text = arena_own(arena, members_join(answer, names), g_free);
    const char *reference = arena_own(arena, charge_reference(charge), g_free);
    if (!form_is_signed(account, text, json_get_text(answer, "vnp_SecureHash")) ||
        !member_is(answer, "vnp_ResponseCode", "00") ||
        !member_is(answer, "vnp_TxnRef", reference) ||
        !member_is(answer, "vnp_TmnCode", account->terminal))
        return (struct notice){ NOTICE_FORGED };
    return result_notice(
        answer_kind(answer, closed_for_ms), charge->id, json_get_text(answer, "vnp_Amount"),
        arena_printf(arena, "%s", json_get_text(answer, "vnp_TransactionNo") ?: ""));
}

/* The live API has a host of its own, whereas the sandbox serves the page and the API from one. */
char *vnpay_api_url(const char *page_url)
{
    const char *host = strstr(page_url, "://") + strlen("://");
    g_autofree char *origin = g_strndup(page_url, host - page_url + strcspn(host, "/?"));
    bool is_live = strcmp(origin, "https://pay.vnpay.vn") == 0;
    return g_strconcat(is_live ? "https://merchant.vnpay.vn" : origin,
                       "/merchant_webapi/api/transaction", NULL);
}
