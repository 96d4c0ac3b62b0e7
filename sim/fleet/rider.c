/* Makes one rider's calls in turn: a quote, a booking, and then polls of the trip's history until
 * it is over. */
#include "fleet/rider.h"

#include "api/json.h"
#include "base/clock.h"
#include "base/formats/timestamp.h"
#include "fleet/client.h"
#include "io/process/loop.h"

enum { LOOK_EVERY_MS = 4000 };

struct rider {
    struct booking_plan plan;
    struct person person;
    void (*done)(const struct trip_result *result);
    struct trip_result result;
    char *trip_id, *code;
    json_t *history;
    int64_t cancel_at_ms;
    struct event *timer;
};

static GHashTable *riders_by_trip(void)
{
    static GHashTable *riders;
    return riders = riders ?: g_hash_table_new(g_str_hash, g_str_equal);
}

static struct rider *rider_find(const char *trip_id)
{
    return trip_id ? g_hash_table_lookup(riders_by_trip(), trip_id) : NULL;
}

const struct booking_plan *rider_plan(const char *trip_id)
{
    const struct rider *rider = rider_find(trip_id);
    return rider ? &rider->plan : NULL;
}

const char *rider_code(const char *trip_id)
{
    const struct rider *rider = rider_find(trip_id);
    return rider ? rider->code : NULL;
}

void rider_note_offer(const json_t *offer)
{
    struct rider *rider = rider_find(json_get_text(offer, "trip_id"));
    int64_t expires_at_ms = 0;
    if (!rider || !timestamp_parse(json_get_text(offer, "expires_at"), &expires_at_ms))
        return;
    int64_t *first_ms = &rider->result.first_offer_expires_at_ms;
    *first_ms = *first_ms ? MIN(*first_ms, expires_at_ms) : expires_at_ms;
}

static void rider_finish(struct rider *rider, const struct fetch_result *reply)
{
    rider->result.product = rider->plan.product;
    rider->result.events = rider->history;
    rider->result.refusal = rider->result.events ? NULL : reply_code(reply);
    rider->done(&rider->result);
    if (rider->trip_id)
        g_hash_table_remove(riders_by_trip(), rider->trip_id);
    event_free(rider->timer);
    json_decref(rider->history);
    g_free(rider->trip_id);
    g_free(rider->code);
    g_free(rider->person.token);
    g_free(rider);
}

static void rider_wait(struct rider *rider)
{
    timer_start(rider->timer, CLAMP(rider->cancel_at_ms - clock_steady_ms(), 0, LOOK_EVERY_MS));
}

static bool history_is_over(const json_t *events)
{
    static const char *const ends[] = { "completed", "canceled", "expired", NULL };
    const json_t *last = json_array_get(events, json_array_size(events) - 1);
    return g_strv_contains(ends, json_get_text(last, "status") ?: "");
}

static void rider_on_trip(const struct fetch_result *reply, void *context)
{
    struct rider *rider = context;
    rider->result.trip = reply->body;
    rider_finish(rider, reply);
}

static void rider_on_events(const struct fetch_result *reply, void *context)
{
    struct rider *rider = context;
    json_t *events = json_object_get(reply->body, "events");
    if (reply->status / 100 != 4 && !history_is_over(events)) {
        rider_wait(rider);
        return;
    }
    rider->history = json_incref(events);
    if (events)
        client_call(&rider->person, CALL_trip, rider->trip_id, NULL, rider_on_trip, rider);
    else
        rider_finish(rider, reply);
}

static void rider_on_canceled(const struct fetch_result *reply, void *context)
{
    struct rider *rider = context;
    rider->cancel_at_ms = INT64_MAX;
    rider_wait(rider);
}

static void rider_on_due(evutil_socket_t unused, short events, void *context)
{
    struct rider *rider = context;
    if (clock_steady_ms() >= rider->cancel_at_ms)
        client_call(&rider->person, CALL_cancel, rider->trip_id, NULL, rider_on_canceled, rider);
    else
        client_call(&rider->person, CALL_events, rider->trip_id, NULL, rider_on_events, rider);
}

static void rider_on_booked(const struct fetch_result *reply, void *context)
{
    struct rider *rider = context;
    if (!reply_is_success(reply) || !json_get_text(reply->body, "id")) {
        rider_finish(rider, reply);
        return;
    }
    rider->trip_id = g_strdup(json_get_text(reply->body, "id"));
    rider->code = g_strdup(json_get_text(reply->body, "code"));
    g_hash_table_insert(riders_by_trip(), rider->trip_id, rider);
    if (rider->plan.product == PRODUCT_DELIVERY)
        merchant_notify(&rider->plan.order, rider->trip_id);
    int64_t patience_ms = rider->plan.cancel_after_ms;
    rider->cancel_at_ms = patience_ms ? clock_steady_ms() + patience_ms : INT64_MAX;
    rider_wait(rider);
}

static json_t *plan_json(const struct booking_plan *plan, const char *quote_id)
{
    return json_pack("{s:s, s:o, s:o, s:i, s:s*}", "product", products[plan->product], "pickup",
                     json_point(plan->pickup), "dropoff", json_point(plan->dropoff), "seats",
                     plan->seats, "quote_id", quote_id);
}

static void rider_on_quoted(const struct fetch_result *reply, void *context)
{
    struct rider *rider = context;
    if (!reply_is_success(reply)) {
        rider_finish(rider, reply);
        return;
    }
    json_t *booking = plan_json(&rider->plan, json_get_text(reply->body, "id"));
    if (rider->plan.product == PRODUCT_DELIVERY)
        json_object_set_new(booking, "order", order_json(&rider->plan.order));
    client_call(&rider->person, CALL_book, NULL, booking, rider_on_booked, rider);
}

void rider_start(const struct booking_plan *plan, void (*done)(const struct trip_result *result))
{
    struct rider *rider = g_new(struct rider, 1);
    *rider = (struct rider){ *plan, { .role = ROLE_RIDER }, done };
    g_strlcpy(rider->person.id, plan->rider_id, sizeof rider->person.id);
    rider->timer = evtimer_new(loop_base(), rider_on_due, rider);
    client_call(&rider->person, CALL_quote, NULL, plan_json(plan, NULL), rider_on_quoted, rider);
}
