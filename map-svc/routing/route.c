/* Answers GET /v1/routes with the way between two points. */
#include "api/domain/city.h"
#include "base/clock.h"
#include "routing/routes.h"
#include "travel/travel_times.h"

struct route_input {
    const char *from, *to, *city;
    struct instant at;
};

/* Reads "LAT,LON". What it cannot read comes out as NAN. */
static struct point point_parse(const char *text)
{
    char *comma = NULL, *end = NULL;
    double lat = g_ascii_strtod(text, &comma);
    comma += strspn(comma, " ");
    if (!strpbrk(text, G_CSET_DIGITS) || strpbrk(text, G_CSET_DIGITS) > comma || *comma != ',')
        return (struct point){ NAN, NAN };
    double lon = g_ascii_strtod(comma + 1, &end);
    return (struct point){ lat, end > comma + 1 && !*end ? lon : NAN };
}

static const char *point_check(const char *text)
{
    return point_is_valid(point_parse(text))
               ? NULL
               : "must be LAT,LON in degrees, from -90 to 90 and from -180 to 180";
}

static const struct field route_fields[] = {
    FIELD(struct route_input, from, .max = 64, .check = point_check),
    FIELD(struct route_input, to, .max = 64, .check = point_check),
    FIELD(struct route_input, at, .optional = true),
    FIELD(struct route_input, city, .optional = true, .max = CITY_ID_MAX),
};
const struct schema route_schema = SCHEMA(struct route_input, route_fields);

json_t *way_json(const struct way *way, double travel_factor)
{
    return json_pack("{s:I, s:I, s:s, s:s}", "distance_m", llround(way->leg.distance_m),
                     "duration_s", llround(way->leg.duration_s * travel_factor), "polyline",
                     way->polyline, "source", travel_sources[way->source]);
}

static struct next route_on_way(struct request *request, const struct way *way)
{
    const struct route_input *route = request->input;
    double factor = city_maps_travel_factor(city_maps_hold(&request->arena), route->city,
                                            point_parse(route->from));
    return reply_json(request, 200, way_json(way, factor));
}

struct next route_get(struct request *request, const void *input)
{
    const struct route_input *route = input;
    return await_way(request,
                     (struct way_question){ point_parse(route->from), point_parse(route->to),
                                            route->at.given ? route->at.unix_ms : clock_wall_ms(),
                                            route->city, .wants_line = true },
                     route_on_way);
}
