/* What trip-svc asks of a trip's trail, which geo-svc keeps: the meter's distance, and the way. */
#include "routes.h"

struct metering {
    json_t *command;
    row_step then;
};

static struct next meter_on_read(struct request *request, int status, json_t *reading)
{
    const struct metering *metering = request->state;
    json_object_set_new(metering->command, "meter", reading ? json_incref(reading) : json_object());
    return await_pg(request, "trips.trip_apply", json_incref(metering->command), metering->then);
}

/* A rider is not kept in the car for want of geo-svc: the fare then goes by the quote's distance.
 */
static struct next meter_on_failure(struct request *request, enum problem problem)
{
    return meter_on_read(request, 0, NULL);
}

struct next await_metered(struct request *request, json_t *command, json_t *span, row_step then)
{
    struct metering *metering = request->state = ARENA_NEW(&request->arena, struct metering, 1);
    *metering = (struct metering){ json_keep(&request->arena, command), then };
    request->on_failure = meter_on_failure;
    request->urgent = true;
    return await_peer(request, geo_svc, "/internal/trails", json_incref(span), meter_on_read);
}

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
    json_auto_t *feature =
        json_pack("{s:s, s:o, s:{s:O?, s:O}}", "type", "Feature", "geometry",
                  geometry_json(json_object_get(trail, "coordinates")), "properties", "distance_m",
                  json_object_get(trail, "distance_m"), "times", json_object_get(trail, "times"));
    g_autofree char *text = json_text(feature);
    return reply_with(
        request, &(struct reply){ 200, PROBLEM_none, "application/geo+json", text, strlen(text) });
}

static struct next trail_on_span(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    json_t *span = json_incref(row_json(request, row));
    json_object_set_new(span, "with_points", json_true());
    return await_peer(request, geo_svc, "/internal/trails", span, trail_on_read);
}

struct next trail_get(struct request *request, const void *input)
{
    return await_pg(request, "trips.trail_span", command_of(request), trail_on_span);
}
