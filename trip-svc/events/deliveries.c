/* Claims the events that are due to each sink, and sends them. Each sink has its own window of
 * attempts in flight, so a slow one holds up no other. The outcomes go back to SQL with the next
 * claim. If we crash before that, the claims run out and the events are sent again. */
#include "events/deliveries.h"

#include "base/clock.h"
#include "base/log.h"
#include "events/webhooks.h"
#include "io/outbound/kafka.h"
#include "routes.h"

/* A sink that has failed a whole window in a row gets one attempt a second until it takes one. */
enum { WEBHOOK_WINDOW = 16, KAFKA_WINDOW = 1000, PROBE_MS = 1000, POLL_MS = 200, GATHER_MS = 5 };

struct sink {
    bool is_kafka;
    int in_flight, failures;
    int64_t probe_at_ms;
};

struct attempt {
    struct sink *sink;
    int64_t id;
};

const char *kafka_topic;
static bool has_kafka, has_sinks;
static GHashTable *sinks; /* by id, while they have attempts out or are failing */
static json_t *results;
static struct job claim_job;
static struct metric attempts = { "flagfall_event_deliveries_total", METRIC_COUNTER,
                                  "Events for other systems, by what became of them." };

static void outcome_count(const char *outcome, double count)
{
    series_add(metric_series(&attempts, "outcome", outcome), count);
}

void deliveries_wake(void)
{
    if (has_sinks)
        job_wake(&claim_job, GATHER_MS);
}

static void attempt_end(void *context, const char *error, bool is_gone)
{
    struct attempt *attempt = context;
    struct sink *sink = attempt->sink;
    sink->in_flight--;
    sink->failures = error ? MIN(sink->failures + 1, WEBHOOK_WINDOW) : 0;
    sink->probe_at_ms = clock_steady_ms() + PROBE_MS;
    outcome_count(error ? "failed" : "delivered", 1);
    json_array_append_new(results, json_pack("{s:I, s:s?, s:b}", "id", (json_int_t)attempt->id,
                                             "error", error, "gone", is_gone));
    g_free(attempt);
    deliveries_wake();
}

static void attempt_on_kafka_report(void *attempt, const char *error)
{
    attempt_end(attempt, error, false);
}

static void delivery_attempt(struct delivery delivery)
{
    const char *id = json_get_text(delivery.sink, "id");
    struct sink *sink = g_hash_table_lookup(sinks, id);
    if (!sink) {
        sink = g_new0(struct sink, 1);
        sink->is_kafka = !json_get_text(delivery.sink, "url");
        g_hash_table_insert(sinks, g_strdup(id), sink);
    }
    sink->in_flight++;
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){ sink, json_get_integer(delivery.event, "id") };
    const char *payload = json_get_text(delivery.event, "payload");
    if (sink->is_kafka)
        kafka_send(json_get_text(delivery.event, "subject_id"), payload, strlen(payload), attempt);
    else
        webhook_send(delivery, attempt_end, attempt);
}

static struct next claim_on_made(struct request *request, const struct row *row)
{
    const json_t *claimed = row_json(request, row);
    has_sinks = json_array_size(claimed) > 0;
    for (size_t i = 0; i < json_array_size(claimed); i++) {
        const json_t *sink = json_array_get(claimed, i);
        const json_t *events = json_object_get(sink, "deliveries");
        for (size_t j = 0; j < json_array_size(events); j++)
            delivery_attempt((struct delivery){ sink, json_array_get(events, j) });
    }
    return job_done(request);
}

/* Notes in `room` how many more events the sink can be sent now. Returns whether it has been idle
 * for so long that it can be forgotten. */
static gboolean sink_add_room(void *id, void *item, void *room)
{
    const struct sink *sink = item;
    int64_t since_probe_ms = clock_steady_ms() - sink->probe_at_ms;
    int window = sink->failures >= WEBHOOK_WINDOW ? since_probe_ms >= 0
                 : sink->is_kafka                 ? KAFKA_WINDOW
                                                  : WEBHOOK_WINDOW;
    json_object_set_new(room, id, json_integer(MAX(0, window - sink->in_flight)));
    return sink->in_flight == 0 && since_probe_ms > 60 * PROBE_MS;
}

static struct next claim_run(struct request *request)
{
    json_t *room = json_pack("{s:i, s:o*}", "webhook", WEBHOOK_WINDOW, "kafka",
                             has_kafka ? json_integer(KAFKA_WINDOW) : NULL);
    g_hash_table_foreach_remove(sinks, sink_add_room, room);
    json_t *command = json_pack("{s:o, s:o}", "room", room, "results", results);
    results = json_array();
    return await_pg(request, "trips.event_deliveries_claim", command, claim_on_made);
}

static struct next pruning_on_done(struct request *request, const struct row *row)
{
    const json_t *done = row_json(request, row);
    outcome_count("lost", json_get_number(done, "lost"));
    if (json_get_integer(done, "lost") > 0)
        log_error("events_lost", "count", LOG_NUMBER(json_get_integer(done, "lost")));
    return job_again_if_more(request, done);
}

static struct next pruning_run(struct request *request)
{
    return await_pg(request, "trips.sinks_prune", json_pack("{s:b}", "kafka", has_kafka),
                    pruning_on_done);
}

void deliveries_start(void)
{
    static struct job pruning = { "sinks", 2000, pruning_run, .before_serving = true };
    sinks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    results = json_array();
    has_kafka = kafka_start(kafka_topic, KAFKA_DURABLE, attempt_on_kafka_report);
    webhooks_start();
    outcome_count("delivered", 0);
    outcome_count("failed", 0);
    outcome_count("lost", 0);
    claim_job = (struct job){ "deliveries", POLL_MS, claim_run };
    job_start(&pruning);
    job_start(&claim_job);
}
