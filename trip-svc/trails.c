/* What trip-svc asks of a trip's trail, which geo-svc keeps: the meter's distance, and the way. */
#include "news.h"
#include "routes.h"

struct trail_call {
    json_t *span;
    answer_step then;
    failure_step on_failure;
    json_t *command;     /* that waits for the meter */
    bool copy_is_silent; /* and may hold some of the fixes */
};

static struct next trail_on_held(struct request *request, int status, json_t *held)
{
    struct trail_call *call = request->state;
    for (size_t i = 0; i < json_array_size(held); i++)
        call->copy_is_silent |= json_is_null(json_array_get(held, i));
    json_object_set(call->span, "held", held);
    request->on_failure = call->on_failure;
    return await_peer(request, geo_svc, "/internal/trails", json_incref(call->span), call->then);
}

/* Any copy may hold some of the driver's last fixes. Each is asked before the stored ones are read,
 * so a flush in between can repeat a fix but not hide one. */
static struct next await_trail(struct request *request, struct trail_call call)
{
    request->state = memcpy(arena_alloc(&request->arena, sizeof call), &call, sizeof call);
    if (peer_copies(geo_svc) == 1)
        return trail_on_held(request, 0, json_keep(&request->arena, json_array()));
    return await_each_copy(request, geo_svc, "/internal/trails/held", json_incref(call.span),
                           trail_on_held);
}

/* Without a reading, the trip is completed and its fare left pending. */
static struct next await_completion(struct request *request, json_t *command, json_t *reading)
{
    json_object_set_new(command, "meter", reading ? json_incref(reading) : json_object());
    return await_pg(request, "trips.trip_apply", json_incref(command), reply_written);
}

static struct next meter_on_read(struct request *request, int status, json_t *reading)
{
    const struct trail_call *call = request->state;
    return await_completion(request, call->command, call->copy_is_silent ? NULL : reading);
}

/* A rider is not kept in the car for want of geo-svc. */
static struct next meter_on_failure(struct request *request, enum problem problem)
{
    return meter_on_read(request, 0, NULL);
}

/* If geo-svc could not say where the car is, it has probably not been taking its fixes either. */
struct next await_metered(struct request *request, json_t *command, json_t *span)
{
    json_keep(&request->arena, command);
    request->urgent = true;
    if (json_object_get(command, "car_unknown"))
        return await_completion(request, command, NULL);
    return await_trail(request,
                       (struct trail_call){ span, meter_on_read, meter_on_failure, command });
}

static struct next fare_on_settled(struct request *request, const struct row *row)
{
    news_spread(request, row);
    return job_again(request);
}

static struct next fare_on_read(struct request *request, int status, json_t *reading)
{
    const struct trail_call *call = request->state;
    json_object_set(call->command, "meter", reading);
    if (call->copy_is_silent)
        json_object_set_new(call->command, "copy_is_silent", json_true());
    return await_pg(request, "trips.fare_settle", json_incref(call->command), fare_on_settled);
}

static struct next fare_on_claimed(struct request *request, const struct row *row)
{
    if (row->problem == PROBLEM_not_found)
        return job_done(request);
    return await_trail(request, (struct trail_call){ row_json(request, row), fare_on_read,
                                                     .command = row_notes(request, row) });
}

static struct next fares_run(struct request *request)
{
    return await_pg(request, "trips.fare_claim", NULL, fare_on_claimed);
}

struct job fares_job = { "fares", 500, fares_run };

/* A line needs two positions. */
static json_t *geometry_json(json_t *coordinates)
{
    if (json_array_size(coordinates) == 0)
        return json_null();
    if (json_array_size(coordinates) == 1)
        return json_pack("{s:s, s:O}", "type", "Point", "coordinates",
                         json_array_get(coordinates, 0));
    return json_pack("{s:s, s:O}", "type", "LineString", "coordinates", coordinates);
}

static struct next trail_on_read(struct request *request, int status, json_t *trail)
{
    json_auto_t *feature = json_pack(
        "{s:s, s:o, s:{s:O?, s:O}}", "type", "Feature", "geometry",
        geometry_json(json_object_get(trail, "coordinates")), "properties", "distance_m",
        json_is_true(json_object_get(trail, "has_trail")) ? json_object_get(trail, "seen_m") : NULL,
        "times", json_object_get(trail, "times"));
    g_autofree char *text = json_text(feature);
    return reply_with(
        request, &(struct reply){ 200, PROBLEM_none, "application/geo+json", text, strlen(text) });
}

static struct next trail_on_span(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    json_t *span = row_json(request, row);
    json_object_set_new(span, "with_points", json_true());
    return await_trail(request, (struct trail_call){ span, trail_on_read });
}

struct next trail_get(struct request *request, const void *input)
{
    return await_pg(request, "trips.trail_find", command_of(request), trail_on_span);
}
