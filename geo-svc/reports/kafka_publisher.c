/* Writes each fix as JSON by hand, since a JSON tree or printf would cost as much as the rest of
 * the report. */
#include "reports/kafka_publisher.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "base/formats/digits.h"
#include "base/formats/printable.h"
#include "base/log.h"
#include "io/outbound/kafka.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"
#include "settings.h"

enum { RECORD_MS = 1000, FLUSH_MS = 3000 };

static GString *message;

/* The fixes that Kafka did not get. Their count is also recorded in PostgreSQL, where it outlasts
 * this process and raises the alert. */
static struct {
    struct series *series;
    char *run; /* tells this process's count from any other's */
    int64_t count, sent, recorded;
} dropped;

static void publisher_on_delivery(void *context, const char *error)
{
    series_add(dropped.series, error != NULL);
    dropped.count += error != NULL;
}

static struct next dropped_on_recorded(struct request *request, const struct row *row)
{
    dropped.recorded = MAX(dropped.recorded, json_get_integer(request->state, "count"));
    return job_done(request);
}

static struct next dropped_record(struct request *request)
{
    dropped.sent = dropped.count;
    if (dropped.recorded == dropped.count)
        return job_done(request);
    request->state = json_keep(&request->arena, json_pack("{s:s, s:I}", "run", dropped.run, "count",
                                                          (json_int_t)dropped.count));
    return await_pg(request, "flagfall.fixes_lost", json_incref(request->state),
                    dropped_on_recorded);
}

bool kafka_publisher_drain(void)
{
    static int64_t give_up_at_ms;
    if (!give_up_at_ms) {
        give_up_at_ms = clock_steady_ms() + FLUSH_MS;
        dropped.sent = dropped.recorded; /* the job has stopped, and its last run may have failed */
    }
    if (clock_steady_ms() >= give_up_at_ms)
        kafka_give_up();
    if (kafka_is_idle() && dropped.sent < dropped.count) {
        log_error("fixes_lost", "count", LOG_NUMBER(dropped.count));
        dropped_record(request_new());
    }
    return kafka_is_idle();
}

void kafka_publisher_start(void)
{
    static struct metric drops = { "flagfall_location_feed_dropped_total", METRIC_COUNTER,
                                   "Fixes that Kafka's location topic did not get." };
    static struct job recording = { "feed_losses", RECORD_MS, dropped_record };
    dropped.series = metric_series(&drops);
    if (!settings.kafka_location_topic)
        return;
    if (!kafka_start(settings.kafka_location_topic, KAFKA_FLEETING, publisher_on_delivery))
        settings_refuse("kafka-location-topic", "needs --kafka-brokers");
    message = g_string_new("");
    dropped.run = g_uuid_string_random();
    job_start(&recording);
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

void kafka_publisher_add(const char *driver, const struct report *report)
{
    for (size_t i = 0; message && i < report->believed; i++)
        fix_send(driver, &report_fixes(report)[i]);
}
