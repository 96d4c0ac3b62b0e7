/* Books a ride: looks for a repeat, fixes the price, and has trip-svc store it. */
#include "io/command.h"
#include "quote.h"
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

static struct next booking_on_stored(struct request *request, int status, json_t *trip)
{
    job_wake(&round_job, ROUND_GATHER_MS);
    return reply_json(request, status, json_incref(trip));
}

static struct next booking_on_appraisal(struct request *request, const struct appraisal *appraisal)
{
    const struct ride_input *input = request->input;
    json_t *ride = ride_json(input);
    json_object_update(ride, appraisal->price);
    json_object_set_new(ride, "note", input->note ? json_string(input->note) : json_null());
    if (input->order.merchant_id)
        json_object_set_new(ride, "order", schema_write(&order_schema, &input->order));

    /* A place in somebody's list of stops is planned for one driver, so it cannot be raced for. */
    struct dispatch_rules rules = appraisal->city.dispatch;
    if (input->product != PRODUCT_RIDE)
        rules.mode = DISPATCH_DIRECT;

    json_t *booking = envelope_of(request);
    json_object_update_new(booking, json_pack("{s:o, s:s*, s:s, s:s, s:o}", "ride", ride, "voucher",
                                              input->voucher, "rider_id", ride_rider(request),
                                              "city", appraisal->city.id, "dispatch",
                                              schema_write(&dispatch_rules_schema, &rules)));
    return await_peer(request, trip_svc, "/internal/trips", booking, booking_on_stored);
}

static struct next booking_begin(struct request *request)
{
    const struct ride_input *input = request->input;
    if (input->product == PRODUCT_DELIVERY && !input->order.merchant_id)
        return reply_fault(request, "order", "is required for a delivery");
    if (input->product != PRODUCT_DELIVERY && input->order.merchant_id)
        return reply_fault(request, "order", "is only for a delivery");
    return await_appraisal(request, booking_on_appraisal);
}

static struct next booking_on_replay(struct request *request, int status, json_t *trip)
{
    return status == 201 ? reply_json(request, status, json_incref(trip)) : booking_begin(request);
}

/* The key comes first: a retry must succeed though its quote has expired, or its city has gone. */
struct next ride_request_post(struct request *request, const void *input)
{
    if (!http_header(&request->http, HEADER_IDEMPOTENCY_KEY))
        return booking_begin(request);
    return await_peer(request, trip_svc, "/internal/replays", envelope_of(request),
                      booking_on_replay);
}
