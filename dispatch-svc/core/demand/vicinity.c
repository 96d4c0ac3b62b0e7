/* A k-d tree in an array: the middle spot of each part divides it along its longest side. */
#include "core/demand/vicinity.h"

#include <glib.h>

enum { AXES = 3 };

struct query {
    struct spot centre;
    double bound; /* like the distances found, a square until the end */
    size_t limit, count;
    struct neighbour *found;
};

struct spot spot_of(struct point point, size_t item)
{
    double lat = point.lat * RADIANS_PER_DEGREE, lon = point.lon * RADIANS_PER_DEGREE;
    double from_axis_m = EARTH_RADIUS_M * cos(lat);
    return (struct spot){
        { from_axis_m * cos(lon), from_axis_m * sin(lon), EARTH_RADIUS_M * sin(lat) }, item
    };
}

static int spots_longest_axis(const struct spot *spots, size_t count)
{
    int longest = 0;
    double longest_m = 0;
    for (int axis = 0; axis < AXES; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            least = MIN(least, spots[i].at[axis]);
            most = MAX(most, spots[i].at[axis]);
        }
        if (most - least > longest_m) {
            longest_m = most - least;
            longest = axis;
        }
    }
    return longest;
}

/* Hoare's selection: afterwards none before the middle spot is above it, and none after below. */
static void spots_halve(struct spot *spots, ptrdiff_t count, int axis)
{
    ptrdiff_t middle = count / 2;
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        double pivot = spots[middle].at[axis];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (spots[up].at[axis] < pivot)
                up++;
            while (pivot < spots[down].at[axis])
                down--;
            if (up > down)
                break;
            struct spot moved = spots[up];
            spots[up++] = spots[down];
            spots[down--] = moved;
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

struct vicinity vicinity_of(struct spot *spots, size_t count)
{
    if (count > 1) {
        size_t middle = count / 2;
        int axis = spots_longest_axis(spots, count);
        spots_halve(spots, (ptrdiff_t)count, axis);
        spots[middle].axis = axis;
        vicinity_of(spots, middle);
        vicinity_of(spots + middle + 1, count - middle - 1);
    }
    return (struct vicinity){ spots, count };
}

static bool neighbour_precedes(struct neighbour one, struct neighbour other)
{
    return one.distance_m < other.distance_m ||
           (one.distance_m == other.distance_m && one.item < other.item);
}

static void query_consider(struct query *query, const struct spot *spot)
{
    struct neighbour next = { spot->item };
    for (int axis = 0; axis < AXES; axis++)
        next.distance_m += pow(spot->at[axis] - query->centre.at[axis], 2);
    bool full = query->count == query->limit;
    if (next.distance_m > query->bound ||
        (full && !neighbour_precedes(next, query->found[query->limit - 1])))
        return;
    size_t at = full ? query->limit - 1 : query->count++;
    for (; at > 0 && neighbour_precedes(next, query->found[at - 1]); at--)
        query->found[at] = query->found[at - 1];
    query->found[at] = next;
    if (query->count == query->limit)
        query->bound = query->found[query->limit - 1].distance_m;
}

static void query_search(struct query *query, struct vicinity part)
{
    if (part.count == 0)
        return;
    struct spot *middle = &part.spots[part.count / 2];
    struct vicinity below = { part.spots, part.count / 2 };
    struct vicinity above = { middle + 1, part.count - below.count - 1 };
    double beyond_m = query->centre.at[middle->axis] - middle->at[middle->axis];
    query_search(query, beyond_m < 0 ? below : above);
    if (beyond_m * beyond_m > query->bound)
        return;
    query_consider(query, middle);
    query_search(query, beyond_m < 0 ? above : below);
}

size_t vicinity_nearest(struct vicinity vicinity, struct spot centre, double radius_m, size_t limit,
                        struct neighbour *found)
{
    struct query query = { centre, radius_m * radius_m, limit, 0, found };
    if (limit > 0)
        query_search(&query, vicinity);
    for (size_t i = 0; i < query.count; i++)
        found[i].distance_m = sqrt(found[i].distance_m);
    return query.count;
}
