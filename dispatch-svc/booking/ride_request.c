/* Books a ride: looks for a repeat, fixes the price, and has trip-svc store it. */
#include "booking/quote.h"
#include "core/pricing/price.h"
#include "io/postgres/command.h"
#include "routes.h"

/* Long enough for a burst of requests to share a round. */
enum { ROUND_GATHER_MS = 20 };

/* {caller, idempotency} */
static json_t *envelope_of(const struct request *request)
{
    json_auto_t *command = command_of(request);
    return json_pack("{s:O, s:O*}", "caller", json_object_get(command, "caller"), "idempotency",
                     json_object_get(command, "idempotency"));
}

/* libcurl sends a POST again when a kept connection breaks, so a booking whose client gave no key
 * gets one that only such a repeat can have. */
static void booking_ensure_key(json_t *booking)
{
    if (json_object_get(booking, "idempotency"))
        return;
    g_autofree char *key = g_uuid_string_random();
    json_object_set_new(booking, "idempotency",
                        json_pack("{s:s, s:s}", "key", key, "fingerprint", ""));
}

static struct next booking_on_stored(struct request *request, int status, json_t *trip)
{
    job_wake(&round_job, ROUND_GATHER_MS);
    return reply_answer(request, status, trip);
}

static json_t *booked_ride_json(const struct ride_input *input, const struct appraisal *appraisal,
                                bool is_bid_for)
{
    bool has_pin =
        (input->pin || appraisal->city.dispatch.pin) && input->product != PRODUCT_DELIVERY;
    json_t *ride = ride_json(input);
    json_object_update(ride, appraisal->price);
    json_object_update(ride, appraisal->time);
    json_object_update_new(
        ride,
        json_pack("{s:s?, s:s*, s:o*, s:o*}", "note", input->note, "queue",
                  is_bid_for ? NULL : appraisal->rank, "pin", has_pin ? json_true() : NULL, "order",
                  input->order.merchant_id ? schema_write(&order_schema, &input->order) : NULL));
    if (input->passenger.name)
        json_object_set_new(ride, "passenger", schema_write(&passenger_schema, &input->passenger));
    json_object_del(ride, "billing");
    return ride;
}

/* A place in somebody's list of stops, or at the head of a queue, cannot be raced for. Whether
 * there is bidding goes by the price, which may be a quote's from before the city changed. */
static int booking_mode(const struct ride_input *input, const struct appraisal *appraisal,
                        bool is_bid_for)
{
    if (is_bid_for)
        return DISPATCH_BID;
    bool can_race = input->product == PRODUCT_RIDE && !appraisal->rank;
    return can_race && appraisal->city.dispatch.mode == DISPATCH_GRAB ? DISPATCH_GRAB
                                                                      : DISPATCH_DIRECT;
}

static struct next booking_on_appraisal(struct request *request, const struct appraisal *appraisal)
{
    const struct ride_input *input = request->input;
    const json_t *bidding = json_object_get(appraisal->price, "bidding");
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
        price_name(appraisal->price, price);
    struct dispatch_rules rules = appraisal->city.dispatch;
    rules.mode = booking_mode(input, appraisal, bidding);

    bool is_for_caller = request->caller.role == ROLE_OPERATOR && !input->rider_id;
    json_t *booking = envelope_of(request);
    booking_ensure_key(booking);
    json_object_update_new(
        booking,
        json_pack("{s:o, s:O*, s:s*, s:s*, s:s, s:o}", "ride",
                  booked_ride_json(input, appraisal, bidding), "billing",
                  json_object_get(appraisal->price, "billing"), "voucher", input->voucher,
                  "rider_id", is_for_caller ? NULL : ride_rider(request), "city",
                  appraisal->city.id, "dispatch", schema_write(&dispatch_rules_schema, &rules)));
    return await_peer(request, trip_svc, "/internal/trips", booking, booking_on_stored);
}

static struct next booking_begin(struct request *request)
{
    const struct ride_input *input = request->input;
    if (input->product == PRODUCT_DELIVERY && !input->order.merchant_id)
        return reply_fault(request, "order", "is required for a delivery");
    if (input->product != PRODUCT_DELIVERY && input->order.merchant_id)
        return reply_fault(request, "order", "is only for a delivery");
    if (g_strcmp0(input->order.merchant_id, ride_rider(request)) == 0)
        return reply_fault(request, "order.merchant_id", "must not be the customer");
    return await_appraisal(request, booking_on_appraisal);
}

static struct next booking_on_replay(struct request *request, int status, json_t *trip)
{
    return status == 201 ? reply_answer(request, status, trip) : booking_begin(request);
}

/* The key comes first: a retry must succeed though its quote has expired, or its city has gone. */
struct next ride_request_post(struct request *request, const void *input)
{
    if (!http_header(&request->http, HEADER_IDEMPOTENCY_KEY))
        return booking_begin(request);
    return await_peer(request, trip_svc, "/internal/replays", envelope_of(request),
                      booking_on_replay);
}
