/* A grid of square cells over the streets, each listing the pieces that pass through it. A piece is
 * the straight line from one point of a segment to the next, and is named by the first of those. */
#pragma once

#include "roads/grouping.h"
#include "roads/roads.h"

struct street_grid {
    struct map_box box; /* around all the streets */
    struct map_point cell_size;
    int32_t rows, columns;
    struct grouping pieces; /* by row * columns + column */
};

struct street_grid *street_grid_new(const struct roads *roads);
void street_grid_free(struct street_grid *grid);

/* Returns the rows and columns whose cells list every piece within the radius of the point. */
struct map_box street_grid_cells_near(const struct street_grid *grid, struct map_point at,
                                      double radius_m);
