/* The requests that can be sent. Whatever takes time is worded before the clock starts. */
#include <stdio.h>

#include "api/token.h"
#include "base/clock.h"
#include "base/settings.h"
#include "crowd.h"
#include "load.h"

static GPtrArray *texts;

static char *headers_word(const char *host, enum role role, const char *id)
{
    static struct signer *signer;
    static int64_t expires_at_ms;
    if (!signer) {
        /* The same all day, as a phone's token is from one run to the next. */
        const int64_t day_ms = INT64_C(86400000);
        expires_at_ms = (clock_wall_ms() / day_ms + 2) * day_ms;
        signer = signer_new(settings.secret);
    }
    g_autofree char *token = token_mint(signer, id, role, expires_at_ms);
    return g_strdup_printf(
        " HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n",
        host, token);
}

/* Integers print several times faster than doubles. */
#define DEGREES_FORMAT "%s%ld.%06ld"
#define DEGREES(value) \
    (value) < 0 ? "-" : "", lround(fabs(value) * 1e6) / 1000000, lround(fabs(value) * 1e6) % 1000000

static void reports_prepare(const char *host)
{
    for (int64_t i = 0; i < settings.drivers; i++) {
        char id[32];
        snprintf(id, sizeof id, CROWD_ID_PREFIX "%" G_GINT64_FORMAT, i);
        g_ptr_array_add(texts, headers_word(host, ROLE_DRIVER, id));
    }
}

static void report_word(int64_t number, GString *request)
{
    int64_t driver = number % settings.drivers;
    struct point point = crowd_position(driver, number / settings.drivers);
    char body[128];
    int length = snprintf(body, sizeof body,
                          "{\"lat\":" DEGREES_FORMAT ",\"lon\":" DEGREES_FORMAT
                          ",\"at\":%" G_GINT64_FORMAT "}",
                          DEGREES(point.lat), DEGREES(point.lon), clock_wall_ms());
    char framing[64];
    snprintf(framing, sizeof framing, "Content-Length: %d\r\n\r\n", length);
    g_string_append(request, "POST /v1/locations");
    g_string_append(request, texts->pdata[driver]);
    g_string_append(g_string_append(request, framing), body);
}

static void searches_prepare(const char *host)
{
    g_ptr_array_add(texts, headers_word(host, ROLE_OPERATOR, "bench"));
}

static void search_word(int64_t number, GString *request)
{
    struct point point = crowd_spot(settings.drivers + number);
    g_string_append_printf(request, "GET /v1/nearby?lat=%.6f&lon=%.6f&radius_m=3000&limit=10%s\r\n",
                           point.lat, point.lon, (char *)texts->pdata[0]);
}

static char *line_word(const char *host, const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " ", 5);
    if (g_strv_length(parts) < 4 || !role_from_name(parts[2]) || !g_utf8_validate(line, -1, NULL))
        settings_refuse("file", "must have a line of METHOD PATH ROLE ID [BODY] for each request");
    const char *body = parts[4] ? parts[4] : "";
    g_autofree char *headers = headers_word(host, role_from_name(parts[2]), parts[3]);
    return g_strdup_printf("%s %s%sContent-Length: %zu\r\n\r\n%s", parts[0], parts[1], headers,
                           strlen(body), body);
}

static void file_prepare(const char *host)
{
    g_autofree char *text = NULL;
    if (!settings.file || !g_file_get_contents(settings.file, &text, NULL, NULL) ||
        !*g_strchomp(text))
        settings_refuse("file", "must name a file of requests");
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_ptr_array_add(texts, line_word(host, *line));
    }
    settings.count = MIN(settings.count, texts->len - settings.first);
}

static void file_word(int64_t number, GString *request)
{
    g_string_append(request, texts->pdata[number]);
}

const struct workload *workload_find(const char *name)
{
    static const struct workload workloads[] = {
        { "reports", reports_prepare, report_word },
        { "searches", searches_prepare, search_word },
        { "file", file_prepare, file_word },
    };
    texts = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return NULL;
}
