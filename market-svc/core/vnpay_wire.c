/* A signature is HMAC-SHA512 of the other vnp_ parameters, form-encoded in the order of their
 * names. */
#include "core/vnpay_wire.h"

#include <time.h>

#include "base/signer.h"
#include "core/form.h"

/* Amounts go in hundredths of a dong, and times on Vietnam's clock. */
enum { PARTS = 100, ZONE_OFFSET_S = 7 * 3600 };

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

char *vnpay_query(const struct vnpay_account *account, const struct charge *charge,
                  const char *return_url, const char *payer_address)
{
    g_autofree char *amount = g_strdup_printf("%" G_GINT64_FORMAT, charge->amount * PARTS);
    g_autoptr(GString) reference = g_string_new(charge->id);
    g_string_replace(reference, "-", "", 0);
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
        "vnp_TxnRef",     reference->str,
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
    g_autofree char *expected = form_signature(account, form);
    g_autofree char *given =
        g_ascii_strdown(g_hash_table_lookup(parameters, "vnp_SecureHash") ?: "", -1);
    return signatures_match(given, expected);
}

/* An id has its hyphens back. */
static const char *reference_id(const char *text, struct arena *arena)
{
    return text && strlen(text) == 32 && g_str_is_ascii(text)
               ? arena_printf(arena, "%.8s-%.4s-%.4s-%.4s-%s", text, text + 8, text + 12, text + 16,
                              text + 20)
               : "";
}

/* The payment page's own query has a good signature too, but no result in it. */
struct notice vnpay_read(const struct vnpay_account *account, const char *query,
                         struct arena *arena)
{
    GHashTable *parameters =
        arena_own(arena, g_uri_parse_params(query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL),
                  (GDestroyNotify)g_hash_table_unref);
    if (!parameters || !parameters_are_signed(account, parameters))
        return (struct notice){ NOTICE_FORGED };
    const char *response = g_hash_table_lookup(parameters, "vnp_ResponseCode");
    const char *status = g_hash_table_lookup(parameters, "vnp_TransactionStatus");
    guint64 parts = 0;
    if (!response ||
        g_strcmp0(g_hash_table_lookup(parameters, "vnp_TmnCode"), account->terminal) != 0 ||
        !g_ascii_string_to_unsigned(g_hash_table_lookup(parameters, "vnp_Amount") ?: "", 10, 0,
                                    INT64_MAX, &parts, NULL))
        return (struct notice){ NOTICE_IRRELEVANT };
    bool succeeded = strcmp(response, "00") == 0 && g_strcmp0(status, "00") == 0;
    return (struct notice){
        .kind = succeeded ? NOTICE_SUCCEEDED : NOTICE_FAILED,
        .id = reference_id(g_hash_table_lookup(parameters, "vnp_TxnRef"), arena),
        .currency = "VND",
        .reference = g_hash_table_lookup(parameters, "vnp_TransactionNo") ?: "",
        /* There are no parts of a dong, so such an amount is nobody's. */
        .amount = parts % PARTS ? 0 : (int64_t)(parts / PARTS),
    };
}
