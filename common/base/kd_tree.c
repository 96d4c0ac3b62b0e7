/* The tree is an array with no pointers: the middle point of each part splits that part along its
 * longest side. */
#include "base/kd_tree.h"

#include <glib.h>

enum { AXES = 3 };

struct kd_query {
    struct kd_point centre;
    double bound; /* squared, as the distances in `found` are until the search ends */
    size_t limit, count;
    struct neighbour *found;
};

struct kd_point kd_point_at(struct point position, size_t item)
{
    double lat = position.lat * RADIANS_PER_DEGREE, lon = position.lon * RADIANS_PER_DEGREE;
    double from_axis_m = EARTH_RADIUS_M * cos(lat);
    return (struct kd_point){
        { from_axis_m * cos(lon), from_axis_m * sin(lon), EARTH_RADIUS_M * sin(lat) }, item
    };
}

static int points_longest_axis(const struct kd_point *points, size_t count)
{
    int longest = 0;
    double longest_m = 0;
    for (int axis = 0; axis < AXES; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            least = MIN(least, points[i].at[axis]);
            most = MAX(most, points[i].at[axis]);
        }
        if (most - least > longest_m) {
            longest_m = most - least;
            longest = axis;
        }
    }
    return longest;
}

/* Hoare's selection. Afterwards no point before the middle one is above it on this axis, and none
 * after it is below. */
static void points_partition(struct kd_point *points, ptrdiff_t count, int axis)
{
    ptrdiff_t middle = count / 2;
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        double pivot = points[middle].at[axis];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (points[up].at[axis] < pivot)
                up++;
            while (pivot < points[down].at[axis])
                down--;
            if (up > down)
                break;
            struct kd_point moved = points[up];
            points[up++] = points[down];
            points[down--] = moved;
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

struct kd_tree kd_tree_build(struct kd_point *points, size_t count)
{
    if (count > 1) {
        size_t middle = count / 2;
        int axis = points_longest_axis(points, count);
        points_partition(points, (ptrdiff_t)count, axis);
        points[middle].axis = axis;
        kd_tree_build(points, middle);
        kd_tree_build(points + middle + 1, count - middle - 1);
    }
    return (struct kd_tree){ points, count };
}

static bool neighbour_precedes(struct neighbour one, struct neighbour other)
{
    return one.distance_m < other.distance_m ||
           (one.distance_m == other.distance_m && one.item < other.item);
}

static void query_consider(struct kd_query *query, const struct kd_point *point)
{
    struct neighbour next = { point->item };
    for (int axis = 0; axis < AXES; axis++)
        next.distance_m += pow(point->at[axis] - query->centre.at[axis], 2);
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

static void query_search(struct kd_query *query, struct kd_tree part)
{
    if (part.count == 0)
        return;
    struct kd_point *middle = &part.points[part.count / 2];
    struct kd_tree below = { part.points, part.count / 2 };
    struct kd_tree above = { middle + 1, part.count - below.count - 1 };
    double beyond_m = query->centre.at[middle->axis] - middle->at[middle->axis];
    query_search(query, beyond_m < 0 ? below : above);
    if (beyond_m * beyond_m > query->bound)
        return;
    query_consider(query, middle);
    query_search(query, beyond_m < 0 ? above : below);
}

size_t kd_tree_nearest(struct kd_tree tree, struct kd_point centre, double radius_m, size_t limit,
                       struct neighbour *found)
{
    struct kd_query query = { centre, radius_m * radius_m, limit, 0, found };
    if (limit > 0)
        query_search(&query, tree);
    for (size_t i = 0; i < query.count; i++)
        found[i].distance_m = sqrt(found[i].distance_m);
    return query.count;
}
