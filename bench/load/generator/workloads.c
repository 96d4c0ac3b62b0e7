/* The workloads that can be sent: reports, searches, a mix of both, or the lines of a file. */
#include "generator/workloads.h"

#include "base/settings.h"
#include "client/requests.h"
#include "crowd.h"
#include "generator/settings.h"

enum { REPORTS_PER_SEARCH = 100 };

/* What was prepared: each driver's headers and then the operator's, or a file's whole requests. */
static GPtrArray *texts;

/* Mints tokens only for the drivers who will report, since millions take seconds to sign. */
static void reports_prepare(void)
{
    g_ptr_array_set_size(texts, (int)settings.drivers);
    for (int64_t i = 0; i < MIN(settings.drivers, settings.count); i++) {
        int64_t driver = (settings.first + i) % settings.drivers;
        texts->pdata[driver] = driver_headers_format(driver);
    }
}

static void report_write(int64_t number, GString *request)
{
    int64_t driver = number % settings.drivers;
    report_append(request, texts->pdata[driver], crowd_position(driver, number / settings.drivers));
}

static void searches_prepare(void)
{
    g_ptr_array_add(texts, headers_format(ROLE_OPERATOR, "bench"));
}

static void search_write(int64_t number, GString *request)
{
    struct point point = crowd_spot(settings.drivers + number);
    g_string_append_printf(request, "GET /v1/nearby?lat=%.6f&lon=%.6f&radius_m=3000&limit=10%s\r\n",
                           point.lat, point.lon, (char *)texts->pdata[texts->len - 1]);
}

static void mixed_prepare(void)
{
    reports_prepare();
    searches_prepare();
}

/* --first counts reports, so a search does not use up a report's number. */
static void mixed_write(int64_t number, GString *request)
{
    int64_t sent = number - settings.first;
    int64_t searches = sent / (REPORTS_PER_SEARCH + 1);
    if (sent % (REPORTS_PER_SEARCH + 1) == REPORTS_PER_SEARCH)
        search_write(settings.first + searches, request);
    else
        report_write(number - searches, request);
}

/* The key is a hash of the line: as scattered as a UUID, but the same when a later run retries
 * it. */
static char *key_format(const char *line)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
    return g_strdup_printf("Idempotency-Key: %.36s\r\n", digest);
}

static char *line_format(const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " ", 5);
    if (g_strv_length(parts) < 4 || !role_from_name(parts[2]) || !g_utf8_validate(line, -1, NULL))
        settings_refuse("file", "must have a line of METHOD PATH ROLE ID [BODY] for each request");
    const char *body = parts[4] ? parts[4] : "";
    g_autofree char *headers = headers_format(role_from_name(parts[2]), parts[3]);
    g_autofree char *key = settings.keyed ? key_format(line) : g_strdup("");
    return g_strdup_printf("%s %s%s%sContent-Length: %zu\r\n\r\n%s", parts[0], parts[1], headers,
                           key, strlen(body), body);
}

static void file_prepare(void)
{
    g_autofree char *text = NULL;
    if (!settings.file || !g_file_get_contents(settings.file, &text, NULL, NULL) ||
        !*g_strchomp(text))
        settings_refuse("file", "must name a file of requests");
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_ptr_array_add(texts, line_format(*line));
    }
    if (!settings.repeat)
        settings.count = MIN(settings.count, texts->len - settings.first);
}

static void file_write(int64_t number, GString *request)
{
    g_string_append(request, texts->pdata[number % texts->len]);
}

const struct workload *workload_find(const char *name)
{
    static const struct workload workloads[] = {
        { "reports", reports_prepare, report_write },
        { "searches", searches_prepare, search_write },
        { "mixed", mixed_prepare, mixed_write },
        { "file", file_prepare, file_write },
    };
    texts = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return NULL;
}
