/* Words tokens and location reports. */
#include "words.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/formats/digits.h"
#include "crowd.h"

static struct {
    const char *host;
    struct signer *signer;
    int64_t expires_at_ms;
    GString *body;
} words;

void words_open(const char *host, const char *secret)
{
    /* The same all day, as a phone's token is from one run to the next. */
    const int64_t day_ms = INT64_C(86400000);
    words.expires_at_ms = (clock_wall_ms() / day_ms + 3) * day_ms;
    words.host = host;
    words.signer = signer_new(secret);
    words.body = g_string_new("");
}

char *headers_word(enum role role, const char *id)
{
    g_autofree char *token = token_mint(words.signer, id, role, words.expires_at_ms);
    return g_strdup_printf(
        " HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n",
        words.host, token);
}

char *driver_headers_word(int64_t driver)
{
    char id[32];
    snprintf(id, sizeof id, CROWD_ID_PREFIX "%" G_GINT64_FORMAT, driver);
    return headers_word(ROLE_DRIVER, id);
}

void report_append(GString *request, const char *headers, struct point point)
{
    GString *body = g_string_assign(words.body, "{\"lat\":");
    text_append_decimal(body, point.lat, 6);
    text_append_decimal(g_string_append(body, ",\"lon\":"), point.lon, 6);
    text_append_digits(g_string_append(body, ",\"at\":"), clock_wall_ms());
    g_string_append_c(body, '}');

    g_string_append(g_string_append(request, "POST /v1/locations"), headers);
    text_append_digits(g_string_append(request, "Content-Length: "), body->len);
    g_string_append(g_string_append(request, "\r\n\r\n"), body->str);
}
