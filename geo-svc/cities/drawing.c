/* The route that gives the borders of a city and its zones as GeoJSON, for drawing on a map. A
 * worker thins them to a bounded number of vertices. */
#include "base/formats/digits.h"
#include "cities/address.h"
#include "cities/routes.h"
#include "io/process/worker.h"

/* The aim holds once for the city, and once for all of its zones together. However small a ring is,
 * it keeps a few vertices. */
enum { VERTICES_AIM = 20000, RING_VERTICES_MIN = 4, RINGS_MAX = 5000 };

struct drawing {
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

static void drawing_add_ring(GString *text, const struct shape *shape, size_t ring, size_t stride)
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

static void drawing_add_feature(struct drawing *drawing, const json_t *settings,
                                const struct shape *shape, size_t stride)
{
    json_auto_t *properties = json_pack("{s:s, s:s, s:s}", "id", json_get_text(settings, "id"),
                                        "name", json_get_text(settings, "name"), "kind",
                                        json_get_text(settings, "kind") ?: "city");
    g_autofree char *named = json_text(properties);
    g_string_append_printf(drawing->text,
                           "%s{\"type\":\"Feature\",\"properties\":%s,\"geometry\":{\"type\":"
                           "\"MultiLineString\",\"coordinates\":[",
                           drawing->rings ? "," : "", named);
    for (size_t ring = 0;
         ring < shape_ring_count(shape) && (ring == 0 || drawing->rings < RINGS_MAX);
         ring++, drawing->rings++)
        drawing_add_ring(g_string_append(drawing->text, ring ? "," : ""), shape, ring, stride);
    g_string_append(drawing->text, "]}}");
}

static void drawing_run(struct request *request)
{
    struct drawing *drawing = request->state;
    const struct city *city = drawing->city;
    const struct zone *zones = drawing->zones;
    drawing->text = g_string_new("{\"type\":\"FeatureCollection\",\"features\":[");
    drawing_add_feature(drawing, city->settings, city->shape,
                        1 + shape_vertex_count(city->shape) / VERTICES_AIM);

    size_t vertices = 0;
    for (size_t i = 0; i < drawing->zone_count; i++)
        vertices += shape_vertex_count(zones[i].shape);
    for (size_t i = 0; i < drawing->zone_count; i++)
        drawing_add_feature(drawing, zones[i].settings, zones[i].shape,
                            1 + vertices / VERTICES_AIM);
    g_string_append(drawing->text, "]}");
}

static struct next drawing_on_done(struct request *request)
{
    g_autoptr(GString) text = ((struct drawing *)request->state)->text;
    return reply_with(request, &(struct reply){ 200, PROBLEM_none, "application/geo+json",
                                                text->str, text->len });
}

struct next city_outline_get(struct request *request, const void *input)
{
    const struct city *city = city_named(request);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    size_t count = 0;
    const struct zone *zones = zones_of_city(city->id, &count);
    struct arena *arena = &request->arena;
    struct drawing *drawing = request->state = ARENA_NEW(arena, struct drawing, 1);
    *drawing =
        (struct drawing){ cities_retain(city, 1, arena), zones_retain(zones, count, arena), count };
    return await_work(request, drawing_run, drawing_on_done);
}
