/* One merchant's calls about one order: read it, then answer. */
#include "fleet/merchant.h"

#include "api/json.h"
#include "base/clock.h"
#include "fleet/client.h"
#include "io/process/loop.h"

struct ticket {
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

static void ticket_close(const struct fetch_result *reply, void *context)
{
    struct ticket *ticket = context;
    event_free(ticket->timer);
    g_free(ticket->trip_id);
    g_free(ticket->merchant.token);
    g_free(ticket);
}

static void ticket_on_read(const struct fetch_result *reply, void *context)
{
    struct ticket *ticket = context;
    int64_t ready_at_ms = MAX(ticket->order.ready_at_ms, clock_wall_ms());
    if (g_strcmp0(json_get_text(reply->body, "status"), "ordered") != 0)
        ticket_close(reply, ticket);
    else if (ticket->order.refused)
        client_call(&ticket->merchant, CALL_refuse, ticket->trip_id, NULL, ticket_close, ticket);
    else
        client_call(&ticket->merchant, CALL_confirm, ticket->trip_id,
                    json_pack("{s:o}", "ready_at", json_timestamp(ready_at_ms)), ticket_close,
                    ticket);
}

static void ticket_on_due(evutil_socket_t unused, short events, void *context)
{
    struct ticket *ticket = context;
    client_call(&ticket->merchant, CALL_trip, ticket->trip_id, NULL, ticket_on_read, ticket);
}

void merchant_ring(const struct order *order, const char *trip_id)
{
    struct ticket *ticket = g_new(struct ticket, 1);
    *ticket = (struct ticket){ *order, { .role = ROLE_MERCHANT }, g_strdup(trip_id) };
    g_strlcpy(ticket->merchant.id, order->merchant_id, sizeof ticket->merchant.id);
    ticket->timer = evtimer_new(loop_base(), ticket_on_due, ticket);
    timer_start(ticket->timer, order->answer_ms);
}
