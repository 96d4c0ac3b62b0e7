/* Answers POST /v1/ride-requests. It replays the earlier answer if the request is a retry.
 * Otherwise it prices the ride, and has trip-svc store the trip. */
#include "booking/pricing.h"
#include "fares/price.h"
#include "io/postgres/command.h"
#include "routes.h"

/* Returns the {caller, idempotency} members that trip-svc needs to recognise a retry. */
static json_t *booking_envelope(const struct request *request)
{
    json_auto_t *command = command_of(request);
    return json_pack("{s:O, s:O*}", "caller", json_object_get(command, "caller"), "idempotency",
                     json_object_get(command, "idempotency"));
}

/* libcurl sends a POST again when a kept-alive connection breaks. So that this cannot book twice, a
 * booking whose client gave no idempotency key gets a random one. */
static void booking_ensure_key(json_t *booking)
{
    if (json_object_get(booking, "idempotency"))
        return;
    g_autofree char *key = g_uuid_string_random();
    json_object_set_new(booking, "idempotency",
                        json_pack("{s:s, s:s}", "key", key, "fingerprint", ""));
}

static json_t *booked_ride_json(const struct ride_input *input, const struct priced_ride *priced,
                                bool is_bid_for)
{
    bool has_pin = (input->pin || priced->city.dispatch.pin) && input->product != PRODUCT_DELIVERY;
    json_t *ride = ride_json(input);
    json_object_update(ride, priced->price);
    json_object_update(ride, priced->time);
    json_object_update_new(
        ride,
        json_pack("{s:s?, s:s*, s:o*, s:o*}", "note", input->note, "queue",
                  is_bid_for ? NULL : priced->rank, "pin", has_pin ? json_true() : NULL, "order",
                  input->order.merchant_id ? schema_write(&order_schema, &input->order) : NULL));
    if (input->passenger.name)
        json_object_set_new(ride, "passenger", schema_write(&passenger_schema, &input->passenger));
    json_object_del(ride, "billing");
    return ride;
}

/* Chooses how the trip is offered. Drivers can race only for a plain ride: a shared trip is planned
 * into one car's stops, and a queue has one driver at its head. Bidding follows the price and not
 * the city's settings, because the price may come from a quote given before the settings
 * changed. */
static int booking_mode(const struct ride_input *input, const struct priced_ride *priced,
                        bool is_bid_for)
{
    if (is_bid_for)
        return DISPATCH_BID;
    bool can_race = input->product == PRODUCT_RIDE && !priced->rank;
    return can_race && priced->city.dispatch.mode == DISPATCH_GRAB ? DISPATCH_GRAB
                                                                   : DISPATCH_DIRECT;
}

static struct next booking_on_priced(struct request *request, const struct priced_ride *priced)
{
    const struct ride_input *input = request->input;
    const json_t *bidding = json_object_get(priced->price, "bidding");
    int64_t price = input->price ? input->price : json_get_integer(bidding, "price");
    int64_t least = json_get_integer(bidding, "min");
    int64_t most = json_get_integer(bidding, "max");
    if (price < least || price > most)
        return reply_fault(request, "price",
                           bidding ? arena_printf(&request->arena,
                                                  "must be from %" G_GINT64_FORMAT
                                                  " to %" G_GINT64_FORMAT,
                                                  least, most)
                                   : "is only for a ride whose quote has `bidding`");
    if (bidding)
        price_set_by_rider(priced->price, price);
    struct dispatch_rules rules = priced->city.dispatch;
    rules.mode = booking_mode(input, priced, bidding);

    bool is_for_caller = request->caller.role == ROLE_OPERATOR && !input->rider_id;
    json_t *booking = booking_envelope(request);
    booking_ensure_key(booking);
    json_object_update_new(booking, json_pack("{s:o, s:O*, s:s*, s:s*, s:s, s:o}", "ride",
                                              booked_ride_json(input, priced, bidding), "billing",
                                              json_object_get(priced->price, "billing"), "voucher",
                                              input->voucher, "rider_id",
                                              is_for_caller ? NULL : ride_rider_id(request), "city",
                                              priced->city.id, "dispatch",
                                              schema_write(&dispatch_rules_schema, &rules)));
    return await_peer(request, trip_svc, "/internal/trips", booking, reply_answer);
}

static struct next booking_begin(struct request *request)
{
    const struct ride_input *input = request->input;
    if (input->product == PRODUCT_DELIVERY && !input->order.merchant_id)
        return reply_fault(request, "order", "is required for a delivery");
    if (input->product != PRODUCT_DELIVERY && input->order.merchant_id)
        return reply_fault(request, "order", "is only for a delivery");
    if (g_strcmp0(input->order.merchant_id, ride_rider_id(request)) == 0)
        return reply_fault(request, "order.merchant_id", "must not be the customer");
    return await_priced_ride(request, booking_on_priced);
}

static struct next booking_on_replay(struct request *request, int status, json_t *trip)
{
    return status == 201 ? reply_answer(request, status, trip) : booking_begin(request);
}

/* The idempotency key is looked up before anything else, because a retry must succeed even if its
 * quote has since expired or its city has been deleted. */
struct next ride_request_post(struct request *request, const void *input)
{
    if (!http_header(&request->http, HEADER_IDEMPOTENCY_KEY))
        return booking_begin(request);
    return await_peer(request, trip_svc, "/internal/replays", booking_envelope(request),
                      booking_on_replay);
}
