/* Tests shapes against a naive even-odd rule on the flat map, and with input that is meant to upset
 * S2. */
#include "unit.h"

#include "core/boundaries/outline.h"
#include "s2/shape.h"

#define BOX(west, south, east, north)                                                              \
    "[[" #west "," #south "],[" #east "," #south "],[" #east "," #north "],[" #west "," #north "]" \
    "]"

static const double margin_degrees = 3e-5; /* about three metres */

/* Takes the document. */
static struct shape *shape_try(json_t *document, char **fault)
{
    struct outline *outline = outline_read(document, fault);
    struct shape *shape = outline ? shape_build(outline, fault) : NULL;
    outline_free(outline);
    json_decref(document);
    return shape;
}

static struct shape *shape_from(json_t *document)
{
    char *fault = NULL;
    struct shape *shape = shape_try(document, &fault);
    if (!shape)
        fail_msg("%s", fault);
    return shape;
}

static void assert_refused(json_t *document, const char *words)
{
    g_autofree char *fault = NULL;
    assert_null(shape_try(document, &fault));
    if (!strstr(fault, words))
        fail_msg("wanted \"%s\" in \"%s\"", words, fault);
}

static json_t *multipolygon_new(json_t *polygons)
{
    return json_pack("{ss so}", "type", "MultiPolygon", "coordinates", polygons);
}

static json_t *multipolygon_parse(const char *polygons)
{
    g_autofree char *text = g_strdup_printf("[%s]", polygons);
    return multipolygon_new(json_loads(text, 0, NULL));
}

static json_t *public_document(const char *name)
{
    g_autofree char *path = unit_data_path(name);
    return json_load_file(path, 0, NULL);
}

/* The oracle is every edge of the source, ring after ring. */
struct edge {
    struct point from, to;
    bool ends_ring, in_hole, ends_polygon;
};

static struct point ring_point(const json_t *ring, size_t index)
{
    const json_t *position = json_array_get(ring, index % json_array_size(ring));
    return (struct point){ json_number_value(json_array_get(position, 1)),
                           json_number_value(json_array_get(position, 0)) };
}

static void oracle_add_polygon(GArray *edges, const json_t *rings)
{
    for (size_t i = 0; i < json_array_size(rings); i++) {
        const json_t *ring = json_array_get(rings, i);
        for (size_t j = 0, count = json_array_size(ring); j < count; j++) {
            struct edge edge = { ring_point(ring, j), ring_point(ring, j + 1), j + 1 == count,
                                 i > 0 };
            edge.ends_polygon = edge.ends_ring && i + 1 == json_array_size(rings);
            g_array_append_val(edges, edge);
        }
    }
}

static void oracle_add(GArray *edges, const json_t *object)
{
    const json_t *features = json_object_get(object, "features");
    for (size_t i = 0; i < json_array_size(features); i++)
        oracle_add(edges, json_array_get(features, i));
    const json_t *geometry = json_object_get(object, "geometry") ?: object;
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    if (g_strcmp0(json_string_value(json_object_get(geometry, "type")), "Polygon") == 0)
        oracle_add_polygon(edges, coordinates);
    else
        for (size_t i = 0; i < json_array_size(coordinates); i++)
            oracle_add_polygon(edges, json_array_get(coordinates, i));
}

static bool edge_is_near(const struct edge *edge, struct point point)
{
    double squeeze = cos(point.lat * RADIANS_PER_DEGREE);
    double x = (point.lon - edge->from.lon) * squeeze, y = point.lat - edge->from.lat;
    double east = (edge->to.lon - edge->from.lon) * squeeze, north = edge->to.lat - edge->from.lat;
    double along = fmax(0, fmin(1, (x * east + y * north) / (east * east + north * north + 1e-30)));
    return hypot(x - along * east, y - along * north) < margin_degrees;
}

static bool edge_is_east_of(const struct edge *edge, struct point point)
{
    struct point from = edge->from, to = edge->to;
    return (from.lat > point.lat) != (to.lat > point.lat) &&
           point.lon <
               from.lon + (point.lat - from.lat) / (to.lat - from.lat) * (to.lon - from.lon);
}

