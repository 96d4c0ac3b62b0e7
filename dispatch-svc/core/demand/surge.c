/* Surge is the ratio of requests to cars around a cell, damped where both are few. */
#include "core/demand/surge.h"

#include "fares/fare.h"

/* This is added to both requests and cars, so that a handful of requests causes no surge. */
enum { DAMPING = 5 };

/* The ratio is taken over a cell and the eight around it. */
enum { AROUND = 9 };

/* With each outlook, the surge moves this share of the way to its target. */
static const double step_share = 0.25;

GHashTable *demand_map_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
}

struct demand_cell *demand_map_cell(GHashTable *map, struct geohash cell)
{
    struct demand_cell *found = g_hash_table_lookup(map, &cell.bits);
    if (!found) {
        found = g_memdup2(&(struct demand_cell){ cell, .pressure = 1 }, sizeof *found);
        g_hash_table_insert(map, &found->cell.bits, found);
    }
    return found;
}

static struct geohash cell_around(struct geohash cell, int index)
{
    return geohash_beside(cell, index / 3 - 1, index % 3 - 1);
}

static void map_count(GHashTable *map, const struct demand_snapshot *snapshot)
{
    const struct pickup *pickups = snapshot->pickups.items;
    for (size_t i = 0; i < snapshot->pickups.count; i++) {
        struct demand_cell *cell =
            demand_map_cell(map, geohash_encode(pickups[i].place.point, MAP_PRECISION));
        cell->requests++;
        if (pickups[i].age_s <= snapshot->window_s / 4 && cell->fresh_requests++ == 0)
            for (int j = 0; j < AROUND; j++)
                demand_map_cell(map, cell_around(cell->cell, j));
    }
    const struct arrival *arrivals = snapshot->arrivals.items;
    for (size_t i = 0; i < snapshot->arrivals.count; i++)
        if (arrivals[i].in_s <= snapshot->window_s / 4)
            demand_map_cell(map, geohash_encode(arrivals[i].place.point, MAP_PRECISION))
                ->arrivals++;
}

static double map_shortage(GHashTable *map, struct geohash cell)
{
    int64_t requests = DAMPING;
    int64_t cars = DAMPING;
    for (int i = 0; i < AROUND; i++) {
        struct geohash beside = cell_around(cell, i);
        const struct demand_cell *near = g_hash_table_lookup(map, &beside.bits);
        requests += near ? near->fresh_requests : 0;
        cars += near ? near->drivers + near->arrivals : 0;
    }
    return (double)requests / (double)cars;
}

static gboolean cell_is_blank(void *key, void *item, void *unused)
{
    const struct demand_cell *cell = item;
    return cell->drivers == 0 && cell->requests == 0 && cell->surge == 1;
}

void demand_map_update_surge(GHashTable *map, const struct demand_snapshot *snapshot,
                             double surge_max)
{
    map_count(map, snapshot);
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, map);
    for (struct demand_cell *cell; g_hash_table_iter_next(&cells, NULL, (void **)&cell);) {
        double target = fmin(fmax(1, map_shortage(map, cell->cell)), surge_max);
        cell->pressure = fmin(cell->pressure + step_share * (target - cell->pressure), surge_max);
        cell->surge = surge_capped(round(cell->pressure * 10) / 10, surge_max);
    }
    g_hash_table_foreach_remove(map, cell_is_blank, NULL);
}
