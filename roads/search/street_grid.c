/* Sizes the cells so that there are no more of them than points, and walks along each piece. */
#include "roads/search/street_grid.h"

static const double cell_least_m = 60;

/* A piece is listed in the cells of samples along it, this many to a cell's width. So it may cut a
 * corner of a cell that does not list it, and searches look half a step further for that. */
enum { SAMPLES_PER_CELL = 4 };

static struct street_grid grid_measure(const struct roads *roads)
{
    struct street_grid grid = { MAP_BOX_EMPTY };
    for (size_t i = 0; i < roads->point_count; i++)
        map_box_add(&grid.box, roads->points[i]);
    double scale = fmax(0.01, map_point_lon_scale(grid.box.least));
    double height = grid.box.most.lat - grid.box.least.lat;
    double width = grid.box.most.lon - grid.box.least.lon;
    double side =
        fmax(cell_least_m / METRES_PER_MAP_STEP, sqrt(height * width * scale / roads->point_count));
    grid.cell_size = (struct map_point){ (int32_t)side, (int32_t)fmin(side / scale, 360e6) };
    grid.rows = (int32_t)(height / grid.cell_size.lat) + 1;
    grid.columns = (int32_t)(width / grid.cell_size.lon) + 1;
    return grid;
}

/* Returns the row and column of the cell that is nearest to a place. */
static struct map_point grid_cell(const struct street_grid *grid, double lat, double lon)
{
    double row = (lat - grid->box.least.lat) / grid->cell_size.lat;
    double column = (lon - grid->box.least.lon) / grid->cell_size.lon;
    return (struct map_point){ (int32_t)CLAMP(row, 0, grid->rows - 1),
                               (int32_t)CLAMP(column, 0, grid->columns - 1) };
}

static void grid_add_piece(const struct street_grid *grid, const struct map_point *ends,
                           uint32_t piece, GArray *pairs)
{
    double north = ends[1].lat - ends[0].lat, east = ends[1].lon - ends[0].lon;
    int steps = 1 + (int)(SAMPLES_PER_CELL * fmax(fabs(north) / grid->cell_size.lat,
                                                  fabs(east) / grid->cell_size.lon));
    uint32_t last_key = UINT32_MAX;
    for (int step = 0; step <= steps; step++) {
        struct map_point cell =
            grid_cell(grid, ends[0].lat + north * step / steps, ends[0].lon + east * step / steps);
        uint32_t key = cell.lat * grid->columns + cell.lon;
        if (key != last_key)
            pairs_add(pairs, key, piece);
        last_key = key;
    }
}

struct street_grid *street_grid_new(const struct roads *roads)
{
    struct street_grid grid = grid_measure(roads);
    GArray *pairs = pairs_new();
    for (const struct segment *segment = roads->segments;
         segment < roads->segments + roads->segment_count; segment++)
        for (uint32_t piece = segment->first_point;
             piece + 1 < segment[1].first_point && segment->street_class != STREET_FERRY; piece++)
            grid_add_piece(&grid, &roads->points[piece], piece, pairs);
    grid.pieces = grouping_new(pairs, (size_t)grid.rows * grid.columns);
    return g_memdup2(&grid, sizeof grid);
}

void street_grid_free(struct street_grid *grid)
{
    grouping_clear(&grid->pieces);
    g_free(grid);
}

struct map_box street_grid_cells_near(const struct street_grid *grid, struct map_point at,
                                      double radius_m)
{
    double reach = radius_m / METRES_PER_MAP_STEP;
    double north = reach + grid->cell_size.lat / (2.0 * SAMPLES_PER_CELL);
    double east = reach / map_point_lon_scale(at) + grid->cell_size.lon / (2.0 * SAMPLES_PER_CELL);
    return (struct map_box){ grid_cell(grid, at.lat - north, at.lon - east),
                             grid_cell(grid, at.lat + north, at.lon + east) };
}
