/* The hierarchy with one set of speeds applied, ready for searches. */
#pragma once

#include "roads/hierarchy/hierarchy.h"

#define NO_MIDDLE UINT32_MAX
#define NO_PARENT UINT32_MAX

struct arc {
    uint32_t head, weight;
};

/* Each lane's arcs to higher lanes, by rising head. An arc runs from the start of one lane to the
 * start of another. A shortcut's `middle` is the lane at which it splits into two arcs. */
struct arc_lists {
    uint32_t *first;
    struct arc *arcs;
    uint32_t *middles;
};

struct road_metric {
    const struct roads *roads;
    float *factors; /* of each lane's times, or NULL if all are 1 */
    /* Following these from a lane visits, in order, every lane that a search from it can reach. */
    uint32_t *parents;
    /* By enum drive_end: the arcs that are driven upward, and those that are driven downward. */
    struct arc_lists sides[2];
};

/* Takes over `factors`. A metric is counted by references, as a GLib atomic box. */
struct road_metric *road_metric_new(const struct hierarchy *hierarchy, float *factors);
void road_metric_release(struct road_metric *metric);

/* Returns the weight of driving a share of a lane, and then taking the turn unless it is NULL. */
static inline uint32_t road_metric_weight(const struct road_metric *metric, uint32_t lane,
                                          float share, const struct turn *turn)
{
    uint32_t turning = turn ? turn->weight % RESTRICTED_WEIGHT : 0;
    float time = share * (float)metric->roads->lanes[lane].weight + (float)turning;
    return (uint32_t)lrintf(metric->factors ? time * metric->factors[lane] : time) +
           (turn ? turn->weight - turning : 0);
}
