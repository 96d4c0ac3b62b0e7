/* Computes with geohashes as integers, in which the bits of longitude and latitude alternate. */
#include "base/geohash.h"

#include <glib.h>

/* Every cell's bits are a prefix of those of the finest grid, which has 30 bits for each axis. */
enum { SIDE_BITS = 30, ALL_BITS = 2 * SIDE_BITS };
static const double side = 1 << SIDE_BITS;
static const char alphabet[] = "0123456789bcdefghjkmnpqrstuvwxyz";

/* Puts a zero before each bit: abcd becomes 0a0b0c0d. */
static uint64_t bits_spread(uint64_t bits)
{
    bits = (bits | bits << 16) & 0x0000ffff0000ffff;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
}

/* Keeps every second bit: xaxbxcxd becomes abcd. */
static uint64_t bits_gather(uint64_t bits)
{
    bits &= 0x5555555555555555;
    bits = (bits | bits >> 1) & 0x3333333333333333;
    bits = (bits | bits >> 2) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits >> 4) & 0x00ff00ff00ff00ff;
    bits = (bits | bits >> 8) & 0x0000ffff0000ffff;
    return (bits | bits >> 16) & 0xffffffff;
}

/* The north pole and 180 degrees east belong to the last row and column. */
static uint64_t grid_step(double degrees, double span)
{
    return (uint64_t)MIN(floor(degrees / span * side) + side / 2, side - 1);
}

static double grid_degrees(uint64_t step, double span)
{
    return ((double)step / side - 0.5) * span;
}

struct geohash geohash_encode(struct point point, int precision)
{
    uint64_t bits =
        bits_spread(grid_step(point.lon, 360)) << 1 | bits_spread(grid_step(point.lat, 180));
    return geohash_ancestor((struct geohash){ bits, GEOHASH_MAX_PRECISION }, precision);
}

struct geohash geohash_child(struct geohash cell, int index)
{
    return (struct geohash){ cell.bits << 5 | index, cell.precision + 1 };
}

struct geohash geohash_child_named(struct geohash cell, char character)
{
    return geohash_child(cell, (int)(strchrnul(alphabet, character) - alphabet) % GEOHASH_CHILDREN);
}

struct geohash geohash_named(const char *name)
{
    struct geohash cell = { 0 };
    while (*name)
        cell = geohash_child_named(cell, *name++);
    return cell;
}

struct geohash geohash_beside(struct geohash cell, int north, int east)
{
    struct box box = geohash_box(cell);
    struct point point = geohash_centre(cell);
    point.lat = fmax(-90, fmin(90, point.lat + north * (box.north - box.south)));
    point.lon = remainder(point.lon + east * (box.east - box.west), 360);
    return geohash_encode(point, cell.precision);
}

bool geohash_equals(struct geohash one, struct geohash other)
{
    return one.bits == other.bits && one.precision == other.precision;
}

struct geohash geohash_ancestor(struct geohash cell, int precision)
{
    return (struct geohash){ cell.bits >> 5 * (cell.precision - precision), precision };
}

struct geohash_name geohash_name(struct geohash cell)
{
    struct geohash_name name = { 0 };
    for (int i = cell.precision - 1; i >= 0; i--, cell.bits >>= 5)
        name.text[i] = alphabet[cell.bits & 31];
    return name;
}

struct box geohash_box(struct geohash cell)
{
    int spare = ALL_BITS - 5 * cell.precision;
    uint64_t first = cell.bits << spare;
    uint64_t last = first | ((UINT64_C(1) << spare) - 1);
    return (struct box){
        .south = grid_degrees(bits_gather(first), 180),
        .west = grid_degrees(bits_gather(first >> 1), 360),
        .north = grid_degrees(bits_gather(last) + 1, 180),
        .east = grid_degrees(bits_gather(last >> 1) + 1, 360),
    };
}

struct point geohash_centre(struct geohash cell)
{
    struct box box = geohash_box(cell);
    return (struct point){ (box.south + box.north) / 2, (box.west + box.east) / 2 };
}

struct box box_of(struct point point)
{
    return (struct box){ point.lat, point.lon, point.lat, point.lon };
}

struct box box_around(struct point point, double radius_m)
{
    double arc = radius_m / METRES_PER_DEGREE;
    struct box box = { point.lat - arc, -180, point.lat + arc, 180 };
    if (box.south <= -90 || box.north >= 90)
        return box;
    double sideways =
        asin(fmin(1, sin(arc * RADIANS_PER_DEGREE) / cos(point.lat * RADIANS_PER_DEGREE)));
    box.west = remainder(point.lon - sideways / RADIANS_PER_DEGREE, 360);
    box.east = remainder(point.lon + sideways / RADIANS_PER_DEGREE, 360);
    return box;
}

static bool box_spans(struct box box, double lon)
{
    return box.west <= box.east ? lon >= box.west && lon <= box.east
                                : lon >= box.west || lon <= box.east;
}

double box_distance_m(struct box box, struct point point)
{
    if (box_spans(box, point.lon))
        return fabs(point.lat - CLAMP(point.lat, box.south, box.north)) * METRES_PER_DEGREE;

    double to_west = fabs(remainder(box.west - point.lon, 360));
    double to_east = fabs(remainder(box.east - point.lon, 360));
    double edge = to_west < to_east ? box.west : box.east;

    /* On a sphere, a meridian comes nearest to the point not at the point's own latitude, but
     * further toward the pole. `foot` is that latitude. */
    double lat = point.lat * RADIANS_PER_DEGREE;
    double apart = fmin(to_west, to_east) * RADIANS_PER_DEGREE;
    double foot = atan2(sin(lat), cos(lat) * cos(apart)) / RADIANS_PER_DEGREE;
    if (fabs(foot) > 90)
        return fmin(point_distance_m(point, (struct point){ box.south, edge }),
                    point_distance_m(point, (struct point){ box.north, edge }));
    return point_distance_m(point, (struct point){ CLAMP(foot, box.south, box.north), edge });
}

bool box_overlaps(struct box one, struct box other)
{
    return one.south <= other.north && other.south <= one.north &&
           (box_spans(one, other.west) || box_spans(other, one.west));
}
