/* Finds the routes across the gaps in a ride's trail, for its meter. Only maps are asked. */
#include "api/domain/city.h"
#include "routing/routes.h"
#include "travel/maps/map_travel.h"

/* A fix may be on any street this near, such as the other side of a dual carriageway. The quickest
 * route among those is taken, so that a GPS error never costs the rider a way round the block. */
static const double gps_error_m = 20;

enum { GAPS_MAX = 1000 };

struct gaps_input {
    const char *city;
    struct instant at;
    json_t *gaps;
};

static const struct field gaps_fields[] = {
    FIELD(struct gaps_input, city, .max = CITY_ID_MAX),
    FIELD(struct gaps_input, at),
    FIELD(struct gaps_input, gaps),
};
const struct schema gaps_schema = SCHEMA(struct gaps_input, gaps_fields);

struct next gaps_post(struct request *request, const void *input)
{
    const struct gaps_input *given = input;
    const struct city_maps *maps = city_maps_hold(&request->arena);
    json_t *routes = json_array();
    for (size_t i = 0; i < MIN(json_array_size(given->gaps), GAPS_MAX); i++) {
        const json_t *gap = json_array_get(given->gaps, i);
        struct way_question question = { json_get_point(gap, "from"),
                                         json_get_point(gap, "to"),
                                         given->at.unix_ms,
                                         given->city,
                                         true,
                                         gps_error_m };
        double factor = city_maps_travel_factor(maps, given->city, question.from);
        struct way way;
        json_array_append_new(routes, map_way_find(maps, &question, &request->arena, &way)
                                          ? way_json(&way, factor)
                                          : json_null());
    }
    return reply_json(request, 200, json_pack("{s:o}", "routes", routes));
}
