/* The shape of a customizable contraction hierarchy (Dibbelt, Strasser and Wagner 2016), which does
 * not depend on speeds. Lanes are taken out in the order of their numbers, and the neighbours of
 * each are joined by shortcuts. An edge is a turn or a shortcut, whichever way it is driven. */
#pragma once

#include "roads/grouping.h"
#include "roads/roads.h"

struct hierarchy {
    const struct roads *roads;
    /* Each lane's higher neighbours, rising. A place in `items` is the number of an edge. */
    struct grouping up;
    struct grouping down; /* each lane's edges from lower neighbours */
    uint32_t *lower_ends; /* of each edge */
    size_t edge_count;
};

/* It is needed only while speeds are applied, and is quick to make again, so it is not kept. */
struct hierarchy hierarchy_new(const struct roads *roads);
void hierarchy_clear(struct hierarchy *hierarchy);

#define auto_hierarchy __attribute__((cleanup(hierarchy_clear))) struct hierarchy
