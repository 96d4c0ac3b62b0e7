/* Walks a GeoJSON document for its polygons. It tracks its path within the document, so that a
 * message can say where a fault is. */
#include "core/boundaries/outline.h"

#include "api/json.h"
#include "core/boundaries/ring.h"

#define HOW_TO_CONVERT "convert the file with `ogr2ogr -t_srs EPSG:4326 out.geojson in.geojson`"

enum { MAX_QUOTED_CHARACTERS = 60 };

struct reader {
    GArray *rings;
    size_t vertex_count;
    int depth;
    GString *path;
    char *fault;
    char *first_ignored; /* the explanation, should the document hold no area at all */
};

typedef bool read_function(struct reader *reader, const json_t *value);

static char *reader_message(const struct reader *reader, const char *text)
{
    return g_strconcat(reader->path->str, reader->path->len > 0 ? ": " : "", text, NULL);
}

G_GNUC_PRINTF(2, 3) static bool reader_refuse(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    reader->fault = reader_message(reader, text);
    return false;
}

static bool reader_ignore(struct reader *reader, const char *why)
{
    if (!reader->first_ignored)
        reader->first_ignored = reader_message(reader, why);
    return true;
}

static const char *value_kind(const json_t *value)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    return value ? kinds[json_typeof(value)] : "nothing";
}

static bool reader_expected(struct reader *reader, const char *wanted, const json_t *found)
{
    return reader_refuse(reader, "expected %s, found %s", wanted, value_kind(found));
}

/* Returns the start of a text from the document, short enough to quote in a message. */
static char *text_excerpt(const char *text)
{
    return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MAX_QUOTED_CHARACTERS));
}

/* Reading ends at the first fault, so only success needs to restore the path. */
static void path_enter_member(struct reader *reader, const char *name)
{
    g_string_append_printf(reader->path, "%s%s", reader->path->len > 0 ? "." : "", name);
}

static void path_enter_element(struct reader *reader, size_t index)
{
    g_string_append_printf(reader->path, "[%zu]", index);
}

static bool member_read(struct reader *reader, const json_t *object, const char *name,
                        read_function *read)
{
    size_t length = reader->path->len;
    path_enter_member(reader, name);
    bool ok = read(reader, json_object_get(object, name));
    g_string_truncate(reader->path, length);
    return ok;
}

static bool elements_read(struct reader *reader, const json_t *array, size_t first, size_t end,
                          read_function *read)
{
    size_t length = reader->path->len;
    for (size_t i = first; i < end; i++) {
        path_enter_element(reader, i);
        if (!read(reader, json_array_get(array, i)))
            return false;
        g_string_truncate(reader->path, length);
    }
    return true;
}

static bool array_read(struct reader *reader, const json_t *array, const char *wanted,
                       read_function *read)
{
    if (!json_is_array(array))
        return reader_expected(reader, wanted, array);
    return elements_read(reader, array, 0, json_array_size(array), read);
}

static struct point position_point(const json_t *position)
{
    return (struct point){ .lon = json_number_value(json_array_get(position, 0)),
                           .lat = json_number_value(json_array_get(position, 1)) };
}

/* Longitudes may run on past 180, as they do on a web map that was scrolled across it. */
static bool point_check(struct reader *reader, struct point point)
{
    if (fabs(point.lon) > 360 || fabs(point.lat) > 360)
        return reader_refuse(reader,
                             "[%.10g, %.10g] is not in degrees; if it is projected, " HOW_TO_CONVERT
                             ", adding -s_srs if it names no crs",
                             point.lon, point.lat);
    if (fabs(point.lat) > 90)
        return reader_refuse(reader, "latitude %.15g is out of range; GeoJSON puts longitude first",
                             point.lat);
    return true;
}

static bool position_check(struct reader *reader, const json_t *position)
{
    if (!json_is_array(position))
        return reader_expected(reader, "a position, [longitude, latitude]", position);
    for (size_t i = 0; i < 2; i++) {
        if (json_is_number(json_array_get(position, i)))
            continue;
        path_enter_element(reader, i);
        return reader_expected(reader, i == 0 ? "a number for longitude" : "a number for latitude",
                               json_array_get(position, i));
    }
    return point_check(reader, position_point(position));
}

