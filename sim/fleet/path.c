/* Measures paths and walks them. Over a few kilometres, the Earth is flat enough. */
#include "fleet/path.h"

#include <stdint.h>

/* A rider walks this far to a car in the street. A car must leave the street for a place that is
 * further, or the service would refuse its steps there. */
enum { KERB_M = 100 };

static struct point path_at(const GArray *path, size_t index)
{
    return g_array_index(path, struct point, index);
}

GArray *path_new(struct point start)
{
    return g_array_append_val(g_array_new(false, false, sizeof start), start);
}

/* Reads one number of a polyline, in degrees. It is written five bits to a letter, the lowest
 * first, and the lowest of all is its sign. */
static double polyline_read(const char **text)
{
    uint32_t bits = 0;
    for (int shift = 0; **text && shift < 32; shift += 5) {
        uint32_t letter = *(*text)++ - '?';
        bits |= (letter & 31) << shift;
        if (letter < 32)
            break;
    }
    return (int32_t)(bits & 1 ? ~(bits >> 1) : bits >> 1) / 1e5;
}

GArray *path_along(struct point from, const char *polyline, struct point to)
{
    GArray *path = path_new(from);
    for (struct point point = { 0 }; polyline && *polyline;) {
        point.lat += polyline_read(&polyline);
        point.lon += polyline_read(&polyline);
        g_array_append_val(path, point);
    }
    if (!polyline || point_distance_m(path_at(path, path->len - 1), to) > KERB_M)
        g_array_append_val(path, to);
    return path;
}

double path_length_m(const GArray *path)
{
    double length_m = 0;
    for (size_t i = 1; i < path->len; i++)
        length_m += point_distance_m(path_at(path, i - 1), path_at(path, i));
    return length_m;
}

static struct pose pose_between(struct point from, struct point to, double share)
{
    double north = to.lat - from.lat;
    double east = remainder(to.lon - from.lon, 360);
    double heading = atan2(east * cos(from.lat * RADIANS_PER_DEGREE), north);
    return (struct pose){ { from.lat + share * north, remainder(from.lon + share * east, 360) },
                          fmod(heading / RADIANS_PER_DEGREE + 360, 360) };
}

struct pose path_pose(const GArray *path, double distance_m)
{
    struct pose pose = { path_at(path, 0) };
    for (size_t i = 1; i < path->len && distance_m > 0; i++) {
        double step_m = point_distance_m(path_at(path, i - 1), path_at(path, i));
        if (step_m > 0)
            pose =
                pose_between(path_at(path, i - 1), path_at(path, i), MIN(distance_m / step_m, 1));
        distance_m -= step_m;
    }
    return pose;
}
