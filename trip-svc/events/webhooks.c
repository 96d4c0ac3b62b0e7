/* Webhooks, signed as the Standard Webhooks specification says. They are sent only to addresses
 * that are public, or that the operator has allowed. */
#include "events/webhooks.h"

#include "api/paging.h"
#include "base/clock.h"
#include "base/formats/network.h"
#include "base/settings.h"
#include "io/outbound/fetch.h"
#include "routes.h"

enum { TIMEOUT_MS = 15 * 1000, GONE = 410 };

const char *webhook_networks;
static GArray *allowed;

void webhooks_start(void)
{
    allowed = g_array_new(false, false, sizeof(struct network));
    g_auto(GStrv) texts = g_strsplit(webhook_networks ? webhook_networks : "", ",", 0);
    for (char **text = texts; *text; text++) {
        struct network network;
        if (!network_parse(g_strstrip(*text), &network))
            settings_refuse("webhook-networks",
                            "must be networks like 10.0.0.0/8, separated by commas");
        g_array_append_val(allowed, network);
    }
}

static bool address_is_allowed(const char *text)
{
    struct network host;
    if (!network_parse(text, &host))
        return false;
    for (unsigned i = 0; i < allowed->len; i++)
        if (network_contains(&g_array_index(allowed, struct network, i), &host.address))
            return true;
    return address_is_public(&host.address);
}

/* The real guard is at each sending, since a name may come to mean another address. This check only
 * tells the operator of a mistake at once. */
static const char *url_check(const char *url)
{
    g_autoptr(GUri) uri = g_regex_match_simple("\\Ahttps?://[!-~]+\\z", url, 0, 0)
                              ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL)
                              : NULL;
    if (!uri || !*g_uri_get_host(uri) || g_uri_get_userinfo(uri))
        return "must be an http:// or https:// address in ASCII, with no user or password";
    if (g_hostname_is_ip_address(g_uri_get_host(uri)) && !address_is_allowed(g_uri_get_host(uri)))
        return "is not a public address, and --webhook-networks does not allow it";
    return NULL;
}

struct webhook_input {
    const char *id, *url, *event_id, *after;
    unsigned events;
    int64_t limit;
};

static const char *const subjects[] = { "trip", "order", "auction", "payment", "sos", NULL };

static const struct field webhook_fields[] = {
    FIELD(struct webhook_input, url, .max = 2000, .check = url_check, .unaudited = true),
    FIELD(struct webhook_input, events, .optional = true, .choices = subjects),
};
const struct schema webhook_schema = SCHEMA(struct webhook_input, webhook_fields);

static const struct field redelivery_fields[] = {
    FIELD(struct webhook_input, id, .max = ID_MAX),
    FIELD(struct webhook_input, event_id, .optional = true, .max = 200),
};
const struct schema webhook_id_schema = { redelivery_fields, 1, sizeof(struct webhook_input) };
const struct schema redelivery_schema = SCHEMA(struct webhook_input, redelivery_fields);

static const struct field failures_fields[] = {
    FIELD(struct webhook_input, id, .max = ID_MAX),
    PAGE_FIELDS(struct webhook_input, .check = number_cursor_check),
};
const struct schema failures_schema = SCHEMA(struct webhook_input, failures_fields);

static char *signature_header(const char *secret, const char *id, const char *time,
                              const char *payload)
{
    size_t size = 0;
    g_autofree guchar *key = g_base64_decode(secret + strlen("whsec_"), &size);
    g_autofree char *signed_text = g_strjoin(".", id, time, payload, NULL);
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, key, size);
    g_hmac_update(hmac, (const guchar *)signed_text, -1);
    guint8 digest[32];
    g_hmac_get_digest(hmac, digest, &(gsize){ sizeof digest });
    g_autofree char *signature = g_base64_encode(digest, sizeof digest);
    return g_strconcat("webhook-signature: v1,", signature, NULL);
}

struct sending {
    webhook_done done;
    void *context;
};

static void webhook_on_fetched(const struct fetch_result *fetched, void *context)
{
    g_autofree struct sending *sending = context;
    g_autofree char *refusal = g_strdup_printf("The receiver answered %d", fetched->status);
    const char *error = fetched->fault ?: fetched->status / 100 == 2 ? NULL : refusal;
    sending->done(sending->context, error, fetched->status == GONE);
}

void webhook_send(struct delivery delivery, webhook_done done, void *context)
{
    const char *id = json_get_text(delivery.event, "event_id");
    const char *payload = json_get_text(delivery.event, "payload");
    auto_arena arena = { 0 };
    const char *time = arena_printf(&arena, "%" G_GINT64_FORMAT, clock_wall_ms() / 1000);
    const char *headers[] = {
        "Content-Type: application/json",
        "User-Agent: Flagfall",
        arena_printf(&arena, "webhook-id: %s", id),
        arena_printf(&arena, "webhook-timestamp: %s", time),
        arena_own(&arena,
                  signature_header(json_get_text(delivery.sink, "secret"), id, time, payload),
                  g_free),
        NULL,
    };
    fetch_start(&(struct fetch){ "POST", json_get_text(delivery.sink, "url"),
                                 .timeout_ms = TIMEOUT_MS, .text = payload, .headers = headers,
                                 .is_distant = true, .may_reach = address_is_allowed },
                webhook_on_fetched,
                g_memdup2(&(struct sending){ done, context }, sizeof(struct sending)));
}
