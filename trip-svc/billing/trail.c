/* Gathers a trail from every copy of geo-svc, and shows it as GeoJSON. */
#include "billing/trail.h"

#include "routes.h"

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

static struct next trail_on_read(struct request *request, int status, json_t *trail)
{
    json_auto_t *feature =
        json_pack("{s:s, s:o, s:{s:O?, s:O}}", "type", "Feature", "geometry",
                  geometry_json(json_object_get(trail, "coordinates")), "properties", "distance_m",
                  json_get_boolean(trail, "has_trail") ? json_object_get(trail, "seen_m") : NULL,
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
