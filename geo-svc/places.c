/* The city that a point is in, and then that city's zones. */
#include "atlas.h"
#include "outlooks.h"
#include "routes.h"
#include "zoning.h"

struct journey_input {
    double lat, lon;
    struct point dropoff;
};

static const struct field journey_fields[] = {
    FIELD(struct journey_input, lat, .min = -90, .max = 90),
    FIELD(struct journey_input, lon, .min = -180, .max = 180),
    FIELD(struct journey_input, dropoff, .optional = true, .schema = &point_schema),
};
const struct schema journey_schema = SCHEMA(struct journey_input, journey_fields);

struct next place_get(struct request *request, const void *input)
{
    struct point point = *(const struct point *)input;
    const struct city *city = atlas_city_at(point);
    json_auto_t *zones = city ? zoning_at(city->id, point) : NULL;
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(zones); i++)
        json_array_append(ids, json_object_get(json_array_get(zones, i), "id"));
    return reply_json(request, 200,
                      json_pack("{s:s?, s:o}", "city", city ? city->id : NULL, "zones", ids));
}

/* The pickup's city sets the fare, so its zones count at the drop-off even beyond its border. */
struct next place_city_post(struct request *request, const void *input)
{
    const struct journey_input *journey = input;
    struct point pickup = { journey->lat, journey->lon };
    const struct city *city = atlas_city_at(pickup);
    if (!city)
        return reply_problem(request, PROBLEM_outside_service_area, "The pickup is in no city.");
    const struct zone *rank = zoning_rank_at(city->id, pickup);
    json_t *answer = json_pack(
        "{s:f, s:s*, s:o, s:o, s:b}", "surge", outlook_surge(outlook_of(city->id), pickup), "rank",
        rank ? rank->terms.id : NULL, "pickup_zones", zoning_at(city->id, pickup), "dropoff_zones",
        zoning_at(city->id, journey->dropoff), "ends_in_city",
        shape_contains(city->shape, journey->dropoff));
    json_object_update(answer, city->settings);
    return reply_json(request, 200, answer);
}
