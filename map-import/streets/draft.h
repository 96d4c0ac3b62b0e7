/* The street graph while it is being built. The steps below run in this order.
 *
 * Here lane 2s drives along segment s, and lane 2s + 1 against it, even if cars may not. Copies of
 * lanes follow those. The stored layer numbers lanes differently, and leaves out the useless. */
#pragma once

#include "map-import/streets/car_profile.h"
#include "roads/grouping.h"

#define NO_LANE UINT32_MAX

struct draft_segment {
    uint32_t way;
    const uint32_t *nodes; /* a stretch of the way's */
    uint32_t node_count;
    float length_m, delay_s;
    struct street street;
};

struct draft_lane {
    uint32_t original; /* itself, unless it is a copy */
    bool can_leave, can_arrive;
};

/* What the summary tells the operator. */
struct draft_tally {
    size_t ways[WAY_VERDICTS];
    size_t cut_ways, one_ways, barriers;
    size_t restrictions, via_ways, broken_restrictions, foreign_restrictions, timed_restrictions;
};

struct draft {
    const struct extract *extract;
    GArray *segments, *lanes;
    struct grouping way_segments; /* by the way's place in the extract */
    struct grouping exits;        /* the lanes that begin at each node and that cars may use */
    GHashTable *bans;             /* the runs of lanes that no car may drive, as GBytes */
    GArray *turns;                /* of struct turn */
    uint32_t *first_turns;        /* of each lane, and one more */
    struct draft_tally tally;
};

struct draft draft_new(const struct extract *extract);
void draft_clear(struct draft *draft);

#define auto_draft __attribute__((cleanup(draft_clear))) struct draft

/* Cuts the drivable ways into segments. */
void draft_add_segments(struct draft *draft);

/* Reads the turn restrictions into `bans`. */
void draft_add_bans(struct draft *draft);

/* Adds the turns that are allowed, and the copies of lanes that the bans need. */
void draft_add_turns(struct draft *draft);

/* Sets each lane's `can_leave` and `can_arrive`. */
void draft_mark_connected(struct draft *draft);

/* Returns the segments that have a connected lane, in an order that suits the hierarchy. */
GArray *draft_order_segments(const struct draft *draft);

/* Returns the stored layer. */
GBytes *draft_write(const struct draft *draft, const GArray *order);

static inline struct draft_lane *draft_lane(const struct draft *draft, uint32_t lane)
{
    return &g_array_index(draft->lanes, struct draft_lane, lane);
}

static inline bool draft_lane_is_connected(const struct draft *draft, uint32_t lane)
{
    return draft_lane(draft, lane)->can_leave || draft_lane(draft, lane)->can_arrive;
}

static inline const struct turn *draft_turns_of(const struct draft *draft, uint32_t lane)
{
    return &g_array_index(draft->turns, struct turn, draft->first_turns[lane]);
}

/* The rest take only lanes that are not copies. */

static inline const struct draft_segment *lane_segment(const struct draft *draft, uint32_t lane)
{
    return &g_array_index(draft->segments, struct draft_segment, lane / 2);
}

static inline enum access lane_access(const struct draft *draft, uint32_t lane)
{
    return lane_segment(draft, lane)->street.access[lane % 2];
}

/* Returns one of the lane's nodes, counted from where cars enter it. */
static inline uint32_t lane_node(const struct draft *draft, uint32_t lane, uint32_t index)
{
    const struct draft_segment *segment = lane_segment(draft, lane);
    return segment->nodes[lane % 2 ? segment->node_count - 1 - index : index];
}

static inline uint32_t lane_reversed(uint32_t lane)
{
    return lane ^ 1;
}

static inline uint32_t lane_last_node(const struct draft *draft, uint32_t lane)
{
    return lane_node(draft, lane_reversed(lane), 0);
}
