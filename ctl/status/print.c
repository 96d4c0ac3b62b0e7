/* Prints the report for a person. The verdict comes last, where a long list of cities leaves it in
 * sight. */
#include <stdio.h>

#include "api/json.h"
#include "base/formats/printable.h"
#include "status/report.h"

/* A short text that can be returned by value. */
struct word {
    char text[32];
};

/* Every line goes through here, which escapes control characters: names and reasons are other
 * people's text. */
static G_GNUC_PRINTF(1, 2) void line_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new("");
    printable_append(line, g_strchomp(text), "");
    puts(line->str);
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_get_text(object, key) ? json_get_text(object, key) : "?";
}

static struct word count_of(const json_t *object, const char *key)
{
    struct word word = { "?" };
    if (json_is_number(json_object_get(object, key)))
        g_snprintf(word.text, sizeof word.text, "%.0f", json_get_number(object, key));
    return word;
}

static struct word span_of(const json_t *object, const char *key)
{
    static const struct unit {
        double length_s;
        const char *name;
    } units[] = { { 86400, "d" }, { 3600, "h" }, { 60, "min" }, { 1, "s" } };
    double span_s = json_get_number(object, key);
    const struct unit *unit = units;
    while (unit->length_s > 1 && span_s < 2 * unit->length_s)
        unit++;
    struct word word = { "?" };
    if (json_is_number(json_object_get(object, key)))
        g_snprintf(word.text, sizeof word.text, "%.0f %s", span_s / unit->length_s, unit->name);
    return word;
}

static int column_width(const json_t *rows, const char *key, const char *heading)
{
    size_t width = strlen(heading);
    for (size_t i = 0; i < json_array_size(rows); i++)
        width = MAX(width, strlen(text_of(json_array_get(rows, i), key)));
    return (int)width;
}

static void daemons_print(const json_t *daemons)
{
#define DAEMON_ROW "%-12s  %-*s  %-7s  %7s  %s"
    int width = column_width(daemons, "url", "ADDRESS");
    line_print(DAEMON_ROW, "DAEMON", width, "ADDRESS", "VERSION", "UP", "STATE");
    for (size_t i = 0; i < json_array_size(daemons); i++) {
        const json_t *copy = json_array_get(daemons, i);
        line_print(DAEMON_ROW, text_of(copy, "daemon"), width, text_of(copy, "url"),
                   text_of(copy, "version"), span_of(copy, "uptime_s").text,
                   json_get_boolean(copy, "ready") ? "ready" : "NOT READY");
    }
}

/* Prints nothing unless some copy has a driver port. */
static void driver_ports_print(const json_t *daemons)
{
#define PORT_ROW "%-12s  %-*s  %7s  %11s  %7s  %.*s"
    int width = column_width(daemons, "url", "ADDRESS");
    int rows = 0;
    for (size_t i = 0; i < json_array_size(daemons); i++) {
        const json_t *copy = json_array_get(daemons, i);
        const json_t *port = json_object_get(copy, "driver_port");
        if (!json_is_object(port))
            continue;
        if (rows++ == 0) {
            putchar('\n');
            line_print(PORT_ROW, "DRIVER PORT", width, "COPY", "LINKS", "CONNECTIONS", "LIMIT", -1,
                       "CERTIFICATE ENDS");
        }
        line_print(PORT_ROW, count_of(port, "port").text, width, text_of(copy, "url"),
                   count_of(port, "links").text, count_of(port, "connections").text,
                   count_of(port, "connections_limit").text, (int)strlen("YYYY-MM-DD"),
                   text_of(port, "certificate_ends_at"));
    }
}

static void cities_print(const json_t *cities)
{
#define CITY_ROW "%-*s  %7s  %8s  %7s  %s"
    int width = column_width(cities, "id", "CITY");
    line_print(CITY_ROW, width, "CITY", "DRIVERS", "ON TRIPS", "WAITING", "NAME");
    for (size_t i = 0; i < json_array_size(cities); i++) {
        const json_t *city = json_array_get(cities, i);
        line_print(CITY_ROW, width, text_of(city, "id"), count_of(city, "drivers_reporting").text,
                   count_of(city, "drivers_on_trips").text, count_of(city, "trips_waiting").text,
                   text_of(city, "name"));
    }
}

static void figures_print(const json_t *report)
{
    const json_t *stores = json_object_get(report, "stores");
    line_print("Stores   PostgreSQL %s, Redis %s", text_of(stores, "postgres"),
               text_of(stores, "redis"));
    line_print("Drivers  %s reporting, %s on trips", count_of(report, "drivers_reporting").text,
               count_of(report, "drivers_on_trips").text);
    line_print("Trips    %s waiting (longest %s), with %s offers out",
               count_of(report, "trips_waiting").text, span_of(report, "longest_wait_s").text,
               count_of(report, "offers_pending").text);
    line_print("Alarms   %s open", count_of(report, "alarms_open").text);
    line_print("Outbox   %s to send (oldest %s)", count_of(report, "outbox_backlog").text,
               span_of(report, "outbox_lag_s").text);
    line_print("Lost     %s events, and %s fixes for Kafka, since the install",
               count_of(report, "events_lost").text, count_of(report, "fixes_lost").text);
    line_print("Market   %s orders queued, %s payments unclaimed, vouchers %s behind",
               count_of(report, "orders_queued").text, count_of(report, "payments_unclaimed").text,
               span_of(report, "voucher_lag_s").text);
}

static void verdict_print(const json_t *problems)
{
    puts(json_array_size(problems) ? "UNHEALTHY" : "Healthy.");
    for (size_t i = 0; i < json_array_size(problems); i++)
        line_print("- %s", json_string_value(json_array_get(problems, i)));
}

void status_print(const json_t *report)
{
    const json_t *cities = json_object_get(report, "cities");
    daemons_print(json_object_get(report, "daemons"));
    driver_ports_print(json_object_get(report, "daemons"));
    putchar('\n');
    if (json_array_size(cities) > 0)
        cities_print(cities);
    else
        puts(json_is_array(cities) ? "There are no cities. `flagfall city import` adds one."
                                   : "The cities are unknown.");
    putchar('\n');
    figures_print(report);
    putchar('\n');
    verdict_print(json_object_get(report, "problems"));
}
