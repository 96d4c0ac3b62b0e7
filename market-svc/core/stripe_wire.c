/* A signature is HMAC-SHA256 of the time, a dot and the body as it came. */
#include "core/stripe_wire.h"

#include "base/signer.h"
#include "core/form.h"

/* Stripe keeps a page open for at least half an hour from when it hears of it. */
enum { TOLERANCE_S = 300, PAGE_LIFE_MIN_S = 31 * 60 };

char *stripe_session_form(const struct charge *charge, const char *return_url, int64_t now_ms)
{
    int64_t expires_at_s = MAX(charge->expires_at_ms / 1000, now_ms / 1000 + PAGE_LIFE_MIN_S);
    g_autofree char *expires_at = g_strdup_printf("%" G_GINT64_FORMAT, expires_at_s);
    g_autofree char *amount = g_strdup_printf("%" G_GINT64_FORMAT, charge->amount);
    g_autofree char *currency = g_ascii_strdown(charge->currency, -1);
    // clang-format off
    return form_encode((const char *[]){
        "mode",                                          "payment",
        "client_reference_id",                           charge->id,
        "expires_at",                                    expires_at,
        "success_url",                                   return_url,
        "cancel_url",                                    return_url,
        "adaptive_pricing[enabled]",                     "false",
        "line_items[0][quantity]",                       "1",
        "line_items[0][price_data][currency]",           currency,
        "line_items[0][price_data][unit_amount]",        amount,
        "line_items[0][price_data][product_data][name]", charge->description,
        NULL });
    // clang-format on
}

static char *body_signature(const char *secret, const char *time, const GString *body)
{
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret));
    g_hmac_update(hmac, (const guchar *)time, -1);
    g_hmac_update(hmac, (const guchar *)".", 1);
    g_hmac_update(hmac, (const guchar *)body->str, (gssize)body->len);
    return g_strdup(g_hmac_get_string(hmac));
}

/* There is a v1 for each secret while one is being replaced. */
static bool body_is_signed(const char *secret, const char *header, const GString *body,
                           int64_t now_ms)
{
    g_auto(GStrv) parts = g_strsplit(header, ",", 0);
    const char *time = "";
    for (char **part = parts; *part; part++)
        if (g_str_has_prefix(g_strstrip(*part), "t="))
            time = *part + strlen("t=");
    if (!g_ascii_string_to_signed(time, 10, now_ms / 1000 - TOLERANCE_S,
                                  now_ms / 1000 + TOLERANCE_S, NULL, NULL))
        return false;
    g_autofree char *expected = body_signature(secret, time, body);
    bool is_signed = false;
    for (char **part = parts; *part; part++)
        is_signed |=
            g_str_has_prefix(*part, "v1=") && signatures_match(*part + strlen("v1="), expected);
    return is_signed;
}

/* A session can be completed before its money has come, as with a bank debit. */
static enum notice_kind event_kind(const char *type, const json_t *session)
{
    static const char *const paying[] = { "checkout.session.completed",
                                          "checkout.session.async_payment_succeeded", NULL };
    static const char *const failing[] = { "checkout.session.expired",
                                           "checkout.session.async_payment_failed", NULL };
    if (g_strv_contains(paying, type) &&
        g_strcmp0(json_get_text(session, "payment_status"), "paid") == 0)
        return NOTICE_SUCCEEDED;
    return g_strv_contains(failing, type) ? NOTICE_FAILED : NOTICE_IRRELEVANT;
}

struct notice stripe_read(const char *secret, const char *header, const GString *body,
                          int64_t now_ms, struct arena *arena)
{
    if (!header || !body || !body_is_signed(secret, header, body, now_ms))
        return (struct notice){ NOTICE_FORGED };
    const json_t *event = json_keep(arena, json_loadb(body->str, body->len, 0, NULL));
    const json_t *session = json_object_get(json_object_get(event, "data"), "object");
    return (struct notice){
        .kind = event_kind(json_get_text(event, "type") ?: "", session),
        .id = json_get_text(session, "client_reference_id") ?: "",
        .currency = arena_own(arena, g_ascii_strup(json_get_text(session, "currency") ?: "", -1), g_free),
        .reference = json_get_text(session, "payment_intent") ?: json_get_text(session, "id") ?: "",
        .amount = MAX(0, json_get_integer(session, "amount_total")),
    };
}
