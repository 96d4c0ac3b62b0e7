/* The borders of a city and its zones as GeoJSON, thinned for drawing on a worker. */
#include "atlas.h"
#include "base/formats/digits.h"
#include "io/process/worker.h"
#include "routes.h"
#include "zoning.h"

/* For the city, and again for all of its zones together. A ring keeps a few, however small. */
enum { VERTICES_AIM = 20000, RING_VERTICES_MIN = 4, RINGS_MAX = 5000 };

struct sketch {
    const struct city *city;
    const struct zone *zones;
    size_t zone_count;
    GString *text;
    size_t rings;
};

static size_t shape_vertex_count(const struct shape *shape)
{
    size_t count = 0;
    for (size_t ring = 0; ring < shape_ring_count(shape); ring++)
        count += shape_ring_size(shape, ring);
    return count;
}

static void sketch_ring(GString *text, const struct shape *shape, size_t ring, size_t stride)
{
    size_t size = shape_ring_size(shape, ring);
    size_t kept = MAX(MIN(size, RING_VERTICES_MIN), size / stride);
    for (size_t i = 0; i <= kept; i++) {
        struct point point = shape_vertex(shape, ring, i % kept * size / kept);
        text_append_decimal(g_string_append(text, i ? "],[" : "[["), point.lon, 5);
        text_append_decimal(g_string_append_c(text, ','), point.lat, 5);
    }
    g_string_append(text, "]]");
}

static void sketch_feature(struct sketch *sketch, const json_t *settings, const struct shape *shape,
                           size_t stride)
{
    json_auto_t *properties = json_pack("{s:s, s:s, s:s}", "id", json_get_text(settings, "id"),
                                        "name", json_get_text(settings, "name"), "kind",
                                        json_get_text(settings, "kind") ?: "city");
    g_autofree char *named = json_text(properties);
    g_string_append_printf(sketch->text,
                           "%s{\"type\":\"Feature\",\"properties\":%s,\"geometry\":{\"type\":"
                           "\"MultiLineString\",\"coordinates\":[",
                           sketch->rings ? "," : "", named);
    for (size_t ring = 0;
         ring < shape_ring_count(shape) && (ring == 0 || sketch->rings < RINGS_MAX);
         ring++, sketch->rings++)
        sketch_ring(g_string_append(sketch->text, ring ? "," : ""), shape, ring, stride);
    g_string_append(sketch->text, "]}}");
}

static void sketch_draw(struct request *request)
{
    struct sketch *sketch = request->state;
    const struct city *city = sketch->city;
    const struct zone *zones = sketch->zones;
    sketch->text = g_string_new("{\"type\":\"FeatureCollection\",\"features\":[");
    sketch_feature(sketch, city->settings, city->shape,
                   1 + shape_vertex_count(city->shape) / VERTICES_AIM);

    size_t vertices = 0;
    for (size_t i = 0; i < sketch->zone_count; i++)
        vertices += shape_vertex_count(zones[i].shape);
    for (size_t i = 0; i < sketch->zone_count; i++)
        sketch_feature(sketch, zones[i].settings, zones[i].shape, 1 + vertices / VERTICES_AIM);
    g_string_append(sketch->text, "]}");
}

static struct next sketch_on_drawn(struct request *request)
{
    g_autoptr(GString) text = ((struct sketch *)request->state)->text;
    return reply_with(request, &(struct reply){ 200, PROBLEM_none, "application/geo+json",
                                                text->str, text->len });
}

struct next sketch_get(struct request *request, const void *input)
{
    const struct city *city = city_named(request);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    size_t count = 0;
    const struct zone *zones = zoning_list(city->id, &count);
    struct arena *arena = &request->arena;
    struct sketch *sketch = request->state = ARENA_NEW(arena, struct sketch, 1);
    *sketch =
        (struct sketch){ cities_held(city, 1, arena), zones_held(zones, count, arena), count };
    return await_work(request, sketch_draw, sketch_on_drawn);
}
