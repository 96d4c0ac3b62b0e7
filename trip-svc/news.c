/* Publishes the topics that have changed, and marks lost offers. */
#include "news.h"

#include "io/stream.h"
#include "routes.h"

#define NEWS_CHANNEL "trip:news"

enum { TAKEN_LIFE_S = 60 };

const char *trip_topic(struct arena *arena, const char *trip_id)
{
    return arena_printf(arena, "trip %s", trip_id);
}

const char *driver_topic(struct arena *arena, const char *driver_id)
{
    return arena_printf(arena, "driver %s", driver_id);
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

static struct next news_on_sent(struct request *request, const redis_value *values)
{
    return reply_empty(request);
}

/* Without Redis, this copy's streams at least are told. The relay cannot deliver then either, so
 * every copy comes to claim the same news in its turn. */
static struct next news_on_failure(struct request *request, enum problem problem)
{
    topics_wake(request->state);
    return reply_empty(request);
}

/* `request` is the call's. */
static void news_send(struct request *request, struct redis_call *call, json_t *topics)
{
    request->state = json_keep(&request->arena, json_incref(topics));
    request->on_failure = news_on_failure;
    if (json_array_size(topics) > 0) {
        g_autofree char *message = json_text(topics);
        redis_command(call, "PUBLISH");
        redis_text(call, NEWS_CHANNEL);
        redis_text(call, message);
    }
    await_redis(call, news_on_sent);
}

void news_spread(struct request *request, const struct row *row)
{
    json_t *notes = row_notes(request, row);
    if (!notes)
        return;
    job_wake(&relay_job, RELAY_GATHER_MS);

    struct request *sending = request_new();
    struct redis_call *call = redis_call_new(sending);
    const char *offer_id = NULL;
    json_t *driver_id = NULL;
    json_object_foreach (json_object_get(notes, "taken"), offer_id, driver_id) {
        redis_command(call, "SETEX");
        redis_taken_key(call, offer_id);
        redis_integer(call, TAKEN_LIFE_S);
        redis_text(call, json_string_value(driver_id));
    }

    const json_t *trips = json_object_get(notes, "trips");
    json_auto_t *topics = json_array();
    for (size_t i = 0; i < json_array_size(trips); i++)
        json_array_append_new(
            topics,
            json_string(trip_topic(&request->arena, json_string_value(json_array_get(trips, i)))));
    news_send(sending, call, topics);
}

void news_of_drivers(const json_t *states)
{
    auto_arena arena = { 0 };
    json_auto_t *topics = json_array();
    for (size_t i = 0; i < json_array_size(states); i++)
        json_array_append_new(topics, json_string(driver_topic(
                                          &arena, json_get_text(json_array_get(states, i), "id"))));
    struct request *sending = request_new();
    news_send(sending, redis_call_new(sending), topics);
}
