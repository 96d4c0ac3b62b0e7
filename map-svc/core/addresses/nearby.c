/* Names a position: by the houses around it, or by a street where that has no house near. */
#include "core/addresses/index.h"
#include "core/addresses/labels.h"

/* A house stands for its street unless it is this much farther away than the street is. */
enum { HOUSE_SETBACK_M = 50 };
enum { ROAD_POINTS_MAX = 200, DOORS_MAX = 8 };

/* A position this near to one that a search gives is taken to have come from that search. */
#define SAME_POINT_M 0.3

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

/* Finds what a search gives this very point for. A house is the better name for a point that it
 * shares with a place, unless that is a landmark. */
static bool door_find(const struct nearby *nearby, struct kd_point centre, struct address *found,
                      struct arena *arena)
{
    const struct address_index *index = nearby->index;
    struct neighbour doors[DOORS_MAX];
    size_t count = kd_tree_nearest(index->door_tree, centre, SAME_POINT_M, DOORS_MAX, doors);
    bool is_named = nearby->house_count > 0 && nearby->houses[0].distance_m <= SAME_POINT_M;
    for (size_t i = 0; i < count && doors[i].distance_m == doors[0].distance_m; i++) {
        size_t item = doors[i].item, site = item - index->house_count;
        bool is_house = item < index->house_count;
        if (is_named && (is_house || !(index->sites[site].flags & ADDRESS_SITE_IS_NOTABLE)))
            continue;
        *found = is_house
                     ? (struct address){ house_label(index, item, arena), index->houses[item].door }
                     : (struct address){ site_label(index, site, arena), index->sites[site].at };
        is_named = true;
    }
    return found->label != NULL;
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
    bool has_door = door_find(&near, centre, found.items, arena);
    found.count = has_door;
    size_t house = 0, road = 0;
    while (found.count < limit && (house < near.house_count || road < near.road_count)) {
        double house_m = house < near.house_count ? near.houses[house].distance_m : INFINITY;
        if (road == near.road_count || house_m <= near.roads[road].distance_m)
            found.items[found.count++] = house_address(index, near.houses[house++].item, arena);
        else if (road_point_is_needed(&near, road++))
            found.items[found.count++] = road_address(index, near.roads[road - 1].item, arena);
        if (has_door && found.count > 1 &&
            g_str_equal(found.items[found.count - 1].label, found.items[0].label))
            found.count--;
    }
    return found;
}
