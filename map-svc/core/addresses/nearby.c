/* Names a position: by the houses around it, or by a street where that has no house near. */
#include "core/addresses/index.h"
#include "core/addresses/labels.h"

/* A house stands for its street unless it is this much farther away than the street is. */
enum { HOUSE_SETBACK_M = 50 };
enum { ROAD_POINTS_MAX = 200 };

struct nearby {
    const struct address_index *index;
    struct neighbour houses[ADDRESS_RESULTS_MAX], roads[ROAD_POINTS_MAX];
    size_t house_count, road_count;
};

/* Whether the road point is its street's nearest, and no house stands for that street. */
static bool road_point_is_needed(const struct nearby *nearby, size_t place)
{
    const struct address_index *index = nearby->index;
    uint32_t street = index->road_points[nearby->roads[place].item].street;
    for (size_t i = 0; i < place; i++)
        if (index->road_points[nearby->roads[i].item].street == street)
            return false;
    for (size_t i = 0; i < nearby->house_count; i++)
        if (index->houses[nearby->houses[i].item].street == street &&
            nearby->houses[i].distance_m <= nearby->roads[place].distance_m + HOUSE_SETBACK_M)
            return false;
    return true;
}

static struct address house_address(const struct address_index *index, size_t house,
                                    struct arena *arena)
{
    return (struct address){ house_label(index, house, arena), index->houses[house].at };
}

static struct address road_address(const struct address_index *index, size_t point,
                                   struct arena *arena)
{
    return (struct address){ site_label(index, index->road_points[point].street, arena),
                             index->road_points[point].at };
}

struct addresses addresses_nearby(const struct address_index *index, struct map_point at,
                                  size_t limit, struct arena *arena)
{
    struct kd_point centre = kd_point_at(map_point_degrees(at), 0);
    struct nearby near = { index };
    near.house_count = kd_tree_nearest(index->house_tree, centre, ADDRESS_NEARBY_M,
                                       ADDRESS_RESULTS_MAX, near.houses);
    near.road_count =
        kd_tree_nearest(index->road_tree, centre, ADDRESS_NEARBY_M, ROAD_POINTS_MAX, near.roads);

    struct addresses found = { ARENA_NEW(arena, struct address, limit) };
    size_t house = 0, road = 0;
    while (found.count < limit && (house < near.house_count || road < near.road_count)) {
        double house_m = house < near.house_count ? near.houses[house].distance_m : INFINITY;
        if (road == near.road_count || house_m <= near.roads[road].distance_m)
            found.items[found.count++] = house_address(index, near.houses[house++].item, arena);
        else if (road_point_is_needed(&near, road++))
            found.items[found.count++] = road_address(index, near.roads[road - 1].item, arena);
    }
    return found;
}
