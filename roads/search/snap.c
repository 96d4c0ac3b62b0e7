/* Looks through the grid in widening squares, and projects the point onto each piece. */
#include "roads/search/snap.h"

#include "roads/search/street_grid.h"

static const double first_radius_m = 20, tie_m = 0.3, handicap_most_m = 100;

struct snapping {
    const struct roads *roads;
    struct map_point at;
    double lon_scale;
    enum drive_end end;
    double slack_m;
    struct snap snap;
    /* These include the street's handicap. */
    double reach_m, distances_m[SNAP_SPOTS_MAX];
};

static uint32_t piece_segment(const struct roads *roads, uint32_t piece)
{
    size_t low = 0;
    for (size_t count = roads->segment_count; count > 1; count -= count / 2)
        low += roads->segments[low + count / 2].first_point <= piece ? count / 2 : 0;
    return low;
}

static bool segment_serves(const struct snapping *snapping, const struct segment *segment)
{
    for (uint32_t lane = segment->first_lane; lane < segment[1].first_lane; lane++)
        if (lane_serves(&snapping->roads->lanes[lane], snapping->end))
            return true;
    return false;
}

/* A door beside a motorway or above a tunnel is not on it, and the way round may be kilometres. So
 * those count as further off than they are, and win only for a car that is on them. */
static double segment_handicapped_m(const struct segment *segment, double distance_m)
{
    double worse_m = segment->is_tunnel                         ? 30 + 3 * distance_m
                     : segment->street_class == STREET_MOTORWAY ? 3 * distance_m
                                                                : 0;
    return distance_m + fmin(worse_m, handicap_most_m);
}

/* Keeps the nearest spots that are within reach. A piece may come more than once. */
static void snapping_add(struct snapping *snapping, struct street_spot spot, double distance_m)
{
    struct snap *snap = &snapping->snap;
    double *distances_m = snapping->distances_m;
    snapping->reach_m = fmin(snapping->reach_m, distance_m + snapping->slack_m);
    size_t place = 0;
    while (place < snap->count && snap->spots[place].piece != spot.piece)
        place++;
    if (place == snap->count && place < SNAP_SPOTS_MAX)
        distances_m[snap->count++] = INFINITY;
    place = MIN(place, SNAP_SPOTS_MAX - 1);
    if (distance_m >= distances_m[place])
        return;
    for (; place > 0 && distances_m[place - 1] > distance_m; place--) {
        snap->spots[place] = snap->spots[place - 1];
        distances_m[place] = distances_m[place - 1];
    }
    snap->spots[place] = spot;
    distances_m[place] = distance_m;
    while (distances_m[snap->count - 1] > snapping->reach_m)
        snap->count--;
}

struct projection {
    double along; /* from 0 to 1 */
    double distance_m;
};

static inline struct projection snapping_project(const struct snapping *snapping, uint32_t piece)
{
    const struct map_point *ends = &snapping->roads->points[piece];
    double north = ends[1].lat - ends[0].lat;
    double east = (ends[1].lon - ends[0].lon) * snapping->lon_scale;
    double up = snapping->at.lat - ends[0].lat;
    double right = (snapping->at.lon - ends[0].lon) * snapping->lon_scale;
    double along = (up * north + right * east) / (north * north + east * east + 1e-9);
    along = CLAMP(along, 0, 1);
    up -= along * north;
    right -= along * east;
    return (struct projection){ along, sqrt(up * up + right * right) * METRES_PER_MAP_STEP };
}

/* A segment has a spot each time that it passes the point, so a hairpin has two. */
static bool piece_is_nearest_of_its_pass(const struct snapping *snapping,
                                         const struct segment *segment, uint32_t piece,
                                         double along)
{
    if (along == 1)
        return piece + 2 == segment[1].first_point;
    return along > 0 || piece == segment->first_point ||
           snapping_project(snapping, piece - 1).along == 1;
}

static void snapping_try(struct snapping *snapping, uint32_t piece)
{
    struct projection nearest = snapping_project(snapping, piece);
    double along = nearest.along, distance_m = nearest.distance_m;
    if (distance_m > snapping->reach_m || distance_m > SNAP_RADIUS_M)
        return;

    uint32_t index = piece_segment(snapping->roads, piece);
    const struct segment *segment = &snapping->roads->segments[index];
    distance_m = segment_handicapped_m(segment, distance_m);
    if (distance_m > snapping->reach_m || !segment_serves(snapping, segment) ||
        !piece_is_nearest_of_its_pass(snapping, segment, piece, along))
        return;
    const struct map_point *ends = &snapping->roads->points[piece];
    struct map_point at = { ends[0].lat + (int32_t)lrint(along * (ends[1].lat - ends[0].lat)),
                            ends[0].lon + (int32_t)lrint(along * (ends[1].lon - ends[0].lon)) };
    snapping_add(snapping, (struct street_spot){ index, piece, .at = at }, distance_m);
}

/* Returns whether the radius was enough to find every spot. */
static bool snapping_search(struct snapping *snapping, double radius_m)
{
    const struct street_grid *grid = snapping->roads->grid;
    struct map_box cells =
        street_grid_cells_near(grid, snapping->at, fmin(radius_m, SNAP_RADIUS_M));
    snapping->snap.count = 0;
    snapping->reach_m = radius_m;
    for (int32_t row = cells.least.lat; row <= cells.most.lat; row++) {
        const uint32_t *first = grid->pieces.first + (size_t)row * grid->columns;
        for (uint32_t i = first[cells.least.lon]; i < first[cells.most.lon + 1]; i++)
            snapping_try(snapping, grid->pieces.items[i]);
    }
    return snapping->reach_m < radius_m ||
           radius_m >= SNAP_RADIUS_M + handicap_most_m + snapping->slack_m;
}

static double snapping_length(const struct snapping *snapping, struct map_point from,
                              struct map_point to)
{
    double north = to.lat - from.lat, east = (to.lon - from.lon) * snapping->lon_scale;
    return sqrt(north * north + east * east);
}

static float spot_share(const struct snapping *snapping, const struct street_spot *spot)
{
    const struct segment *segment = &snapping->roads->segments[spot->segment];
    const struct map_point *points = snapping->roads->points;
    double length = 0, before = 0;
    for (uint32_t piece = segment->first_point; piece + 1 < segment[1].first_point; piece++) {
        if (piece == spot->piece)
            before = length + snapping_length(snapping, points[piece], spot->at);
        length += snapping_length(snapping, points[piece], points[piece + 1]);
    }
    return before < length ? (float)(before / length) : 1;
}

struct snap roads_snap(const struct roads *roads, struct point point, enum drive_end end,
                       double slack_m)
{
    struct map_point at = map_point_near(&roads->grid->box, point);
    struct snapping snapping = { roads, at, map_point_lon_scale(at), end, slack_m + tie_m };
    for (int widening = 1; !snapping_search(&snapping, first_radius_m * widening);)
        widening *= 2;
    for (size_t i = 0; i < snapping.snap.count; i++)
        snapping.snap.spots[i].share = spot_share(&snapping, &snapping.snap.spots[i]);
    if (snapping.snap.count > 0)
        snapping.snap.distance_m =
            snapping_length(&snapping, at, snapping.snap.spots[0].at) * METRES_PER_MAP_STEP;
    return snapping.snap;
}
