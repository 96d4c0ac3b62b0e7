/* The route that shows a city's supply, demand and surge, cell by cell. */
#include "cities/address.h"
#include "cities/city_index.h"
#include "demand/outlooks.h"
#include "demand/routes.h"

static json_t *cell_json(const char *name, const json_t *counts)
{
    struct geohash cell = geohash_named(name);
    struct box box = geohash_box(cell);
    struct point centre = geohash_centre(cell);
    return json_pack("{s:s, s:f, s:f, s:[f, f, f, f], s:O, s:O, s:O}", "cell", name, "lat",
                     centre.lat, "lon", centre.lon, "bbox", box.west, box.south, box.east,
                     box.north, "drivers", json_object_get(counts, "drivers"), "requests",
                     json_object_get(counts, "requests"), "surge",
                     json_object_get(counts, "surge"));
}

struct next demand_map_get(struct request *request, const void *input)
{
    const struct city *city = city_named(request);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    const json_t *outlook = outlook_of(city->id);
    json_t *cells = json_array();
    const char *name = NULL;
    json_t *counts = NULL;
    json_object_foreach (json_object_get(outlook, "cells"), name, counts)
        json_array_append_new(cells, cell_json(name, counts));
    return reply_json(request, 200,
                      json_pack("{s:O?, s:O?, s:o}", "at", json_object_get(outlook, "at"),
                                "window_s", json_object_get(outlook, "window_s"), "cells", cells));
}
