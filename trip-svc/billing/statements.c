/* Drivers' statements and exports of trips. They go by a city's days, so geo-svc is first asked for
 * its time zone. */
#include "api/paging.h"
#include "routes.h"

struct period_input {
    const char *driver_id, *city, *from, *to, *after;
    int64_t limit;
};

static const char *date_check(const char *text)
{
    g_autofree char *midnight = g_strconcat(text, "T00:00:00Z", NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(midnight, NULL);
    g_autofree char *date = time ? g_date_time_format(time, "%Y-%m-%d") : NULL;
    return g_strcmp0(date, text) == 0 ? NULL : "must be a date, such as 2027-01-31";
}

/* The three schemas are slices of this table: totals take no page, and an export names no driver.
 */
static const struct field period_fields[] = {
    FIELD(struct period_input, driver_id, .max = PERSON_ID_MAX),
    FIELD(struct period_input, city, .max = 64, .check = slug_check),
    FIELD(struct period_input, from, .max = 10, .check = date_check),
    FIELD(struct period_input, to, .max = 10, .check = date_check),
    DEFAULTED(struct period_input, limit, 1000, 1, 1000),
    FIELD(struct period_input, after, .optional = true, .max = 64, .check = id_cursor_check),
};
const struct schema statement_schema = { period_fields, 4, sizeof(struct period_input) };
const struct schema statement_csv_schema = SCHEMA(struct period_input, period_fields);
const struct schema trips_csv_schema = { period_fields + 1, 5, sizeof(struct period_input) };

static struct next period_on_read(struct request *request, const struct row *row)
{
    if (row->problem || request->route->schema == &statement_schema)
        return reply_row(request, row);
    const json_t *page = row_json(request, row);
    const char *next = json_string_value(json_object_get(page, "next"));
    if (next)
        request_add_header(request, "Next-After", next);
    request_add_header(request, "Content-Disposition", "attachment; filename=\"trips.csv\"");
    /* Without the byte order mark, Excel reads the file in the computer's own code page. */
    g_autofree char *text =
        g_strconcat("\xef\xbb\xbf", json_string_value(json_object_get(page, "csv")), NULL);
    return reply_with(request, &(struct reply){ 200, PROBLEM_none, "text/csv; charset=utf-8", text,
                                                strlen(text) });
}

static struct next period_on_timezone(struct request *request, int status, json_t *city)
{
    json_t *command = command_of(request);
    json_object_update(command, city);
    return await_pg(request, request->route->variant, command, period_on_read);
}

struct next statement_get(struct request *request, const void *input)
{
    json_t *city = json_pack("{s:s}", "city", ((const struct period_input *)input)->city);
    return await_peer(request, geo_svc, "/internal/timezone", city, period_on_timezone);
}
