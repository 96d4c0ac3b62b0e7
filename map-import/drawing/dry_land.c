/* Finds the points of land that rings enclose. The points are sorted by latitude, so each segment
 * of a ring visits only those that lie level with it. */
#include "map-import/drawing/dry_land.h"

static int latitude_compare(const void *one, const void *other)
{
    return ((const struct map_point *)one)->lat - ((const struct map_point *)other)->lat;
}

void dry_land_sort(GArray *dry_land)
{
    g_array_sort(dry_land, latitude_compare);
}

static size_t first_at_latitude(const GArray *dry_land, int32_t lat)
{
    size_t low = 0, high = dry_land->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (chain_at(dry_land, middle).lat < lat)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void segment_flip_western(const GArray *dry_land, struct map_point from, struct map_point to,
                                 bool *is_inside)
{
    size_t end = first_at_latitude(dry_land, MAX(from.lat, to.lat));
    for (size_t i = first_at_latitude(dry_land, MIN(from.lat, to.lat)); i < end; i++) {
        struct map_point at = chain_at(dry_land, i);
        is_inside[i] ^= at.lon < segment_crossing(from, to, at.lat);
    }
}

/* Returns, for each point, whether the rings enclose it. */
static bool *dry_land_locate(const GArray *dry_land, const GPtrArray *rings)
{
    bool *is_inside = g_new0(bool, dry_land->len + 1);
    for (size_t i = 0; i < rings->len; i++) {
        const GArray *ring = rings->pdata[i];
        for (size_t j = 1; j < ring->len; j++)
            segment_flip_western(dry_land, chain_at(ring, j - 1), chain_at(ring, j), is_inside);
    }
    return is_inside;
}

size_t dry_land_count(const GArray *dry_land, const GPtrArray *rings)
{
    g_autofree bool *is_inside = dry_land_locate(dry_land, rings);
    size_t count = 0;
    for (size_t i = 0; i < dry_land->len; i++)
        count += is_inside[i];
    return count;
}

GArray *dry_land_outside(const GArray *dry_land, const GPtrArray *rings)
{
    g_autofree bool *is_inside = dry_land_locate(dry_land, rings);
    GArray *outside = chain_new();
    for (size_t i = 0; i < dry_land->len; i++)
        if (!is_inside[i])
            g_array_append_val(outside, g_array_index(dry_land, struct map_point, i));
    return outside;
}

/* A few streets do lie in water: fords, piers, bridges that nobody has tagged, and those at the
 * very edge of the map, where a cut shore is led straight out. */
bool dry_land_is_flooded(const GArray *dry_land, size_t covered)
{
    return covered > MIN(dry_land->len / 50, 20 + dry_land->len / 1000);
}
