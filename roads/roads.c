/* Finds the arrays in a layer of streets, and indexes them by place. */
#include "roads/roads.h"

#include "roads/layers/layer.h"
#include "roads/search/street_grid.h"

struct roads *roads_open(GBytes *layer)
{
    struct roads *roads = g_new0(struct roads, 1);
    roads->layer = g_bytes_ref(layer);
    roads->points = layer_items(layer, STREET_POINTS, sizeof *roads->points, &roads->point_count);
    roads->segments =
        layer_items(layer, STREET_SEGMENTS, sizeof *roads->segments, &roads->segment_count);
    roads->lanes = layer_items(layer, STREET_LANES, sizeof *roads->lanes, &roads->lane_count);
    roads->turns = layer_items(layer, STREET_TURNS, sizeof *roads->turns, &roads->turn_count);
    roads->segment_count--;
    roads->lane_count--;
    roads->grid = street_grid_new(roads);
    roads->idle_weights = g_async_queue_new_full(g_free);
    return roads;
}

void roads_close(struct roads *roads)
{
    g_async_queue_unref(roads->idle_weights);
    street_grid_free(roads->grid);
    g_bytes_unref(roads->layer);
    g_free(roads);
}

uint32_t *roads_borrow_weights(const struct roads *roads)
{
    uint32_t *weights = g_async_queue_try_pop(roads->idle_weights);
    if (weights)
        return weights;
    weights = g_new(uint32_t, roads->lane_count);
    for (size_t lane = 0; lane < roads->lane_count; lane++)
        weights[lane] = NO_WAY;
    return weights;
}

void roads_return_weights(const struct roads *roads, uint32_t *weights)
{
    g_async_queue_push(roads->idle_weights, weights);
}