static bool reader_refuse_edge(struct reader *reader, const struct point *corners, size_t count,
                               size_t index)
{
    path_enter_element(reader, index);
    return reader_refuse(
        reader,
        "the edge from longitude %.10g to %.10g could go either way round the "
        "Earth; add positions so that no edge spans over 180 degrees, and to cross "
        "the antimeridian, cut the polygon there or count on (190 for -170)",
        corners[index].lon, corners[(index + 1) % count].lon);
}

static bool reader_refuse_size(struct reader *reader)
{
    return reader_refuse(reader,
                         "the boundary has over %d vertices, counting one for every few "
                         "kilometres of a long edge; simplify it",
                         OUTLINE_MAX_VERTICES);
}

static bool ring_add(struct reader *reader, struct point *corners, size_t count, bool is_hole)
{
    size_t ambiguous;
    if (!ring_unwrap(corners, count, &ambiguous))
        return reader_refuse_edge(reader, corners, count, ambiguous);
    g_autoptr(GArray) vertices =
        ring_trace(corners, count, OUTLINE_MAX_VERTICES - reader->vertex_count);
    if (!vertices)
        return reader_refuse_size(reader);
    if (vertices->len < 3)
        return reader_ignore(reader, "a ring needs three different positions");
    if (reader->rings->len == OUTLINE_MAX_RINGS)
        return reader_refuse(reader,
                             "the boundary has over %d polygons and holes; merge or drop some",
                             OUTLINE_MAX_RINGS);

    struct outline_ring ring = { .is_hole = is_hole };
    ring.points = g_array_steal(vertices, &ring.point_count);
    g_array_append_val(reader->rings, ring);
    reader->vertex_count += ring.point_count;
    return true;
}

static bool ring_check(struct reader *reader, const json_t *ring)
{
    return array_read(reader, ring, "a ring, which is an array of positions", position_check);
}

static bool ring_read(struct reader *reader, const json_t *ring, bool is_hole)
{
    if (!ring_check(reader, ring))
        return false;
    size_t count = json_array_size(ring);
    g_autofree struct point *corners = g_new(struct point, count);
    for (size_t i = 0; i < count; i++)
        corners[i] = position_point(json_array_get(ring, i));
    return ring_add(reader, corners, count, is_hole);
}

static bool shell_read(struct reader *reader, const json_t *ring)
{
    return ring_read(reader, ring, false);
}

static bool hole_read(struct reader *reader, const json_t *ring)
{
    return ring_read(reader, ring, true);
}

static bool polygon_read(struct reader *reader, const json_t *rings)
{
    if (!json_is_array(rings))
        return reader_expected(reader, "an array of rings", rings);
    if (json_array_size(rings) == 0)
        return reader_ignore(reader, "the polygon has no rings");
    size_t rings_before = reader->rings->len;
    if (!elements_read(reader, rings, 0, 1, shell_read))
        return false;

    /* The holes of an ignored shell must not be cut out of the polygon before it. */
    bool has_shell = reader->rings->len > rings_before;
    return elements_read(reader, rings, 1, json_array_size(rings),
                         has_shell ? hole_read : ring_check);
}

static bool polygons_read(struct reader *reader, const json_t *polygons)
{
    return array_read(reader, polygons, "an array of polygons", polygon_read);
}

/* The names come as "EPSG:4326", as URNs and as URLs. EPSG 4979 is 4326 with heights. */
static bool crs_is_wgs84(const char *name)
{
    static const char *const codes[] = { "CRS84", "CRS84h", "WGS84", "84", "4326", "4979" };
    const char *code = name + strlen(name);
    while (code > name && g_ascii_isalnum(code[-1]))
        code--;
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (g_ascii_strcasecmp(code, codes[i]) == 0)
            return true;
    return false;
}

/* Returns the coordinate system that the `crs` member of an older GeoJSON document names, for
 * g_free(), or NULL if it names none. */
static char *crs_name(const json_t *crs)
{
    const json_t *properties = json_object_get(crs, "properties");
    const json_t *code = json_object_get(properties, "code");
    if (json_is_integer(code))
        return g_strdup_printf("EPSG:%" JSON_INTEGER_FORMAT, json_integer_value(code));
    const json_t *names[] = { crs, json_object_get(properties, "name"), code,
                              json_object_get(properties, "href") };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (json_is_string(names[i]))
            return g_strdup(json_string_value(names[i]));
    return NULL;
}

