/* Surge is the ratio of requests to cars around a cell, damped where both are few. */
#include "core/demand/surge.h"

#include "core/pricing/fare.h"

/* Added to both sides, so that a handful of requests is no crowd. */
enum { DAMPING = 5 };

/* A shortage is felt over a cell and the eight around it. */
enum { AROUND = 9 };

/* Of the way to its target that the surge moves with each outlook. */
static const double step_share = 0.25;

GHashTable *map_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
}

struct map_cell *map_cell(GHashTable *map, struct geohash cell)
{
    struct map_cell *found = g_hash_table_lookup(map, &cell.bits);
    if (!found) {
        found = g_memdup2(&(struct map_cell){ cell, .pressure = 1 }, sizeof *found);
        g_hash_table_insert(map, &found->cell.bits, found);
    }
    return found;
}

static struct geohash cell_around(struct geohash cell, int index)
{
    return geohash_beside(cell, index / 3 - 1, index % 3 - 1);
}

static void map_count(GHashTable *map, const struct survey *survey)
{
    const struct pickup *pickups = survey->pickups.items;
    for (size_t i = 0; i < survey->pickups.count; i++) {
        struct map_cell *cell =
            map_cell(map, geohash_encode(pickups[i].place.point, MAP_PRECISION));
        cell->requests++;
        if (pickups[i].age_s <= survey->window_s / 4 && cell->fresh_requests++ == 0)
            for (int j = 0; j < AROUND; j++)
                map_cell(map, cell_around(cell->cell, j));
    }
    const struct arrival *arrivals = survey->arrivals.items;
    for (size_t i = 0; i < survey->arrivals.count; i++)
        if (arrivals[i].in_s <= survey->window_s / 4)
            map_cell(map, geohash_encode(arrivals[i].place.point, MAP_PRECISION))->arrivals++;
}

static double map_shortage(GHashTable *map, struct geohash cell)
{
    int64_t requests = DAMPING;
    int64_t cars = DAMPING;
    for (int i = 0; i < AROUND; i++) {
        struct geohash beside = cell_around(cell, i);
        const struct map_cell *near = g_hash_table_lookup(map, &beside.bits);
        requests += near ? near->fresh_requests : 0;
        cars += near ? near->drivers + near->arrivals : 0;
    }
    return (double)requests / (double)cars;
}

static gboolean cell_is_blank(void *key, void *item, void *unused)
{
    const struct map_cell *cell = item;
    return cell->drivers == 0 && cell->requests == 0 && cell->surge == 1;
}

void map_weigh(GHashTable *map, const struct survey *survey, double surge_max)
{
    map_count(map, survey);
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, map);
    for (struct map_cell *cell; g_hash_table_iter_next(&cells, NULL, (void **)&cell);) {
        double target = fmin(fmax(1, map_shortage(map, cell->cell)), surge_max);
        cell->pressure = fmin(cell->pressure + step_share * (target - cell->pressure), surge_max);
        cell->surge = surge_capped(round(cell->pressure * 10) / 10, surge_max);
    }
    g_hash_table_foreach_remove(map, cell_is_blank, NULL);
}
