/* The stored layer of a map's streets. It is a graph that knows turns: its vertices are lanes, and
 * its arcs are the turns from one lane into the next. */
#pragma once

#include "roads/map_point.h"

enum street_array { STREET_POINTS, STREET_SEGMENTS, STREET_LANES, STREET_TURNS, STREET_ARRAYS };

/* A weight is a time in hundredths of a second, plus RESTRICTED_WEIGHT for each entry into streets
 * that are not for through traffic. So a route enters as few of those as it can, and is otherwise
 * the quickest, and its time can still be read from its weight. */
enum { WEIGHT_PER_S = 100, RESTRICTED_WEIGHT = 1 << 24, NO_WAY = (1 << 30) - 1 };

enum street_class {
    STREET_MOTORWAY,
    STREET_MAJOR,
    STREET_SECONDARY,
    STREET_TERTIARY,
    STREET_MINOR,
    STREET_SERVICE,
    STREET_FERRY,
};

/* A stretch of one street between two junctions. Its points and its lanes end where the next
 * segment's begin, so the array has one more entry than there are segments. */
struct segment {
    uint32_t first_point, first_lane;
    float length_m;
    uint16_t name_hash; /* 0 if it has no name */
    uint8_t street_class;
    uint8_t is_tunnel;
};

/* A segment as driven in one direction, however many lanes are painted on it. Lanes are numbered in
 * the order in which the hierarchy contracts them. This array too has a closing entry. */
struct lane {
    uint32_t segment, first_turn;
    uint32_t weight; /* of driving all of it, at the speed that the map's tags give */
    uint8_t is_backward;
    /* A restriction may forbid a turn only to cars that came a certain way. Those cars drive on
     * copies of the lanes along that way, and the last copy lacks the turn. */
    uint8_t is_copy;
    /* Whether a car can get from here to the rest of the streets, and from them to here. */
    uint8_t can_leave, can_arrive;
};

struct turn {
    uint32_t to_lane, weight;
};

static inline double weight_seconds(uint32_t weight)
{
    return (double)(weight % RESTRICTED_WEIGHT) / WEIGHT_PER_S;
}
