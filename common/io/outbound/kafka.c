/* Wraps librdkafka. Its threads queue their delivery reports and log lines, and the loop polls for
 * them, so every callback runs on the loop. */
#include "io/outbound/kafka.h"

#include <glib.h>
#include <librdkafka/rdkafka.h>

#include "base/log.h"
#include "io/process/loop.h"

enum { POLL_MS = 10, VERSION_WITH_SCRAM_FIX = 0x02060100 };

static struct {
    const char *brokers, *options, *topic_name;
    rd_kafka_conf_t *conf;
    rd_kafka_t *producer;
    rd_kafka_topic_t *topic;
    kafka_report report;
} kafka;

const struct setting kafka_settings[] = {
    SETTING("kafka-brokers", kafka.brokers, "Kafka's HOST:PORT, or several separated by commas.",
            .optional = true),
    SETTING("kafka-options", kafka.options,
            "librdkafka's own, such as those for TLS and SASL: NAME=VALUE, separated by spaces.",
            .optional = true),
    { 0 },
};

/* A durable message must time out before its sender's claim on the outbox row does, or it could be
 * sent again while it is still queued. */
static const char *const care_options[] = {
    [KAFKA_DURABLE] = "enable.idempotence=true message.timeout.ms=20000",
    [KAFKA_FLEETING] = "acks=1 linger.ms=100 compression.type=lz4 message.timeout.ms=30000 "
                       "delivery.report.only.error=true queue.buffering.max.messages=100000",
};

static const char scram_warning[] =
    "Kafka 4 refuses SCRAM from librdkafka before 2.6.1. With such brokers, use SASL PLAIN over "
    "TLS, or a client certificate.";

static void conf_apply(rd_kafka_conf_t *conf, const char *options)
{
    g_auto(GStrv) pairs = g_strsplit(options ? options : "", " ", 0);
    for (char **pair = pairs; *pair; pair++) {
        static char fault[256];
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (sides[0] && !sides[1])
            settings_refuse("kafka-options", "must be NAME=VALUE, separated by spaces");
        if (sides[0] && rd_kafka_conf_set(conf, sides[0], sides[1], fault, sizeof fault))
            settings_refuse("kafka-options", fault);
    }
}

static void kafka_on_report(rd_kafka_t *producer, const rd_kafka_message_t *message, void *unused)
{
    kafka.report(message->_private, message->err ? rd_kafka_err2str(message->err) : NULL);
}

static void kafka_on_log(const rd_kafka_t *producer, int level, const char *facility,
                         const char *text)
{
    log_warning("kafka", "cause", text);
}

/* Takes over `conf`. */
static void producer_make(rd_kafka_conf_t *conf)
{
    static char fault[256];
    kafka.producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, fault, sizeof fault);
    if (!kafka.producer) {
        rd_kafka_conf_destroy(conf);
        settings_refuse("kafka-options", fault);
    }
    kafka.topic = rd_kafka_topic_new(kafka.producer, kafka.topic_name, NULL);
    if (!kafka.topic)
        settings_refuse("kafka-options", rd_kafka_err2str(rd_kafka_last_error()));
}

static void producer_open(void)
{
    producer_make(rd_kafka_conf_dup(kafka.conf));
    rd_kafka_set_log_queue(kafka.producer, NULL);
}

static void producer_close(void)
{
    rd_kafka_topic_destroy(g_steal_pointer(&kafka.topic));
    rd_kafka_destroy(g_steal_pointer(&kafka.producer));
}

static char *option_value(const char *name)
{
    char value[64] = "";
    rd_kafka_conf_get(kafka.conf, name, value, &(size_t){ sizeof value });
    return g_strdup(value);
}

/* librdkafka checks how options go together, and reads the files that they name, only when it makes
 * a producer. So a trial one is made, with nobody to connect to: no broker, and no server that
 * hands out credentials. */
static void options_check(void)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_dup(kafka.conf);
    conf_apply(conf, "bootstrap.servers= sasl.kerberos.min.time.before.relogin=0");
    rd_kafka_conf_set(conf, "sasl.oauthbearer.method", "default", NULL, 0);
    producer_make(conf);
    producer_close();

    g_autofree char *transactions = option_value("transactional.id");
    if (*transactions)
        settings_refuse("kafka-options", "cannot have transactional.id: no transaction is begun");
    g_autofree char *mechanism = option_value("sasl.mechanisms");
    if (g_str_has_prefix(mechanism, "SCRAM") && rd_kafka_version() < VERSION_WITH_SCRAM_FIX)
        log_warning("kafka", "librdkafka", rd_kafka_version_str(), "cause", scram_warning);
}

void kafka_give_up(void)
{
    if (!kafka.producer)
        return;
    rd_kafka_purge(kafka.producer, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_poll(kafka.producer, 0);
}

bool kafka_is_idle(void)
{
    return !kafka.producer || rd_kafka_outq_len(kafka.producer) == 0;
}

/* The producer is made only once the loop runs, so that checking the settings connects to nothing.
 * It is made again after a fatal error, which idempotent delivery can raise. The outbox resends the
 * messages that are lost in that way. */
static void kafka_on_tick(evutil_socket_t unused, short events, void *context)
{
    char fault[256];
    if (kafka.producer && rd_kafka_fatal_error(kafka.producer, fault, sizeof fault)) {
        kafka_give_up();
        producer_close();
    }
    if (!kafka.producer)
        producer_open();
    rd_kafka_poll(kafka.producer, 0);
}

bool kafka_start(const char *topic, enum kafka_care care, kafka_report report)
{
    if (!kafka.brokers)
        return false;
    if (!g_regex_match_simple("\\A[\\w.-]{1,249}\\z", topic, G_REGEX_RAW, 0))
        settings_refuse("kafka-brokers", "needs a topic of letters, digits, dots, - and _");
    rd_kafka_conf_t *conf = kafka.conf = rd_kafka_conf_new();
    /* Keys go to the partitions that Kafka's own clients would choose. */
    conf_apply(conf, "log.queue=true log_level=4 partitioner=murmur2_random client.id=flagfall");
    conf_apply(conf, care_options[care]);
    conf_apply(conf, kafka.options);
    /* The operator's options must not turn off reports of success, or the outbox would send every
     * event again and again. */
    if (care == KAFKA_DURABLE)
        conf_apply(conf, "delivery.report.only.error=false");
    rd_kafka_conf_set(conf, "bootstrap.servers", kafka.brokers, NULL, 0);
    rd_kafka_conf_set_dr_msg_cb(conf, kafka_on_report);
    rd_kafka_conf_set_log_cb(conf, kafka_on_log);
    kafka.topic_name = topic;
    kafka.report = report;
    options_check();
    timer_repeat(POLL_MS, kafka_on_tick, NULL);
    return true;
}

void kafka_send(const char *key, const char *value, size_t length, void *context)
{
    if (!kafka.producer)
        producer_open();
    if (rd_kafka_produce(kafka.topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, (char *)value,
                         length, key, strlen(key), context) != 0)
        kafka.report(context, rd_kafka_err2str(rd_kafka_last_error()));
}