/* False if the point is too near an edge to say. */
static bool oracle_decide(const GArray *edges, struct point point, bool *inside)
{
    bool in_ring = false, in_polygon = false;
    *inside = false;
    for (size_t i = 0; i < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        if (point.lat > MIN(edge->from.lat, edge->to.lat) - margin_degrees &&
            point.lat < MAX(edge->from.lat, edge->to.lat) + margin_degrees) {
            if (edge_is_near(edge, point))
                return false;
            in_ring ^= edge_is_east_of(edge, point);
        }
        if (!edge->ends_ring)
            continue;
        in_polygon = edge->in_hole ? in_polygon && !in_ring : in_ring;
        *inside |= edge->ends_polygon && in_polygon;
        in_ring = false;
    }
    return true;
}

/* Returns a point from metres to tens of kilometres off some edge, since that is where mistakes
 * would be. */
static struct point point_around(GRand *random, const GArray *edges)
{
    struct edge edge = g_array_index(edges, struct edge, g_rand_int_range(random, 0, edges->len));
    double along = g_rand_double(random), reach = pow(10, g_rand_double_range(random, -4, -0.5));
    double lat = edge.from.lat + along * (edge.to.lat - edge.from.lat);
    double lon = edge.from.lon + along * (edge.to.lon - edge.from.lon);
    return (struct point){ lat + g_rand_double_range(random, -reach, reach),
                           remainder(lon + g_rand_double_range(random, -reach, reach), 360) };
}

static struct shape *shape_round_trip(struct shape *shape)
{
    size_t size;
    g_autofree void *bytes = shape_encode(shape, &size);
    struct shape *copy = shape_decode(bytes, size);
    assert_non_null(copy);
    assert_true(shape_area_m2(copy) == shape_area_m2(shape));
    shape_free(shape);
    return copy;
}

/* Frees the shape, after comparing a decoded copy of it with the oracle. Returns how many of the
 * points were inside. */
static int oracle_compare(struct shape *shape, const json_t *document, GRand *random, int points)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct edge));
    oracle_add(edges, document);
    shape = shape_round_trip(shape);
    int inside_count = 0;
    while (points-- > 0) {
        struct point point = point_around(random, edges);
        bool inside;
        if (!oracle_decide(edges, point, &inside))
            continue;
        if (shape_contains(shape, point) != inside)
            fail_msg("[%.7f, %.7f] should be %s", point.lon, point.lat, inside ? "in" : "out");
        assert_true(!inside || box_distance_m(shape_box(shape), point) == 0);
        inside_count += inside;
    }
    shape_free(shape);
    return inside_count;
}

static void public_boundaries_agree_with_the_oracle(void **state)
{
    g_autofree char *folder = unit_data_path("boundaries");
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; (file = g_dir_read_name(files));) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        g_autofree char *path = g_build_filename(folder, file, NULL);
        json_t *document = json_load_file(path, 0, NULL);
        assert_true(oracle_compare(shape_from(json_incref(document)), document, random, 2000) >
                    100);
        json_decref(document);
    }
}

/* On a coarse grid, rings touch, overlap and run back over themselves all the time. */
static json_t *junk_ring(GRand *random, struct point origin, double step)
{
    json_t *ring = json_array();
    for (int count = g_rand_int_range(random, 1, 10); count > 0; count--) {
        double lon = origin.lon + step * g_rand_int_range(random, -2, 3);
        double lat = origin.lat + step / 2 * g_rand_int_range(random, -2, 3);
        json_array_append_new(ring, json_pack("[ff]", lon, CLAMP(lat, -90, 90)));
    }
    return ring;
}

static json_t *junk_document(GRand *random, struct point origin, double step)
{
    json_t *polygons = json_array();
    for (int i = g_rand_int_range(random, 1, 4); i > 0; i--) {
        json_t *rings = json_array();
        for (int j = g_rand_int_range(random, 1, 4); j > 0; j--)
            json_array_append_new(rings, junk_ring(random, origin, step));
        json_array_append_new(polygons, rings);
    }
    return multipolygon_new(polygons);
}

static void junk_rings_agree_with_the_oracle(void **state)
{
    static const struct point origins[] = { { 0, 0 }, { 40.7, -74 }, { -70, 45 } };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 300; i++) {
        json_t *document = junk_document(random, origins[i % 3], i % 2 ? 0.001 : 0.1);
        g_autofree char *fault = NULL;
        struct shape *shape = shape_try(json_incref(document), &fault);
        if (shape)
            oracle_compare(shape, document, random, 100);
        else
            assert_non_null(strstr(fault, " area"));
        json_decref(document);
    }
}

