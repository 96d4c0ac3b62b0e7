/* Mints callers' tokens, and formats their requests. */
#include "client/requests.h"

#include <stdio.h>

#include "api/json.h"
#include "base/clock.h"
#include "base/formats/digits.h"
#include "crowd.h"

static struct {
    const char *host;
    struct signer *signer;
    int64_t expires_at_ms;
    GString *body;
} requests;

void requests_open(const char *host, const char *secret)
{
    /* The expiry is the same all day, so that tokens repeat from run to run as a phone's would. */
    const int64_t day_ms = INT64_C(86400000);
    requests.expires_at_ms = (clock_wall_ms() / day_ms + 3) * day_ms;
    requests.host = host;
    requests.signer = signer_new(secret);
    requests.body = g_string_new("");
}

char *headers_format(enum role role, const char *id)
{
    g_autofree char *token = token_mint(requests.signer, id, role, requests.expires_at_ms);
    return g_strdup_printf(
        " HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n",
        requests.host, token);
}

char *driver_headers_format(int64_t driver)
{
    char id[32];
    snprintf(id, sizeof id, CROWD_ID_PREFIX "%" G_GINT64_FORMAT, driver);
    return headers_format(ROLE_DRIVER, id);
}

GString *fix_begin(GString *body, struct point point, int64_t at_ms)
{
    text_append_decimal(g_string_append(body, "{\"lat\":"), point.lat, 6);
    text_append_decimal(g_string_append(body, ",\"lon\":"), point.lon, 6);
    return text_append_digits(g_string_append(body, ",\"at\":"), at_ms);
}

void report_append_body(GString *request, const char *headers, const GString *body)
{
    g_string_append(g_string_append(request, "POST /v1/locations"), headers);
    text_append_digits(g_string_append(request, "Content-Length: "), body->len);
    g_string_append(g_string_append(request, "\r\n\r\n"), body->str);
}

void report_append(GString *request, const char *headers, struct point point)
{
    GString *body = fix_begin(g_string_truncate(requests.body, 0), point, clock_wall_ms());
    report_append_body(request, headers, g_string_append_c(body, '}'));
}

GString *get_format(const char *path, const char *headers)
{
    GString *request = g_string_new("");
    g_string_printf(request, "GET %s%s\r\n", path, headers);
    return request;
}

GString *post_format(const char *path, const char *headers, const json_t *body)
{
    g_autofree char *text = body ? json_text(body) : g_strdup("{}");
    g_autofree char *key = g_uuid_string_random();
    GString *request = g_string_new("");
    g_string_printf(request, "POST %s%sIdempotency-Key: %s\r\nContent-Length: %zu\r\n\r\n%s", path,
                    headers, key, strlen(text), text);
    return request;
}
