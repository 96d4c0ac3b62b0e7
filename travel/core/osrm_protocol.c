/* Speaks version 1 of OSRM's HTTP API, in which points have their longitude first. */
#include "travel/core/osrm_protocol.h"

#include "api/json.h"

/* OSRM snaps a point to the nearest road however far that is, even from beyond the map's edge. A
 * point that it moves further than this counts as off the map. */
static const double snap_max_m = 300;

/* The bounds of a believable route, compared with the straight line. They leave room for a ferry or
 * a fjord. */
static const double fastest_mps = 70, slowest_mps = 3, delay_max_s = 6 * 3600;
static const double detour_max = 4, way_round_max_m = 200000, rounding_m = 100;

static const char *const malformed = "its reply is not in OSRM's form";
static const char *const impossible = "its figures are impossible";

static void path_add_points(GString *path, const struct point *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(path, "%s%.6f,%.6f", path->str[path->len - 1] == '/' ? "" : ";",
                               points[i].lon, points[i].lat);
}

static void path_add_indices(GString *path, const char *option, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(path, "%s%zu", i == 0 ? option : ";", first + i);
}

char *osrm_route_path(struct point from, struct point to, bool wants_line)
{
    GString *path = g_string_new("/route/v1/driving/");
    path_add_points(path, (struct point[]){ from, to }, 2);
    g_string_append_printf(path, "?generate_hints=false&overview=%s",
                           wants_line ? "full" : "false");
    return g_string_free(path, false);
}

char *osrm_table_path(const struct travel_table *table)
{
    GString *path = g_string_new("/table/v1/driving/");
    path_add_points(path, table->sources, table->source_count);
    path_add_points(path, table->destinations, table->destination_count);
    path_add_indices(path, "?generate_hints=false&sources=", 0, table->source_count);
    path_add_indices(path, "&destinations=", table->source_count, table->destination_count);
    return g_string_free(path, false);
}

static bool reply_is_ok(int status, const json_t *reply)
{
    return status == 200 && g_strcmp0(json_get_text(reply, "code"), "Ok") == 0;
}

/* Explains a refusal, or returns NULL if the points are off the map and OSRM itself is well. OSRM's
 * own message is never passed on, since it may quote the points, and positions must stay out of the
 * logs. */
static const char *refusal_fault(int status, const json_t *reply)
{
    static const char *const off_map[] = { "NoRoute", "NoTable", "NoSegment", NULL };
    const char *code = json_get_text(reply, "code");
    if (code && g_strv_contains(off_map, code))
        return NULL;
    if (g_strcmp0(code, "TooBig") == 0 || status == 414)
        return "it takes fewer points than osrm-table-size";
    if (status == 401 || status == 403)
        return "it refuses the credentials in osrm-url";
    if (status == 429 || status >= 500)
        return "it is failing or overloaded";
    return status == 200 ? malformed : "it does not understand the request; check osrm-url";
}

/* Returns where OSRM snapped each of `count` points, for g_free(), or NULL if the reply does not
 * say. */
static struct point *waypoints_read(const json_t *waypoints, size_t count)
{
    if (json_array_size(waypoints) != count)
        return NULL;
    g_autofree struct point *points = g_new0(struct point, count);
    for (size_t i = 0; i < count; i++)
        if (json_unpack(json_array_get(waypoints, i), "{s:[FF]}", "location", &points[i].lon,
                        &points[i].lat) != 0 ||
            !point_is_valid(points[i]))
            return NULL;
    return g_steal_pointer(&points);
}

static bool snap_is_near(struct point asked, struct point snapped)
{
    return point_distance_m(asked, snapped) <= snap_max_m;
}

static bool duration_is_possible(double duration_s, double straight_m)
{
    return duration_s >= fmax(0, straight_m - rounding_m) / fastest_mps &&
           duration_s <= straight_m / slowest_mps + delay_max_s;
}

static bool leg_is_possible(struct leg leg, double straight_m)
{
    return duration_is_possible(leg.duration_s, straight_m) &&
           leg.distance_m >= fmax(0, 0.99 * straight_m - rounding_m) &&
           leg.distance_m <= straight_m * detour_max + way_round_max_m;
}

const char *osrm_route_read(int status, const json_t *reply, struct point from, struct point to,
                            struct leg *leg)
{
    if (!reply_is_ok(status, reply))
        return refusal_fault(status, reply);
    struct leg found = { 0 };
    g_autofree struct point *ends = waypoints_read(json_object_get(reply, "waypoints"), 2);
    if (!ends || json_unpack(json_object_get(reply, "routes"), "[{s:F, s:F}]", "distance",
                             &found.distance_m, "duration", &found.duration_s) != 0)
        return malformed;
    if (!snap_is_near(from, ends[0]) || !snap_is_near(to, ends[1]))
        return NULL;
    if (!leg_is_possible(found, point_distance_m(ends[0], ends[1])))
        return impossible;
    *leg = found;
    return NULL;
}

const char *osrm_route_line(const json_t *reply)
{
    return json_get_text(json_array_get(json_object_get(reply, "routes"), 0), "geometry");
}

static bool matrix_has_shape(const json_t *matrix, size_t rows, size_t columns)
{
    bool fits = json_array_size(matrix) == rows;
    for (size_t i = 0; fits && i < rows; i++)
        fits = json_array_size(json_array_get(matrix, i)) == columns;
    return fits;
}

/* Returns INFINITY if there is no route, and NAN if the figure is impossible. */
static double cell_duration_s(const json_t *cell, struct point from, struct point to)
{
    if (json_is_null(cell))
        return INFINITY;
    double duration_s = json_is_number(cell) ? json_number_value(cell) : NAN;
    return duration_is_possible(duration_s, point_distance_m(from, to)) ? duration_s : NAN;
}

/* An impossible figure is left out. If most are impossible, the rest are not believed either. */
static const char *travel_table_fill(struct travel_table *table, const json_t *matrix,
                                     const struct point *sources, const struct point *destinations)
{
    size_t columns = table->destination_count;
    size_t cells = table->source_count * columns;
    size_t odd = 0;
    g_autofree double *durations_s = g_new(double, cells);
    for (size_t i = 0; i < table->source_count; i++) {
        bool row_is_near = snap_is_near(table->sources[i], sources[i]);
        for (size_t j = 0; j < columns; j++) {
            const json_t *cell = json_array_get(json_array_get(matrix, i), j);
            double duration_s = cell_duration_s(cell, sources[i], destinations[j]);
            bool is_near = row_is_near && snap_is_near(table->destinations[j], destinations[j]);
            odd += isnan(duration_s) ? 1 : 0;
            durations_s[i * columns + j] = is_near ? duration_s : NAN;
        }
    }
    if (2 * odd > cells)
        return impossible;
    g_free(table->durations_s);
    table->durations_s = g_steal_pointer(&durations_s);
    return NULL;
}

const char *osrm_table_read(int status, const json_t *reply, struct travel_table *table)
{
    if (!reply_is_ok(status, reply))
        return refusal_fault(status, reply);
    const json_t *matrix = json_object_get(reply, "durations");
    g_autofree struct point *sources =
        waypoints_read(json_object_get(reply, "sources"), table->source_count);
    g_autofree struct point *destinations =
        waypoints_read(json_object_get(reply, "destinations"), table->destination_count);
    if (!sources || !destinations ||
        !matrix_has_shape(matrix, table->source_count, table->destination_count))
        return malformed;
    return travel_table_fill(table, matrix, sources, destinations);
}
