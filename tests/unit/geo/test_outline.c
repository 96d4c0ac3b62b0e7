/* Tests what the GeoJSON reader accepts, what it refuses and in which words, and how it traces
 * edges. */
#include "unit.h"

#include "core/boundaries/outline.h"
#include "core/boundaries/ring.h"

#define RING "[[0,0],[0.1,0],[0,0.1],[0,0]]"
#define POLYGON(rings) "{'type':'Polygon','coordinates':[" rings "]}"
#define FEATURE(geometry) "{'type':'Feature','geometry':" geometry "}"
#define FEATURES(features) "{'type':'FeatureCollection','features':[" features "]}"
#define WITH_CRS(crs) "{'type':'Polygon','crs':" crs ",'coordinates':[" RING "]}"
#define NAMED(name) "{'type':'name','properties':{'name':'" name "'}}"

/* Single quotes stand for double ones. */
static json_t *json_from(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *json = json_loads(quoted, JSON_DECODE_ANY, NULL);
    assert_non_null(json);
    return json;
}

/* Takes the reference to the document. Returns the fault, or NULL if the document is accepted. */
static char *fault_of(json_t *document)
{
    char *fault = NULL;
    struct outline *outline = outline_read(document, &fault);
    assert_true(!outline != !fault);
    assert_true(!fault || g_utf8_validate(fault, -1, NULL));
    outline_free(outline);
    json_decref(document);
    return fault;
}

/* A NULL pattern means that the document must be accepted. */
static void assert_verdict(json_t *document, const char *pattern)
{
    g_autofree char *fault = fault_of(document);
    if (pattern ? !fault || !g_pattern_match_simple(pattern, fault) : fault != NULL)
        fail_msg("wanted \"%s\", got \"%s\"", pattern ?: "no fault", fault ?: "no fault");
}

