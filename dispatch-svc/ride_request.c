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

static struct next booking_on_city(struct request *request, const struct city *city)
{
    const struct ride_input *input = request->input;
    struct price price = ride_price(input, city);
    enum problem problem = PROBLEM_none;
    json_t *ride = input->quote_id ? quote_redeem(request, &problem) : price_json(&price);
    if (!ride)
        return reply_problem(request, problem, NULL);
    json_object_update_new(ride, ride_json(input));
    json_object_set_new(ride, "note", input->note ? json_string(input->note) : json_null());

    json_t *booking = envelope_of(request);
    json_object_update_new(booking,
                           json_pack("{s:o, s:s, s:s, s:o}", "ride", ride, "rider_id",
                                     ride_rider(request), "city", city->id, "dispatch",
                                     schema_write(&dispatch_rules_schema, &city->dispatch)));
    return await_peer(request, trip_svc, "/internal/trips", booking, booking_on_stored);
}

static struct next booking_on_replay(struct request *request, int status, json_t *trip)
{
    return status == 201 ? reply_json(request, status, json_incref(trip))
                         : await_city(request, booking_on_city);
}

/* The key comes first: a retry must succeed though its quote has expired, or its city has gone. */
struct next ride_request_post(struct request *request, const void *input)
{
    if (!http_header(&request->http, HEADER_IDEMPOTENCY_KEY))
        return await_city(request, booking_on_city);
    return await_peer(request, trip_svc, "/internal/replays", envelope_of(request),
                      booking_on_replay);
}
