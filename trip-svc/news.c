/* Publishes the topics that have changed, and marks lost offers. */
#include "news.h"

#include "deliveries.h"
#include "io/http/stream.h"
#include "io/process/loop.h"
#include "outcomes.h"
#include "routes.h"

#define NEWS_CHANNEL "trip:news"

enum { NEWS_GATHER_MS = 2, TAKEN_LIFE_S = 60 };

const char *trip_topic(struct arena *arena, const char *trip_id)
{
    return arena_printf(arena, "trip %s", trip_id);
}

const char *person_topic(struct arena *arena, const char *person_id)
{
    return arena_printf(arena, "person %s", person_id);
}

void redis_taken_key(struct redis_call *call, const char *offer_id)
{
    g_autofree char *key = g_strconcat("trip:taken:", offer_id, NULL);
    redis_text(call, key);
}

static void topics_wake(const json_t *topics)
{
    for (size_t i = 0; i < json_array_size(topics); i++)
        streams_wake(json_string_value(json_array_get(topics, i)));
}

static void news_on_message(const char *message)
{
    json_auto_t *topics = message ? json_loads(message, 0, NULL) : NULL;
    if (!message)
        streams_wake(NULL);
    topics_wake(topics);
}

void news_listen(void)
{
    redis_subscribe(NEWS_CHANNEL, news_on_message);
}

/* News gathers for a moment, so that under load one round trip carries that of many commits. */
static struct {
    struct request *request; /* whose state is the topics */
    struct redis_call *call;
} gathering;

/* Without Redis, this copy's streams at least are told. The relay cannot deliver then either, so
 * every copy comes to claim the same news in its turn. */
static struct next news_on_failure(struct request *request, enum problem problem)
{
    topics_wake(request->state);
    return reply_empty(request);
}

static void news_send(evutil_socket_t unused, short events, void *context)
{
    const struct request *request = g_steal_pointer(&gathering.request);
    g_autofree char *message = json_text(request->state);
    redis_command(gathering.call, "PUBLISH");
    redis_text(gathering.call, NEWS_CHANNEL);
    redis_text(gathering.call, message);
    await_redis(gathering.call, redis_done);
}

static void news_add(const char *(*topic)(struct arena *, const char *), const char *id)
{
    struct request *request = gathering.request;
    if (!request) {
        request = gathering.request = request_new();
        request->state = json_keep(&request->arena, json_array());
        request->on_failure = news_on_failure;
        gathering.call = redis_call_new(request);
        timer_once(NEWS_GATHER_MS, news_send);
    }
    json_array_append_new(request->state, json_string(topic(&request->arena, id)));
}

void news_spread(struct request *request, const struct row *row)
{
    json_t *notes = row_notes(request, row);
    if (!notes)
        return;
    outcomes_record(request, notes);
    deliveries_wake();
    if (!json_is_false(json_object_get(notes, "outbox")))
        outbox_relay_wake(&states_relay);

    const json_t *steps = json_object_get(notes, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        news_add(trip_topic, json_get_text(step, "trip_id"));
        if (json_get_text(step, "merchant_id"))
            news_add(person_topic, json_get_text(step, "merchant_id"));
    }

    if (json_get_text(notes, "bid_on"))
        news_add(trip_topic, json_get_text(notes, "bid_on"));

    const char *offer_id = NULL;
    json_t *driver_id = NULL;
    json_object_foreach (json_object_get(notes, "taken"), offer_id, driver_id) {
        news_add(person_topic, json_string_value(driver_id));
        redis_command(gathering.call, "SETEX");
        redis_taken_key(gathering.call, offer_id);
        redis_integer(gathering.call, TAKEN_LIFE_S);
        redis_text(gathering.call, json_string_value(driver_id));
    }
}

void news_of_drivers(const json_t *states)
{
    for (size_t i = 0; i < json_array_size(states); i++)
        news_add(person_topic, json_get_text(json_array_get(states, i), "id"));
}