static bool crs_check(struct reader *reader, const json_t *crs)
{
    if (!crs || json_is_null(crs))
        return true;
    g_autofree char *name = crs_name(crs);
    if (!name)
        return reader_refuse(reader, "names no coordinate system; remove it if positions are WGS84 "
                                     "longitude and latitude");
    if (crs_is_wgs84(name))
        return true;
    g_autofree char *excerpt = text_excerpt(name);
    return reader_refuse(reader, "\"%s\" is not WGS84 longitude and latitude; " HOW_TO_CONVERT,
                         excerpt);
}

static read_function object_read;

static bool geometry_read(struct reader *reader, const json_t *geometry)
{
    if (json_is_null(geometry))
        return reader_ignore(reader, "the geometry is null");
    return object_read(reader, geometry);
}

static bool geometries_read(struct reader *reader, const json_t *geometries)
{
    return array_read(reader, geometries, "an array of geometries", geometry_read);
}

static bool features_read(struct reader *reader, const json_t *features)
{
    return array_read(reader, features, "an array of features", object_read);
}

static const struct object_type {
    const char *name;
    const char *member;
    read_function *read;
    const char *why_ignored;
} object_types[] = {
    { "FeatureCollection", "features", features_read },
    { "Feature", "geometry", geometry_read },
    { "GeometryCollection", "geometries", geometries_read },
    { "MultiPolygon", "coordinates", polygons_read },
    { "Polygon", "coordinates", polygon_read },
    { "MultiLineString", .why_ignored = "a MultiLineString has no inside, even if it is closed" },
    { "LineString", .why_ignored = "a LineString has no inside, even if it is closed" },
    { "MultiPoint", .why_ignored = "a MultiPoint has no inside" },
    { "Point", .why_ignored = "a Point has no inside" },
};

/* Some publishers leave out the type of their features. */
static const char *object_type_name(const json_t *object)
{
    const json_t *name = json_object_get(object, "type");
    return !name && json_object_get(object, "geometry") ? "Feature" : json_string_value(name);
}

static const struct object_type *object_type_find(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(object_types); i++)
        if (g_ascii_strcasecmp(name, object_types[i].name) == 0)
            return &object_types[i];
    return NULL;
}

static bool type_refuse(struct reader *reader, const json_t *name)
{
    static const char wanted[] = "a GeoJSON type such as \"Polygon\" or \"FeatureCollection\"";
    if (!json_is_string(name))
        return reader_expected(reader, wanted, name);
    g_autofree char *excerpt = text_excerpt(json_string_value(name));
    return reader_refuse(reader, "expected %s, found \"%s\"", wanted, excerpt);
}

static bool object_read(struct reader *reader, const json_t *object)
{
    if (!json_is_object(object))
        return reader_expected(reader, "a GeoJSON object", object);
    if (reader->depth == OUTLINE_MAX_NESTING)
        return reader_refuse(reader, "objects are nested over %d deep", OUTLINE_MAX_NESTING);
    const struct object_type *type = object_type_find(object_type_name(object));
    if (!type)
        return member_read(reader, object, "type", type_refuse);
    if (type->why_ignored)
        return reader_ignore(reader, type->why_ignored);

    reader->depth++;
    bool ok = member_read(reader, object, "crs", crs_check) &&
              member_read(reader, object, type->member, type->read);
    reader->depth--;
    return ok;
}

static bool document_read(struct reader *reader, const json_t *geojson)
{
    if (!object_read(reader, geojson))
        return false;
    if (reader->rings->len > 0)
        return true;
    return reader_refuse(reader, "%s; a boundary needs a Polygon or MultiPolygon with an area",
                         reader->first_ignored ?: "the document is empty");
}

struct outline *outline_read(const json_t *geojson, char **fault)
{
    g_autoptr(GArray) rings = g_array_new(false, false, sizeof(struct outline_ring));
    g_autoptr(GString) path = g_string_new(NULL);
    struct reader reader = { .rings = rings, .path = path };
    bool ok = document_read(&reader, geojson);
    g_free(reader.first_ignored);

    struct outline *outline = g_new(struct outline, 1);
    outline->rings = g_array_steal(rings, &outline->ring_count);
    if (ok)
        return outline;
    outline_free(outline);
    *fault = reader.fault;
    return NULL;
}

void outline_free(struct outline *outline)
{
    if (!outline)
        return;
    for (size_t i = 0; i < outline->ring_count; i++)
        g_free(outline->rings[i].points);
    g_free(outline->rings);
    g_free(outline);
}