static void what_is_clear_is_accepted(void **state)
{
    static const char *const cases[] = {
        POLYGON("[[0,0],[0.1,0],[0,0.1]]"),
        POLYGON("[[0,0,5,6],[0.1,0,null],[0.1,0],[0,0.1],[0,0]]"),
        POLYGON(RING ",[],[[0,0],[0,0],[0,0],[0,0]]"),
        "{'type':'polygon','bbox':'no','coordinates':[" RING "]}",
        "{'type':'MultiPolygon','coordinates':[[],[" RING "],[[]," RING "]]}",
        FEATURES("{'geometry':" POLYGON(RING) "}"),
        FEATURES(FEATURE("null") "," FEATURE("{'type':'Point'}") "," POLYGON(RING)),
        WITH_CRS("null"),
        WITH_CRS("'EPSG:4326'"),
        WITH_CRS(NAMED("urn:ogc:def:crs:OGC:1.3:CRS84")),
        WITH_CRS(NAMED("http://www.opengis.net/def/crs/EPSG/0/4326")),
        WITH_CRS("{'type':'EPSG','properties':{'code':4326}}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *document = json_from(cases[i]);
        char *fault = NULL;
        struct outline *outline = outline_read(document, &fault);
        if (!outline || outline->ring_count != 1 || outline->rings[0].is_hole)
            fail_msg("%s: %s", cases[i], fault ?: "wrong rings");
        outline_free(outline);
        json_decref(document);
    }
}

static void a_refusal_names_the_place_and_the_fix(void **state)
{
    static const struct {
        const char *document, *fault;
    } cases[] = {
        { "[]", "expected a GeoJSON object, found an array" },
        { FEATURES(FEATURE("null") "," FEATURE(POLYGON("[[0,0],[1,0],[10.8,106.7]]"))),
          "features[1].geometry.coordinates[0][2]: latitude 106.7 is out of range; GeoJSON puts "
          "longitude first" },
        { POLYGON("[[797494,5827326]]"), "coordinates[0][0]: * not in degrees; *ogr2ogr*" },
        { POLYGON("[[1e308,0]]"), "coordinates[0][0]: * not in degrees; *" },
        { POLYGON(RING ",[[0,'1']]"), "coordinates[1][0][1]: *latitude, found a string" },
        { POLYGON("[],[7]"), "coordinates[1][0]: expected a position*" },
        { WITH_CRS(NAMED("EPSG:3857")), "crs: \"EPSG:3857\" is not WGS84*ogr2ogr*" },
        { WITH_CRS(NAMED("EPSG:14326")), "crs: * is not WGS84*" },
        { WITH_CRS("{}"), "crs: names no coordinate system; remove it*" },
        { FEATURES(POLYGON(RING) ",{'type':'Feature'}"), "features[1].geometry: *found nothing" },
        { POLYGON("[[-100,0],[100,0],[100,9],[-100,9]]"),
          "coordinates[0][0]: *-100 to 100*either way*" },
        { POLYGON("[[-179,-80],[179,-80],[179,80],[-179,80]]"), "*either way*" },
        { POLYGON("[[-170,80],[-60,80],[60,80],[170,80]]"), "coordinates[0][3]: *either way*" },
        { POLYGON("[[170,0],[180,0],[-180,0],[-170,5],[-180,9],[180,9]]"), "*either way*" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_verdict(json_from(cases[i].document), cases[i].fault);
}

static void long_text_is_cut_between_characters(void **state)
{
    g_autoptr(GString) text = g_string_new("x");
    for (int i = 0; i < 1000; i++)
        g_string_append(text, "ố");
    g_autofree char *fault = fault_of(json_pack("{ss}", "type", text->str));
    assert_true(strlen(fault) < 300);
    assert_verdict(json_pack("{ss ss}", "type", "Polygon", "crs", text->str), "crs: \"xố*");
}

/* The first row whose name fits decides. */
static const struct {
    const char *name, *fault;
} public_verdicts[] = {
    { "*_incorrect_geometry_data_type.*", "features[0].geometry: a LineString has no inside*" },
    { "*_less_three_unique_nodes.*", "features[0].geometry.coordinates[0]: a ring needs three*" },
    { "*_outside_lat_lon_boundaries.*", "features[0].geometry.coordinates[0][0]: *either way*" },
    { "*_crs_defined.*", "crs: *32632\" is not WGS84*" },
    { "*_null_geometry.*", "*: the geometry is null; *" },
    { "*_properties_is_*", "geometry: the geometry is null; *" },
    { "*_feature_no_properties.*", NULL },
    { "*_geometry_is_string.*", "geometry: expected a GeoJSON object, found a string" },
    { "*_wrong_geometry_key.*", "geometry: expected a GeoJSON object, found nothing" },
    { "*_nullfeature.*", "features[0]: expected a GeoJSON object, found null" },
    { "*_features_is_object.*", "features: expected an array*" },
    { "*_no_features_member.*", "features: expected an array*" },
    { "*_type_lowercase.*", "the document is empty; *" },
    { "valid_*_empty_*", "the document is empty; *" },
    { "*_id*", "geometry: a Point has no inside; *" },
    { "invalid_*type.*", "type: expected a GeoJSON type*" },
    { "*_mislabeled_point.*", "coordinates[0]: expected an array of rings*" },
    { "*_coordinates_string.*", "a Point has no inside; *" },
    { "invalid_geometry_coordinates_*", "coordinates*: expected *" },
    { "*_depth_*polygon.*", "coordinates[0][0]*: expected *" },
    { "*point.*", "a *Point has no inside; *" },
    { "*linestring.*", "*LineString has no inside*" },
    { "*_feature_with_bbox.*", "geometry: a LineString has no inside*" },
    { "invalid_geometry_bbox_*", "a Point has no inside; *" },
    { "problematic_*geometrycollection*", "geometries[0]: a Point has no inside; *" },
    { "valid_feature.*", "geometry: a Point has no inside; *" },
    { "valid_geometry.*", "a Point has no inside; *" },
    { "valid_geometry_3d_*", "a Point has no inside; *" },
    { "*", NULL },
};

static int folder_check(const char *root, const char *name)
{
    g_autofree char *folder = g_build_filename(root, name, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *file; (file = g_dir_read_name(files)); count++) {
        size_t row = 0;
        while (!g_pattern_match_simple(public_verdicts[row].name, file))
            row++;
        g_autofree char *path = g_build_filename(folder, file, NULL);
        assert_verdict(json_load_file(path, 0, NULL), public_verdicts[row].fault);
    }
    return count;
}

static void every_public_case_gets_its_verdict(void **state)
{
    g_autofree char *root = unit_data_path("geojson_cases");
    assert_int_equal(folder_check(root, "invalid_geometries"), 5);
    assert_int_equal(folder_check(root, "invalid_structure"), 28);
    assert_int_equal(folder_check(root, "problematic_geometries"), 15);
    assert_int_equal(folder_check(root, "problematic_structure"), 4);
    assert_int_equal(folder_check(root, "valid"), 22);
}

static json_t *polygon_repeating(const char *ring_text, int count)
{
    json_t *ring = json_from(ring_text), *rings = json_array();
    while (count-- > 0)
        json_array_append(rings, ring);
    json_decref(ring);
    return json_pack("{ss so}", "type", "Polygon", "coordinates", rings);
}

static json_t *polygon_nested(int depth)
{
    json_t *geometry = json_from(POLYGON(RING));
    while (--depth > 0)
        geometry = json_pack("{ss s[o]}", "type", "GeometryCollection", "geometries", geometry);
    return geometry;
}

static void the_limits_hold(void **state)
{
    assert_verdict(polygon_repeating(RING, OUTLINE_MAX_RINGS), NULL);
    assert_verdict(polygon_repeating(RING, OUTLINE_MAX_RINGS + 1), "*over 10000 polygons*");
    assert_verdict(polygon_repeating("[[0,40],[170,40],[90,50]]", 1000), "*over 250000 vertices*");
    assert_verdict(polygon_nested(OUTLINE_MAX_NESTING), NULL);
    assert_verdict(polygon_nested(OUTLINE_MAX_NESTING + 1), "*nested over 16 deep");
}

/* Returns the point halfway along the great circle between two others. */
static struct point geodesic_middle(struct point from, struct point to)
{
    double east = remainder(to.lon - from.lon, 360) * RADIANS_PER_DEGREE;
    double from_lat = from.lat * RADIANS_PER_DEGREE, to_lat = to.lat * RADIANS_PER_DEGREE;
    double x = cos(from_lat) + cos(to_lat) * cos(east), y = cos(to_lat) * sin(east);
    return (struct point){ atan2(sin(from_lat) + sin(to_lat), hypot(x, y)) / RADIANS_PER_DEGREE,
                           from.lon + atan2(y, x) / RADIANS_PER_DEGREE };
}

static void a_traced_edge_keeps_to_the_straight_line_in_both_directions(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        struct point ends[2];
        for (int j = 0; j < 2; j++)
            ends[j] = (struct point){ g_rand_double_range(random, -89, 89),
                                      g_rand_double_range(random, -90, 90) };
        g_autoptr(GArray) traced = ring_trace(ends, 2, SIZE_MAX);
        const struct point *at = (struct point *)traced->data;
        for (size_t j = 1; j <= traced->len / 2; j++) {
            struct point flat = { (at[j - 1].lat + at[j].lat) / 2,
                                  (at[j - 1].lon + at[j].lon) / 2 };
            assert_true(point_distance_m(flat, geodesic_middle(at[j - 1], at[j])) <=
                        RING_TOLERANCE_M);
            assert_true(point_distance_m(at[j], at[traced->len - j]) < 1e-6);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_clear_is_accepted),
        cmocka_unit_test(a_refusal_names_the_place_and_the_fix),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(every_public_case_gets_its_verdict),
        cmocka_unit_test(the_limits_hold),
        cmocka_unit_test(a_traced_edge_keeps_to_the_straight_line_in_both_directions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
