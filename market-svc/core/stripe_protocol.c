/* Writes Stripe's forms and reads its events. A webhook's signature is the HMAC-SHA256 of its
 * time, a dot, and its body exactly as it arrived. */
#include "core/stripe_protocol.h"

#include "base/formats/signer.h"
#include "core/form.h"

/* TOLERANCE_S is how far Stripe's clock may differ from ours. Stripe demands that a session last
 * at least half an hour from when it is created, so a shorter attempt has to expire its session
 * itself. */
enum { TOLERANCE_S = 300, PAGE_LIFE_MIN_S = 31 * 60 };

/* Only cards are offered, since other methods can take days to settle. */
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
        "payment_method_types[0]",                       "card",
        "adaptive_pricing[enabled]",                     "false",
        "line_items[0][quantity]",                       "1",
        "line_items[0][price_data][currency]",           currency,
        "line_items[0][price_data][unit_amount]",        amount,
        "line_items[0][price_data][product_data][name]", charge->description,
        NULL });
    // clang-format on
}

bool stripe_refuses_charge(const json_t *answer)
{
    const json_t *error = json_object_get(answer, "error");
    return g_strcmp0(json_get_text(error, "type"), "invalid_request_error") == 0 &&
           g_strcmp0(json_get_text(error, "param"), "expires_at") != 0 &&
           g_strcmp0(json_get_text(error, "code"), "rate_limit") != 0;
}

static char *body_signature(const char *secret, const char *time, const GString *body)
{
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret));
    g_hmac_update(hmac, (const guchar *)time, -1);
    g_hmac_update(hmac, (const guchar *)".", 1);
    g_hmac_update(hmac, (const guchar *)body->str, (gssize)body->len);
    return g_strdup(g_hmac_get_string(hmac));
}

/* The header has a v1 signature for each secret while the secret is being replaced, and any one
 * of them will do. */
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

static struct notice session_notice(enum notice_kind kind, const json_t *session,
                                    struct arena *arena)
{
    return (struct notice){
        .kind = kind,
        .id = json_get_text(session, "client_reference_id") ?: "",
        .currency = arena_own(arena, g_ascii_strup(json_get_text(session, "currency") ?: "", -1), g_free),
        .reference = json_get_text(session, "payment_intent") ?: json_get_text(session, "id") ?: "",
        .amount = MAX(0, json_get_integer(session, "amount_total")),
        .page_id = json_get_text(session, "id"),
    };
}

struct notice stripe_read_session(const json_t *session, struct arena *arena)
{
    bool is_expired = g_strcmp0(json_get_text(session, "status"), "expired") == 0;
    const char *type = is_expired ? "checkout.session.expired" : "checkout.session.completed";
    return session_notice(event_kind(type, session), session, arena);
}

static struct notice refund_notice(enum notice_kind kind, const json_t *charge,
                                   const char *amount_name)
{
    const char *reference = json_get_text(charge, "payment_intent");
    int64_t amount = json_get_integer(charge, amount_name);
    return (struct notice){ reference && amount > 0 ? kind : NOTICE_IRRELEVANT, "", "", reference,
                            amount };
}

static const char refund_event[] = "charge.refunded", dispute_event[] = "charge.dispute.closed";

/* The list starts a little early, because Stripe dates events by its own clock. */
char *stripe_refunds_query(int64_t since_ms, const char *after)
{
    g_autofree char *since =
        g_strdup_printf("%" G_GINT64_FORMAT, MAX(0, since_ms / 1000 - TOLERANCE_S));
    return form_encode((const char *[]){ "types[0]", refund_event, "types[1]", dispute_event,
                                         "created[gte]", since, "limit", "100",
                                         after ? "starting_after" : NULL, after, NULL });
}

struct notice stripe_read_event(const json_t *event, struct arena *arena)
{
    const json_t *object = json_object_get(json_object_get(event, "data"), "object");
    const char *type = json_get_text(event, "type") ?: "";
    /* A dispute counts only once it is lost, since until then its money may come back. */
    if (strcmp(type, dispute_event) == 0 && g_strcmp0(json_get_text(object, "status"), "lost") == 0)
        return refund_notice(NOTICE_DISPUTE_LOST, object, "amount");
    return strcmp(type, refund_event) == 0
               ? refund_notice(NOTICE_REFUNDED, object, "amount_refunded")
               : session_notice(event_kind(type, object), object, arena);
}

struct notice stripe_read_webhook(const char *secret, const char *header, const GString *body,
                                  int64_t now_ms, struct arena *arena)
{
    if (!header || !body || !body_is_signed(secret, header, body, now_ms))
        return (struct notice){ NOTICE_FORGED };
    return stripe_read_event(json_keep(arena, json_loadb(body->str, body->len, 0, NULL)), arena);
}
