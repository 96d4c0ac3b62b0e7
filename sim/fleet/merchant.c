/* Makes a merchant's calls about one order: after a delay, reads it, and then confirms or refuses
 * it. */
#include "fleet/merchant.h"

#include "api/json.h"
#include "base/clock.h"
#include "fleet/client.h"
#include "io/process/loop.h"

struct pending_order {
    struct order order;
    struct person merchant;
    char *trip_id;
    struct event *timer;
};

json_t *order_json(const struct order *order)
{
    return json_pack("{s:s, s:o, s:[{s:s, s:i}]}", "merchant_id", order->merchant_id, "reference",
                     json_sprintf("order-%zu", order->number), "items", "name", "Dish of the day",
                     "quantity", 1);
}

static void order_close(const struct fetch_result *reply, void *context)
{
    struct pending_order *pending = context;
    event_free(pending->timer);
    g_free(pending->trip_id);
    g_free(pending->merchant.token);
    g_free(pending);
}

static void order_on_read(const struct fetch_result *reply, void *context)
{
    struct pending_order *pending = context;
    int64_t ready_at_ms = MAX(pending->order.ready_at_ms, clock_wall_ms());
    if (g_strcmp0(json_get_text(reply->body, "status"), "ordered") != 0)
        order_close(reply, pending);
    else if (pending->order.refused)
        client_call(&pending->merchant, CALL_refuse, pending->trip_id, NULL, order_close, pending);
    else
        client_call(&pending->merchant, CALL_confirm, pending->trip_id,
                    json_pack("{s:o}", "ready_at", json_timestamp(ready_at_ms)), order_close,
                    pending);
}

static void order_on_due(evutil_socket_t unused, short events, void *context)
{
    struct pending_order *pending = context;
    client_call(&pending->merchant, CALL_trip, pending->trip_id, NULL, order_on_read, pending);
}

void merchant_notify(const struct order *order, const char *trip_id)
{
    struct pending_order *pending = g_new(struct pending_order, 1);
    *pending = (struct pending_order){ *order, { .role = ROLE_MERCHANT }, g_strdup(trip_id) };
    g_strlcpy(pending->merchant.id, order->merchant_id, sizeof pending->merchant.id);
    pending->timer = evtimer_new(loop_base(), order_on_due, pending);
    timer_start(pending->timer, order->answer_ms);
}
