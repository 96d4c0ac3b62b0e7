/* Holds the maps, and counts the references to them. map_sync.c says what to put here. */
#include "travel/maps/city_maps.h"

#include "roads/speeds/traffic.h"

/* What one import's layers were opened as. New speeds share it with the map that they replace. */
struct opened_map {
    struct roads *roads;
    void *layers[MAP_LAYERS_MAX];
};

static const struct map_layer *const *wanted_layers;
static struct city_maps *present;

static void opened_map_clear(void *box)
{
    struct opened_map *opened = box;
    for (size_t i = 0; wanted_layers[i]; i++)
        wanted_layers[i]->close(opened->layers[i]);
    roads_close(opened->roads);
}

struct opened_map *opened_map_new(GBytes *streets, GBytes *const *layers)
{
    struct opened_map *opened = g_atomic_rc_box_new0(struct opened_map);
    opened->roads = roads_open(streets);
    for (size_t i = 0; wanted_layers[i]; i++)
        opened->layers[i] = wanted_layers[i]->open(layers[i]);
    return opened;
}

struct roads *opened_map_roads(const struct opened_map *opened)
{
    return opened->roads;
}

static void city_map_clear(void *box)
{
    struct city_map *map = box;
    traffic_release(map->traffic);
    g_atomic_rc_box_release_full(map->opened, opened_map_clear);
    g_time_zone_unref(map->zone);
}

static void city_maps_clear(void *box)
{
    const struct city_maps *maps = box;
    for (size_t i = 0; i < maps->count; i++)
        g_atomic_rc_box_release_full((void *)maps->maps[i], city_map_clear);
    g_free((void *)maps->maps);
}

static void city_maps_release(void *maps)
{
    g_atomic_rc_box_release_full(maps, city_maps_clear);
}

static double city_map_area(const struct city_map *map)
{
    return (double)(map->city_box.most.lat - map->city_box.least.lat) *
           (map->city_box.most.lon - map->city_box.least.lon);
}

static int city_map_compare(const void *left, const void *right)
{
    const struct city_map *one = *(struct city_map **)left, *other = *(struct city_map **)right;
    double more = city_map_area(one) - city_map_area(other);
    return (more > 0) - (more < 0) ?: strcmp(one->city, other->city);
}

void city_maps_replace(const char *city, const struct city_map *map)
{
    GPtrArray *maps = g_ptr_array_new();
    for (size_t i = 0; i < present->count; i++)
        if (strcmp(present->maps[i]->city, city) != 0)
            g_ptr_array_add(maps, g_atomic_rc_box_acquire((void *)present->maps[i]));
    if (map)
        g_ptr_array_add(maps, (void *)g_atomic_rc_box_dup(sizeof *map, map));
    g_ptr_array_sort(maps, city_map_compare);
    city_maps_release(present);
    present = g_atomic_rc_box_new(struct city_maps);
    present->count = maps->len;
    present->maps = (const struct city_map *const *)g_ptr_array_free(maps, false);
}

void city_maps_start(const struct map_layer *const *layers)
{
    wanted_layers = layers;
    present = g_atomic_rc_box_new0(struct city_maps);
}

const struct city_maps *city_maps_hold(struct arena *arena)
{
    return arena_own(arena, g_atomic_rc_box_acquire(present), city_maps_release);
}

const struct city_map *city_maps_find(const struct city_maps *maps, const char *city)
{
    for (size_t i = 0; city && i < maps->count; i++)
        if (strcmp(maps->maps[i]->city, city) == 0)
            return maps->maps[i];
    return NULL;
}

const struct city_map *city_maps_next(const struct city_maps *maps, const char *city,
                                      struct point point, size_t *turn)
{
    *turn = city ? *turn : MAX(*turn, maps->count);
    while (*turn < 3 * maps->count) {
        const struct city_map *map = maps->maps[*turn % maps->count];
        size_t pass = (*turn)++ / maps->count;
        struct map_point at = map_point_near(&map->box, point);
        if (!map_box_has(&map->box, at))
            continue;
        if (pass == (g_strcmp0(map->city, city) == 0 ? 0 : map_box_has(&map->city_box, at) ? 1 : 2))
            return map;
    }
    return NULL;
}

double city_maps_travel_factor(const struct city_maps *maps, const char *city, struct point point)
{
    const struct city_map *map = city_maps_next(maps, city, point, &(size_t){ 0 });
    return map ? map->travel_factor : 1;
}

void *city_map_layer(const struct city_map *map, const struct map_layer *layer)
{
    size_t index = 0;
    while (wanted_layers[index] != layer)
        index++;
    return map->opened->layers[index];
}
