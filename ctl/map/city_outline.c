/* Reads the border that geo-svc draws for the pages, which is simplified to a few thousand sides.
 */
#include "map/city_outline.h"

#include "api/json.h"
#include "client/api_client.h"

static struct point position_read(const json_t *position)
{
    return (struct point){ json_number_value(json_array_get(position, 1)),
                           json_number_value(json_array_get(position, 0)) };
}

static void outline_add_ring(struct city_outline *outline, const json_t *ring)
{
    for (size_t i = 1; i < 2 * json_array_size(ring) - 1; i++) {
        struct map_point at =
            map_point_near(&outline->box, position_read(json_array_get(ring, i / 2)));
        map_box_add(&outline->box, at);
        g_array_append_val(outline->sides, at);
    }
}

struct city_outline city_outline_get(const char *city)
{
    json_auto_t *body = api_client_get("/v1/cities/{id}/outline", city,
                                       "is not a city; add it first, with flagfall city import");
    if (!body)
        return (struct city_outline){ 0 };
    json_t *rings = NULL;
    if (json_unpack(body, "{s:[{s:{s:o}}]}", "features", "geometry", "coordinates", &rings) != 0) {
        api_client_fail(&(struct fetch_result){ .status = 200, .body = body });
        return (struct city_outline){ 0 };
    }
    struct city_outline outline = { MAP_BOX_EMPTY,
                                    g_array_new(false, false, sizeof(struct map_point)) };
    for (size_t i = 0; i < json_array_size(rings); i++)
        outline_add_ring(&outline, json_array_get(rings, i));
    return outline;
}

void city_outline_clear(struct city_outline *outline)
{
    g_clear_pointer(&outline->sides, g_array_unref);
}

/* A line to the east of a point that is inside crosses an odd number of sides. */
bool city_outline_has(const struct city_outline *outline, struct map_point at)
{
    bool is_inside = false;
    for (size_t i = 0; i < outline->sides->len && map_box_has(&outline->box, at); i += 2) {
        const struct map_point *ends = &g_array_index(outline->sides, struct map_point, i);
        if ((ends[0].lat > at.lat) == (ends[1].lat > at.lat))
            continue;
        double along = (double)(at.lat - ends[0].lat) / (ends[1].lat - ends[0].lat);
        is_inside ^= ends[0].lon + along * (ends[1].lon - ends[0].lon) > at.lon;
    }
    return is_inside;
}

struct map_box city_outline_box(const struct city_outline *outline, double margin_m)
{
    struct map_box box = outline->box;
    double scale = fmin(map_point_lon_scale(box.least), map_point_lon_scale(box.most));
    int32_t north = (int32_t)(margin_m / METRES_PER_MAP_STEP);
    int32_t east = (int32_t)(north / fmax(scale, 0.05));
    return (struct map_box){ { box.least.lat - north, box.least.lon - east },
                             { box.most.lat + north, box.most.lon + east } };
}
