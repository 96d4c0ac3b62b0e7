/* Answers GET /v1/addresses. The work of a search is bounded, so it runs on the loop. */
#include "core/addresses/addresses.h"
#include "addresses/routes.h"
#include "api/domain/city.h"

struct address_input {
    const char *city, *q;
    double lat, lon;
    int64_t limit;
};

static const struct field address_fields[] = {
    FIELD(struct address_input, city, .optional = true, .max = CITY_ID_MAX),
    FIELD(struct address_input, q, .optional = true, .max = ADDRESS_QUERY_BYTES_MAX),
    DEFAULTED(struct address_input, lat, NAN, -90, 90),
    DEFAULTED(struct address_input, lon, NAN, -180, 180),
    DEFAULTED(struct address_input, limit, 10, 1, ADDRESS_RESULTS_MAX),
};
const struct schema address_schema = SCHEMA(struct address_input, address_fields);

static void *layer_open(GBytes *bytes)
{
    return address_index_open(bytes);
}

static void layer_close(void *index)
{
    address_index_close(index);
}

const struct map_layer address_layer = { "addresses", layer_open, layer_close };

static struct addresses map_find(const struct city_map *map, const struct address_input *input,
                                 struct arena *arena)
{
    const struct address_index *index = city_map_layer(map, &address_layer);
    if (!index)
        return (struct addresses){ 0 };
    const struct map_box *box = &map->city_box;
    struct map_point at = isnan(input->lat)
                              ? (struct map_point){ (box->least.lat + box->most.lat) / 2,
                                                    (box->least.lon + box->most.lon) / 2 }
                              : map_point_near(box, (struct point){ input->lat, input->lon });
    if (!input->q)
        return addresses_nearby(index, at, input->limit, arena);
    struct address_search search = { input->q, at, isnan(input->lat), input->limit };
    return addresses_search(index, &search, arena);
}

/* A map's file may end before its box does, and then another map may have the place. */
static struct addresses maps_find(const struct city_maps *maps, const struct address_input *input,
                                  struct arena *arena)
{
    struct addresses found = { 0 };
    size_t turn = 0;
    for (const struct city_map *map;
         found.count == 0 &&
         (map = city_maps_next(maps, NULL, (struct point){ input->lat, input->lon }, &turn));)
        found = map_find(map, input, arena);
    return found;
}

static struct next reply_addresses(struct request *request, struct addresses found)
{
    json_t *list = json_array();
    for (size_t i = 0; i < found.count; i++) {
        json_t *address = json_point(map_point_degrees(found.items[i].at));
        json_object_set_new(address, "label", json_string(found.items[i].label));
        if (found.items[i].is_number_missing)
            json_object_set_new(address, "number_missing", json_true());
        json_array_append_new(list, address);
    }
    return reply_json(request, 200, json_pack("{s:o}", "addresses", list));
}

struct next addresses_get(struct request *request, const void *input)
{
    const struct address_input *asked = input;
    bool has_lat = !isnan(asked->lat), has_lon = !isnan(asked->lon);
    bool has_city = asked->city && *asked->city;
    if (has_lat != has_lon)
        return reply_fault(request, has_lat ? "lon" : "lat",
                           "is required: lat and lon go together");
    if (!has_lat && !(asked->q && has_city))
        return reply_fault(request, asked->q ? "city" : "q", "is required without lat and lon");
    const struct city_maps *maps = city_maps_hold(&request->arena);
    if (!has_city)
        return reply_addresses(request, maps_find(maps, asked, &request->arena));
    const struct city_map *map = city_maps_find(maps, asked->city);
    if (!map)
        return reply_fault(request, "city", "is unknown, or has no map");
    return reply_addresses(request, map_find(map, asked, &request->arena));
}
