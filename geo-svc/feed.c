/* Words each fix as JSON, without a tree or printf, which would cost as much as the report. */
#include "feed.h"

#include "api/metrics.h"
#include "base/digits.h"
#include "base/printable.h"
#include "io/kafka.h"
#include "settings.h"

static GString *message;
static struct series *dropped;

static void feed_on_failure(void *context, const char *error)
{
    series_add(dropped, error != NULL);
}

void feed_start(void)
{
    static struct metric drops = { "flagfall_location_feed_dropped_total", METRIC_COUNTER,
                                   "Fixes that Kafka's location topic did not get." };
    dropped = metric_series(&drops);
    if (!settings.kafka_location_topic)
        return;
    if (!kafka_start(settings.kafka_location_topic, KAFKA_FLEETING, feed_on_failure))
        settings_refuse("kafka-location-topic", "needs --kafka-brokers");
    message = g_string_new("");
}

static void message_add_count(const char *name, size_t count)
{
    text_append_digits(g_string_append(message, name), count);
}

static void fix_send(const char *driver, const struct fix *fix)
{
    printable_append(g_string_assign(message, "{\"driver_id\":\""), driver, "\"\\");
    text_append_decimal(g_string_append(message, "\",\"lat\":"), fix->point.lat, 7);
    text_append_decimal(g_string_append(message, ",\"lon\":"), fix->point.lon, 7);
    message_add_count(",\"at_ms\":", fix->at_ms);
    if (fix->accuracy_m)
        message_add_count(",\"accuracy_m\":", fix->accuracy_m);
    if (fix->heading_deg != NO_HEADING)
        message_add_count(",\"heading_deg\":", fix->heading_deg);
    if (fix->speed_cmps != NO_SPEED)
        text_append_decimal(g_string_append(message, ",\"speed_mps\":"), fix->speed_cmps / 100.0,
                            2);
    g_string_append_c(message, '}');
    kafka_send(driver, message->str, message->len, NULL);
}

void feed_add(const char *driver, const struct report *report)
{
    for (size_t i = 0; message && i < report->believed; i++)
        fix_send(driver, &report_fixes(report)[i]);
}
