/* Gathers a trail from every copy of geo-svc, has its gaps routed by map-svc, and shows it as
 * GeoJSON. */
#include "billing/trail.h"

#include "routes.h"

static struct next trail_ask(struct request *request, answer_step then)
{
    const struct trail_call *call = request->state;
    request->on_failure = call->on_failure;
    return await_peer(request, geo_svc, "/internal/trails", json_incref(call->span), then);
}

static struct next trail_on_routes(struct request *request, int status, json_t *answer)
{
    struct trail_call *call = request->state;
    json_t *gaps = json_object_get(call->reading, "gaps"), *route = NULL;
    call->routes = json_keep(&request->arena, json_incref(json_object_get(answer, "routes")));
    size_t index = 0, found = 0;
    json_array_foreach (call->routes, index, route)
        found += json_object_update_existing(json_array_get(gaps, index), route) == 0;
    if (found == 0)
        return call->then(request, status, call->reading);
    json_object_set(call->span, "gaps", gaps);
    return trail_ask(request, call->then);
}

static struct next trail_without_routes(struct request *request, enum problem problem)
{
    const struct trail_call *call = request->state;
    return call->then(request, 200, call->reading);
}

/* The fare of a ride that was quoted by a map waits for map-svc, so that it does not depend on
 * whether that was up. Nothing else waits. */
static struct next trail_on_first_reading(struct request *request, int status, json_t *reading)
{
    struct trail_call *call = request->state;
    json_t *gaps = json_object_get(reading, "gaps");
    if (json_array_size(gaps) == 0)
        return call->then(request, status, reading);
    call->reading = json_keep(&request->arena, json_incref(reading));
    const char *source = json_get_text(json_object_get(call->basis, "ride"), "source");
    request->on_failure = g_strcmp0(source, "map") == 0 ? call->on_failure : trail_without_routes;
    return await_peer(request, map_svc, "/internal/gaps",
                      json_pack("{s:O, s:O, s:O}", "city", json_object_get(call->span, "city"),
                                "at", json_object_get(call->span, "from"), "gaps", gaps),
                      trail_on_routes);
}

static struct next trail_on_held(struct request *request, int status, json_t *held)
{
    struct trail_call *call = request->state;
    for (size_t i = 0; i < json_array_size(held); i++)
        call->copy_is_silent |= json_is_null(json_array_get(held, i));
    json_object_set(call->span, "held", held);
    return trail_ask(request, trail_on_first_reading);
}

/* Any copy may hold some of the driver's last fixes. Each is asked before the stored ones are read,
 * so a flush in between can repeat a fix but not hide one. */
struct next await_trail(struct request *request, struct trail_call call)
{
    request->state = memcpy(arena_alloc(&request->arena, sizeof call), &call, sizeof call);
    if (peer_copies(geo_svc) == 1)
        return trail_on_held(request, 0, json_keep(&request->arena, json_array()));
    return await_each_copy(request, geo_svc, "/internal/trails/held", json_incref(call.span),
                           trail_on_held);
}

/* A GeoJSON line needs two positions, so a shorter trail is a point or nothing. */
static json_t *geometry_json(json_t *coordinates)
{
    if (json_array_size(coordinates) == 0)
        return json_null();
    if (json_array_size(coordinates) == 1)
        return json_pack("{s:s, s:O}", "type", "Point", "coordinates",
                         json_array_get(coordinates, 0));
    return json_pack("{s:s, s:O}", "type", "LineString", "coordinates", coordinates);
}

/* Returns the routes by which the reading filled its gaps. */
static json_t *filled_json(const struct trail_call *call, const json_t *trail)
{
    json_t *filled = json_array(), *gap = NULL;
    size_t index = 0;
    json_array_foreach (json_object_get(trail, "gaps"), index, gap)
        if (json_get_boolean(gap, "is_used"))
            json_array_append(filled, json_array_get(call->routes, index));
    return filled;
}

static struct next trail_on_read(struct request *request, int status, json_t *trail)
{
    json_auto_t *feature = json_pack(
        "{s:s, s:o, s:{s:O?, s:O, s:o}}", "type", "Feature", "geometry",
        geometry_json(json_object_get(trail, "coordinates")), "properties", "distance_m",
        json_get_boolean(trail, "has_trail") ? json_object_get(trail, "seen_m") : NULL, "times",
        json_object_get(trail, "times"), "gaps", filled_json(request->state, trail));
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