static void junk_of_any_size_in_awkward_places_never_aborts(void **state)
{
    static const struct point origins[] = {
        { 0, 0 }, { 90, 0 }, { -90, 180 }, { 0, -180 }, { 35.264389682754654, 45 }
    };
    static const double steps[] = { 1e-300, 1e-14, 1e-9, 3e-6, 1e-5, 1e-3 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 610; i++) {
        double step = i < 600 ? steps[i % G_N_ELEMENTS(steps)] : 90;
        g_autofree char *fault = NULL;
        struct shape *shape =
            shape_try(junk_document(random, origins[i % G_N_ELEMENTS(origins)], step), &fault);
        assert_true(!shape != !fault);
        assert_true(!shape || step == 90 || shape_area_m2(shape) < 1e6);
        shape_free(shape ? shape_round_trip(shape) : NULL);
    }
}

/* Takes the document. The inside point must also be clear of any border. */
static void assert_divides(json_t *document, struct point inside, struct point outside)
{
    struct shape *shape = shape_from(document);
    assert_true(shape_contains(shape, inside));
    assert_false(shape_border_is_near(shape, inside, 1000));
    assert_false(shape_contains(shape, outside));
    shape_free(shape);
}

static void polygons_mean_what_their_authors_meant(void **state)
{
    static const struct {
        const char *polygons;
        struct point inside, outside;
    } cases[] = {
        /* A shared border leaves no seam, even with a corner on one side only. */
        { "[" BOX(0, 50, 3, 51) "],[" BOX(0.37, 51, 2.11, 52) "]", { 51, 1.234 }, { 51.5, 0.2 } },
        { "[" BOX(170, 0, 180, 9) "],[" BOX(-180, 1, -170, 7) "]", { 5, 180 }, { 5, 0 } },
        /* A hole that pokes out adds nothing, and takes nothing from another polygon. */
        { "[" BOX(0, 0, 2, 2) "," BOX(1, 1, 3, 3) "]", { 0.5, 0.5 }, { 2.5, 2.5 } },
        { "[" BOX(0, 0, 2, 2) "," BOX(1, 1, 3, 3) "],[" BOX(2, 2, 4, 4) "]",
          { 2.5, 2.5 },
          { 1.5, 1.5 } },
        { "[" BOX(-180, -60, 180, 60) "]", { 0, 180 }, { 60.0001, 33 } },
        { "[" BOX(-180, -90, 180, 90) "]", { 10, -180 }, { 90, 0 } },
        { "[[[-180,-90],[-180,-70],[0,-65],[180,-70],[180,-90]]]", { -89, 180 }, { -60, 0 } },
        { "[" BOX(0, -90, 180, 90) "]", { 0, 90 }, { 0, -90 } },
        { "[[[-100,0],[0,0],[100,0],[100,9],[0,9],[-100,9]]]", { 5, 0 }, { 5, 180 } },
        { "[" BOX(359, 51, 1, 52) "]", { 51.5, 0 }, { 51.5, 180 } },
        { "[" BOX(10, 20, 11, 21) "],[" BOX(-170, -20, -169, -21) "]", { 20.5, 10.5 }, { 0, 0 } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_divides(multipolygon_parse(cases[i].polygons), cases[i].inside, cases[i].outside);
}

static void public_files_keep_their_meaning(void **state)
{
    static const struct {
        const char *name;
        struct point inside, outside;
    } cases[] = {
        { "antimeridian_cases/split.json", { 45, 180 }, { 45, 0 } },
        { "antimeridian_cases/over-180.json", { 45, -175 }, { 45, -165 } },
        { "antimeridian_cases/multi-split.json", { -45, -180 }, { 0, 180 } },
        { "antimeridian_cases/one-hole.json", { 42, 180 }, { 50, 180 } },
        { "boundaries/fiji.geojson", { -16.82, -179.93 }, { -17, 0 } },
        { "boundaries/south_africa_lesotho.geojson", { -29.5, 28.2 }, { -26.5, 31.5 } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_divides(public_document(cases[i].name), cases[i].inside, cases[i].outside);

    struct shape *shape = shape_from(public_document("boundaries/south_africa_lesotho.geojson"));
    assert_false(shape_border_is_near(shape, (struct point){ -29.3, 27.5 }, 100e3));
    shape_free(shape);
}

static void what_has_no_area_is_refused(void **state)
{
    assert_refused(multipolygon_parse("[[[0,40],[1,41],[3,43]]]"), "no area");
    assert_refused(multipolygon_parse("[" BOX(0, 0, 1e-7, 1) "]"), "no area");
    assert_refused(multipolygon_parse("[" BOX(1, 1, 2, 2) "," BOX(0, 0, 3, 3) "]"), "no area");
}

static json_t *scribble(int count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    json_t *ring = json_array();
    while (count-- > 0) {
        double lon = g_rand_double(random) / 100, lat = g_rand_double(random) / 100;
        json_array_append_new(ring, json_pack("[ff]", lon, lat));
    }
    return multipolygon_new(json_pack("[[o]]", ring));
}

/* A bundle of long edges that never cross, 30 cm from a side with thousands of vertices. */
static json_t *rake(void)
{
    json_t *ring = json_array();
    for (int i = 0; i < 200; i++)
        json_array_append_new(ring, json_pack("[ff]", 10 + i % 2 * 0.02, 2e-6 - i * 1e-9));
    for (int i = 20000; i >= 0; i--)
        json_array_append_new(ring, json_pack("[ff]", 10 + i * 1e-6, -1e-6));
    return multipolygon_new(json_pack("[[o]]", ring));
}

static void tangles_are_refused(void **state)
{
    assert_refused(scribble(750), "cross each other too often");
    assert_refused(scribble(50000), "too many edges run together or meet");
    assert_refused(rake(), "too many edges run together, as near");
}

static void a_box_across_the_antimeridian_measures_right(void **state)
{
    struct shape *shape = shape_from(multipolygon_parse("[" BOX(179, 0, -179, 30) "]"));
    struct box box = shape_box(shape);
    assert_float_equal(box.west, 179, 1e-4);
    assert_float_equal(box.east, -179, 1e-4);
    assert_float_equal(box.north, 30, 1e-4);
    assert_float_equal((shape_area_m2(shape) / EARTH_RADIUS_M / METRES_PER_DEGREE), 1, 1e-5);
    for (int side = -1; side <= 1; side += 2) {
        struct point point = { 30 + side * 100 / METRES_PER_DEGREE, 179.9 };
        assert_true(shape_border_is_near(shape, point, 101));
        assert_false(shape_border_is_near(shape, point, 99));
    }
    shape_free(shape);
}

static void invalid_questions_get_false(void **state)
{
    static const struct point points[] = { { NAN, 0 }, { 0, NAN }, { INFINITY, 0 }, { 106, 10 } };
    struct shape *shape = shape_from(multipolygon_parse("[" BOX(0, 0, 1, 1) "]"));
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        assert_false(shape_contains(shape, points[i]) ||
                     shape_border_is_near(shape, points[i], 1e9));
    assert_false(shape_border_is_near(shape, (struct point){ 0, 0 }, NAN));
    assert_false(shape_border_is_near(shape, (struct point){ 0, 0 }, -1));
    assert_true(shape_border_is_near(shape, (struct point){ 0, 180 }, INFINITY));
    shape_free(shape);
}

static void damaged_bytes_do_not_decode(void **state)
{
    struct shape *shape = shape_from(multipolygon_parse("[" BOX(0, 0, 1, 1) "]"));
    size_t size;
    g_autofree guint8 *bytes = shape_encode(shape, &size);
    shape_free(shape);
    assert_null(shape_decode(NULL, 0));
    for (size_t i = 0; i < size; i++) {
        assert_null(shape_decode(bytes, i));
        bytes[i] ^= 1 << i % 8;
        assert_null(shape_decode(bytes, size));
        bytes[i] ^= 1 << i % 8;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_boundaries_agree_with_the_oracle),
        cmocka_unit_test(junk_rings_agree_with_the_oracle),
        cmocka_unit_test(junk_of_any_size_in_awkward_places_never_aborts),
        cmocka_unit_test(polygons_mean_what_their_authors_meant),
        cmocka_unit_test(public_files_keep_their_meaning),
        cmocka_unit_test(what_has_no_area_is_refused),
        cmocka_unit_test(tangles_are_refused),
        cmocka_unit_test(a_box_across_the_antimeridian_measures_right),
        cmocka_unit_test(invalid_questions_get_false),
        cmocka_unit_test(damaged_bytes_do_not_decode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
