/* Decides which way round the Earth a ring's edges go, and subdivides the long ones. */
#include "core/boundaries/ring.h"

/* A ring is taken to cross the antimeridian only if its crossing edges are this short, and it is no
 * taller than this. People also write -179 to 179 to mean "everywhere", which must not become a
 * thin strip. */
static const double max_jump_degrees = 45;
static const double max_jumping_height_degrees = 60;

/* Rings stop 11 m short of the poles, which gives S2 a point known to be outside them all. */
static const double max_lat = 89.9999;

/* Meridians and the equator are geodesics already, but S2 cannot join opposite points. */
static const double max_step_degrees = 5;

/* A jump is an edge whose longitudes are over 180 degrees apart. */
struct jumps {
    size_t count;
    size_t first;
    size_t full_turns; /* from -180 to 180, or back */
    int net_turns;     /* round the poles, were every jump taken the short way */
    bool any_is_long;  /* even the short way */
};

/* Returns the whole turns to add to an edge's far longitude so that the edge goes the short way. */
static int edge_turns(double from_lon, double to_lon)
{
    return fabs(to_lon - from_lon) <= 180 ? 0 : to_lon < from_lon ? 1 : -1;
}

static struct jumps ring_jumps(const struct point *corners, size_t count)
{
    struct jumps jumps = { 0 };
    for (size_t i = 0; i < count; i++) {
        double from_lon = corners[i].lon, to_lon = corners[(i + 1) % count].lon;
        int turns = edge_turns(from_lon, to_lon);
        if (turns == 0)
            continue;
        if (jumps.count++ == 0)
            jumps.first = i;
        double short_degrees = fabs(to_lon + 360 * turns - from_lon);
        jumps.full_turns += short_degrees == 0;
        jumps.any_is_long |= short_degrees > max_jump_degrees;
        jumps.net_turns += turns;
    }
    return jumps;
}

static double ring_height_degrees(const struct point *corners, size_t count)
{
    double south = 90, north = -90;
    for (size_t i = 0; i < count; i++) {
        south = fmin(south, corners[i].lat);
        north = fmax(north, corners[i].lat);
    }
    return north - south;
}

static bool ring_is_on_one_meridian(const struct point *corners, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (remainder(corners[i].lon - corners[0].lon, 360) != 0)
            return false;
    return true;
}

static void ring_take_short_ways(struct point *corners, size_t count)
{
    double from_lon = corners[0].lon;
    int turns = 0;
    for (size_t i = 1; i < count; i++) {
        turns += edge_turns(from_lon, corners[i].lon);
        from_lon = corners[i].lon;
        corners[i].lon += 360.0 * turns;
    }
}

bool ring_unwrap(struct point *corners, size_t count, size_t *ambiguous)
{
    struct jumps jumps = ring_jumps(corners, count);
    if (jumps.count == 0)
        return true;
    *ambiguous = jumps.first;

    /* Edges from -180 to 180 are meant literally in a ring like Antarctica's, where the short way
     * would enclose nothing. */
    if (jumps.full_turns == jumps.count)
        return jumps.net_turns != 0 || ring_is_on_one_meridian(corners, count);

    if (jumps.full_turns > 0 || jumps.net_turns != 0 || jumps.any_is_long ||
        ring_height_degrees(corners, count) > max_jumping_height_degrees)
        return false;
    ring_take_short_ways(corners, count);
    return true;
}

/* A curve strays from its chord by at most an eighth of its greatest acceleration, and cutting
 * it into n steps divides that by n squared. */
static size_t edge_steps(struct point from, struct point to)
{
    double east = fabs(to.lon - from.lon) * RADIANS_PER_DEGREE;
    double north = fabs(to.lat - from.lat) * RADIANS_PER_DEGREE;
    double max_sin = sin(fmax(fabs(from.lat), fabs(to.lat)) * RADIANS_PER_DEGREE);
    double max_cos =
        from.lat * to.lat < 0 ? 1 : cos(fmin(fabs(from.lat), fabs(to.lat)) * RADIANS_PER_DEGREE);
    double stray_m = EARTH_RADIUS_M * east * max_sin * hypot(east * max_cos, 2 * north) / 8;
    double span_steps = fmax(east, north) / RADIANS_PER_DEGREE / max_step_degrees;
    return (size_t)ceil(fmax(sqrt(stray_m / RING_TOLERANCE_M), span_steps));
}

/* Gives the same vertices in either direction, so that neighbours keep their common border. */
static void edge_trace(struct point from, struct point to, GArray *vertices)
{
    size_t steps = edge_steps(from, to);
    for (size_t step = 0; step < steps; step++) {
        double behind = (double)step / steps, ahead = (double)(steps - step) / steps;
        struct point vertex = { from.lat * ahead + to.lat * behind,
                                remainder(from.lon * ahead + to.lon * behind, 360) };
        g_array_append_val(vertices, vertex);
    }
}

/* Rounds to a tenth of a millimetre: S2 tells nearer points apart only by slow exact arithmetic. */
static struct point corner_round(struct point corner)
{
    return (struct point){ round(CLAMP(corner.lat, -max_lat, max_lat) * 1e9) / 1e9,
                           round(corner.lon * 1e9) / 1e9 };
}

GArray *ring_trace(const struct point *corners, size_t count, size_t max_count)
{
    g_autoptr(GArray) vertices = g_array_new(false, false, sizeof(struct point));
    for (size_t i = 0; i < count; i++) {
        edge_trace(corner_round(corners[i]), corner_round(corners[(i + 1) % count]), vertices);
        if (vertices->len > max_count)
            return NULL;
    }
    return g_steal_pointer(&vertices);
}
