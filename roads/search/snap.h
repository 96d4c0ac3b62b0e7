/* Snapping: finding the place on a street where a drive from or to a point begins or ends. */
#pragma once

#include <stdbool.h>

#include "roads/roads.h"

enum drive_end { ORIGIN, DESTINATION };

enum { SNAP_RADIUS_M = 500, SNAP_SPOTS_MAX = 8 };

struct street_spot {
    uint32_t segment, piece;
    float share; /* how far along the segment it is, from 0 to 1 */
    struct map_point at;
};

/* There are several spots where several streets are equally near, as at a junction. There is none
 * if no street is within SNAP_RADIUS_M. */
struct snap {
    size_t count;
    struct street_spot spots[SNAP_SPOTS_MAX];
    double distance_m; /* from the point to the first spot */
};

/* Only streets that a car can leave count for an origin, and those that it can reach for a
 * destination. A street counts as equally near if it is at most `slack_m` further than the nearest.
 */
struct snap roads_snap(const struct roads *roads, struct point point, enum drive_end end,
                       double slack_m);

/* Whether a drive may begin, or end, on this lane. */
static inline bool lane_serves(const struct lane *lane, enum drive_end end)
{
    return end == ORIGIN ? lane->can_leave && !lane->is_copy : lane->can_arrive;
}

/* Returns how far along one of its segment's lanes a spot is. */
static inline float lane_share(const struct lane *lane, const struct street_spot *spot)
{
    return lane->is_backward ? 1 - spot->share : spot->share;
}
