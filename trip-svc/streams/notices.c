/* Publishes the topics that have changed, and writes the markers of lost offers. */
#include "streams/notices.h"

#include "api/json.h"
#include "io/http/stream.h"
#include "io/process/loop.h"

#define CHANNEL "trip:news"

enum { GATHER_MS = 2, MARKER_LIFE_S = 60 };

const char *trip_topic(struct arena *arena, const char *trip_id)
{
    return arena_printf(arena, "trip %s", trip_id);
}

const char *person_topic(struct arena *arena, const char *person_id)
{
    return arena_printf(arena, "person %s", person_id);
}

void redis_lost_offer_key(struct redis_call *call, const char *offer_id)
{
    g_autofree char *key = g_strconcat("trip:taken:", offer_id, NULL);
    redis_text(call, key);
}

static void topics_wake(const json_t *topics)
{
    for (size_t i = 0; i < json_array_size(topics); i++)
        streams_wake(json_string_value(json_array_get(topics, i)));
}

static void notices_on_message(const char *message)
{
    json_auto_t *topics = message ? json_loads(message, 0, NULL) : NULL;
    if (!message)
        streams_wake(NULL);
    topics_wake(topics);
}

void notices_listen(void)
{
    redis_subscribe(CHANNEL, notices_on_message);
}

/* Notices gather for a moment, so that under load one round trip carries those of many commits. */
static struct {
    struct request *request; /* its state is the array of topics */
    struct redis_call *call;
    bool has_rounds_topic;
} gathering;

/* Without Redis, at least this copy's own streams are woken. The outbox cannot be delivered then
 * either, so each copy comes to claim the same rows in its turn, and wakes its streams too. */
static struct next notices_on_failure(struct request *request, enum problem problem)
{
    topics_wake(request->state);
    return reply_empty(request);
}

static void notices_publish(evutil_socket_t unused, short events, void *context)
{
    const struct request *request = g_steal_pointer(&gathering.request);
    g_autofree char *message = json_text(request->state);
    redis_command(gathering.call, "PUBLISH");
    redis_text(gathering.call, CHANNEL);
    redis_text(gathering.call, message);
    await_redis(gathering.call, redis_done);
}

static struct request *gathering_request(void)
{
    struct request *request = gathering.request;
    if (!request) {
        request = gathering.request = request_new();
        request->state = json_keep(&request->arena, json_array());
        request->on_failure = notices_on_failure;
        gathering.call = redis_call_new(request);
        gathering.has_rounds_topic = false;
        timer_once(GATHER_MS, notices_publish, NULL);
    }
    return request;
}

static void notice_add(const char *(*topic)(struct arena *, const char *), const char *id)
{
    struct request *request = gathering_request();
    json_array_append_new(request->state, json_string(topic(&request->arena, id)));
}

static void notice_add_for_rounds(void)
{
    const struct request *request = gathering_request();
    if (!gathering.has_rounds_topic)
        json_array_append_new(request->state, json_string(ROUNDS_TOPIC));
    gathering.has_rounds_topic = true;
}

/* Whether a commit may have left a trip searching with nobody to answer it. */
static bool commit_wants_round(const json_t *notes)
{
    static const char *const searching[] = { "requested", "released", "reopened", "unreserved",
                                             NULL };
    const json_t *steps = json_object_get(notes, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (g_strv_contains(searching, json_get_text(json_array_get(steps, i), "outcome")))
            return true;
    const json_t *closed = json_object_get(notes, "closed_offers");
    return json_get_integer(closed, "declined") > 0 || json_get_integer(closed, "expired") > 0 ||
           json_is_true(json_object_get(notes, "freed_trips"));
}

void notices_send_for_commit(json_t *notes)
{
    const json_t *steps = json_object_get(notes, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        notice_add(trip_topic, json_get_text(step, "trip_id"));
        if (json_get_text(step, "merchant_id"))
            notice_add(person_topic, json_get_text(step, "merchant_id"));
    }

    if (commit_wants_round(notes))
        notice_add_for_rounds();
    if (json_get_text(notes, "bid_on"))
        notice_add(trip_topic, json_get_text(notes, "bid_on"));

    const char *offer_id = NULL;
    json_t *driver_id = NULL;
    json_object_foreach (json_object_get(notes, "taken"), offer_id, driver_id) {
        notice_add(person_topic, json_string_value(driver_id));
        redis_command(gathering.call, "SETEX");
        redis_lost_offer_key(gathering.call, offer_id);
        redis_integer(gathering.call, MARKER_LIFE_S);
        redis_text(gathering.call, json_string_value(driver_id));
    }
}

void notices_send_for_drivers(const json_t *states)
{
    for (size_t i = 0; i < json_array_size(states); i++)
        notice_add(person_topic, json_get_text(json_array_get(states, i), "id"));
}
