/* The routes that say which city and zones a point is in. dispatch-svc's also gives the city's
 * settings and surge, which a quote needs. */
#include "cities/city_index.h"
#include "cities/zone_index.h"
#include "demand/outlooks.h"
#include "search/routes.h"

struct city_lookup_input {
    double lat, lon;
    struct point dropoff;
};

static const struct field city_lookup_fields[] = {
    FIELD(struct city_lookup_input, lat, .min = -90, .max = 90),
    FIELD(struct city_lookup_input, lon, .min = -180, .max = 180),
    FIELD(struct city_lookup_input, dropoff, .optional = true, .schema = &point_schema),
};
const struct schema city_lookup_schema = SCHEMA(struct city_lookup_input, city_lookup_fields);

struct next place_get(struct request *request, const void *input)
{
    struct point point = *(const struct point *)input;
    const struct city *city = city_at(point);
    json_auto_t *zones = city ? zones_at(city->id, point) : NULL;
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(zones); i++)
        json_array_append(ids, json_object_get(json_array_get(zones, i), "id"));
    return reply_json(request, 200,
                      json_pack("{s:s?, s:o}", "city", city ? city->id : NULL, "zones", ids));
}

/* The pickup's city sets the fare, so its zones count at the drop-off too, even beyond its
 * border. */
struct next city_lookup_post(struct request *request, const void *input)
{
    const struct city_lookup_input *journey = input;
    struct point pickup = { journey->lat, journey->lon };
    const struct city *city = city_at(pickup);
    if (!city)
        return reply_problem(request, PROBLEM_outside_service_area, "The pickup is in no city.");
    const struct zone *rank = queue_zone_at(city->id, pickup);
    json_t *answer = json_pack(
        "{s:f, s:s*, s:o, s:o, s:b}", "surge", outlook_surge(outlook_of(city->id), pickup), "rank",
        rank ? rank->terms.id : NULL, "pickup_zones", zones_at(city->id, pickup), "dropoff_zones",
        zones_at(city->id, journey->dropoff), "ends_in_city",
        shape_contains(city->shape, journey->dropoff));
    json_object_update(answer, city->settings);
    return reply_json(request, 200, answer);
}
