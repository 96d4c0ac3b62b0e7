/* The requests that can be sent. Whatever takes time is worded before the clock starts. */
#include <stdio.h>

#include "api/token.h"
#include "base/clock.h"
#include "base/digits.h"
#include "base/settings.h"
#include "crowd.h"
#include "load.h"

enum { REPORTS_PER_SEARCH = 100 };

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
    static GString *body;
    body = g_string_assign(body ? body : g_string_new(""), "{\"lat\":");
    text_append_decimal(body, point.lat, 6);
    text_append_decimal(g_string_append(body, ",\"lon\":"), point.lon, 6);
    text_append_digits(g_string_append(body, ",\"at\":"), clock_wall_ms());
    g_string_append_c(body, '}');

    g_string_append(g_string_append(request, "POST /v1/locations"), texts->pdata[driver]);
    text_append_digits(g_string_append(request, "Content-Length: "), body->len);
    g_string_append(g_string_append(request, "\r\n\r\n"), body->str);
}

static void searches_prepare(const char *host)
{
    g_ptr_array_add(texts, headers_word(host, ROLE_OPERATOR, "bench"));
}

static void search_word(int64_t number, GString *request)
{
    struct point point = crowd_spot(settings.drivers + number);
    g_string_append_printf(request, "GET /v1/nearby?lat=%.6f&lon=%.6f&radius_m=3000&limit=10%s\r\n",
                           point.lat, point.lon, (char *)texts->pdata[texts->len - 1]);
}

static void mixed_prepare(const char *host)
{
    reports_prepare(host);
    searches_prepare(host);
}

/* --first is the first report's number, and searches use up none. */
static void mixed_word(int64_t number, GString *request)
{
    int64_t sent = number - settings.first;
    int64_t searches = sent / (REPORTS_PER_SEARCH + 1);
    if (sent % (REPORTS_PER_SEARCH + 1) == REPORTS_PER_SEARCH)
        search_word(settings.first + searches, request);
    else
        report_word(number - searches, request);
}

/* As scattered as a UUID, and the same when a later run retries the line. */
static char *key_word(const char *line)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
    return g_strdup_printf("Idempotency-Key: %.36s\r\n", digest);
}

static char *line_word(const char *host, const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " ", 5);
    if (g_strv_length(parts) < 4 || !role_from_name(parts[2]) || !g_utf8_validate(line, -1, NULL))
        settings_refuse("file", "must have a line of METHOD PATH ROLE ID [BODY] for each request");
    const char *body = parts[4] ? parts[4] : "";
    g_autofree char *headers = headers_word(host, role_from_name(parts[2]), parts[3]);
    g_autofree char *key = settings.keyed ? key_word(line) : g_strdup("");
    return g_strdup_printf("%s %s%s%sContent-Length: %zu\r\n\r\n%s", parts[0], parts[1], headers,
                           key, strlen(body), body);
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
    if (!settings.repeat)
        settings.count = MIN(settings.count, texts->len - settings.first);
}

static void file_word(int64_t number, GString *request)
{
    g_string_append(request, texts->pdata[number % texts->len]);
}

const struct workload *workload_find(const char *name)
{
    static const struct workload workloads[] = {
        { "reports", reports_prepare, report_word },
        { "searches", searches_prepare, search_word },
        { "mixed", mixed_prepare, mixed_word },
        { "file", file_prepare, file_word },
    };
    texts = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return NULL;
}
