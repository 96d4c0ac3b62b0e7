/* Chooses the map for a drive, and puts the question to its streets. */
#include "travel/maps/map_travel.h"

#include "roads/search/road_route.h"
#include "roads/search/road_table.h"
#include "roads/speeds/traffic.h"

/* A car this near a place is at it, give or take its GPS, and need not drive round the block. */
static const double same_place_m = 30;

/* Maps overlap in their margins, where a city's own knows its speeds best. So this goes through the
 * maps that have the point: first the named city's, then those of cities that have it inside, and
 * then the rest. `turn` starts at 0. Returns NULL when there are no more. */
static const struct city_map *maps_next(const struct city_maps *maps, const char *city,
                                        struct point point, size_t *turn)
{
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

/* Beyond its box a map has no streets, though the city may have. */
static struct snap map_snap(const struct city_map *map, struct point point, enum drive_end end,
                            double slack_m)
{
    return map_box_has(&map->box, map_point_near(&map->box, point))
               ? roads_snap(map->roads, point, end, slack_m)
               : (struct snap){ 0 };
}

static struct conditions map_conditions(const struct city_map *map, int64_t at_ms)
{
    return traffic_at(map->traffic, moment_at(at_ms / 1000, map->zone));
}

static double conditions_time_s(struct conditions conditions, uint32_t weight)
{
    return weight == NO_WAY ? INFINITY : weight_seconds(weight) * conditions.factor;
}

bool map_way_find(const struct city_maps *maps, const struct way_question *question,
                  struct arena *arena, struct way *way)
{
    size_t turn = 0;
    for (const struct city_map *map;
         (map = maps_next(maps, question->city, question->from, &turn));) {
        struct snap from = map_snap(map, question->from, ORIGIN, question->slack_m);
        struct snap to = map_snap(map, question->to, DESTINATION, question->slack_m);
        struct conditions conditions = map_conditions(map, question->at_ms);
        const struct road_route *route = road_route_find(conditions.metric, &from, &to, arena);
        if (!route)
            continue;
        *way = (struct way){ { route->distance_m, route->duration_s * conditions.factor },
                             SOURCE_MAP,
                             .travel_factor = map->travel_factor };
        if (question->wants_line)
            way->polyline = arena_own(arena, road_route_polyline(map->roads, route), g_free);
        return true;
    }
    return false;
}

static struct snaps map_snap_all(const struct city_map *map, const struct point *points,
                                 size_t count, enum drive_end end, struct arena *arena)
{
    struct snap *snaps = ARENA_NEW(arena, struct snap, count);
    for (size_t i = 0; i < count; i++)
        snaps[i] = map_snap(map, points[i], end, 0);
    return (struct snaps){ snaps, count };
}

/* `sources` says which rows are to be filled from this map. */
static void map_fill_rows(const struct city_map *map, int64_t at_ms,
                          const struct travel_table *table, const struct city_map **sources)
{
    auto_arena arena = { 0 };
    size_t rows = table->source_count, columns = table->destination_count;
    struct snap *origins = ARENA_NEW(&arena, struct snap, rows);
    for (size_t row = 0; row < rows; row++)
        if (sources[row] == map)
            origins[row] = map_snap(map, table->sources[row], ORIGIN, 0);
    struct snaps to = map_snap_all(map, table->destinations, columns, DESTINATION, &arena);
    struct conditions conditions = map_conditions(map, at_ms);
    uint32_t *weights = ARENA_NEW(&arena, uint32_t, rows * columns);
    road_table_fill(conditions.metric, (struct snaps){ origins, rows }, to, weights);
    for (size_t row = 0, cell = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++, cell++)
            if (origins[row].count && to.items[column].count && !isfinite(table->durations_s[cell]))
                table->durations_s[cell] =
                    conditions_time_s(conditions, weights[cell]) * map->travel_factor;
        sources[row] = sources[row] == map ? NULL : sources[row];
    }
}

static bool table_row_is_full(const struct travel_table *table, size_t row)
{
    for (size_t column = 0; column < table->destination_count; column++)
        if (!isfinite(table->durations_s[row * table->destination_count + column]))
            return false;
    return true;
}

/* Each row tries the maps in the order that a route from its point would. */
void map_table_fill(const struct city_maps *maps, int64_t at_ms, const struct travel_table *table)
{
    g_autofree size_t *turns = g_new0(size_t, table->source_count);
    g_autofree const struct city_map **sources =
        g_new0(const struct city_map *, table->source_count);
    for (bool has_tried = true; has_tried;) {
        has_tried = false;
        for (size_t row = 0; row < table->source_count; row++)
            if (!table_row_is_full(table, row))
                sources[row] = maps_next(maps, NULL, table->sources[row], &turns[row]);
        for (size_t row = 0; row < table->source_count; row++) {
            has_tried |= sources[row] != NULL;
            if (sources[row])
                map_fill_rows(sources[row], at_ms, table, sources);
        }
    }
}

/* One end of drives on one map. */
struct site {
    struct point point;
    const struct city_map *map;
    enum drive_end end;
    struct conditions conditions;
    const struct search_space *space;
};

static guint site_hash(const void *item)
{
    const struct site *site = item;
    return (guint)(llrint(site->point.lat * 1e7) * 1000003 + llrint(site->point.lon * 1e7) +
                   site->end);
}

static gboolean site_equal(const void *left, const void *right)
{
    const struct site *one = left, *other = right;
    return one->point.lat == other->point.lat && one->point.lon == other->point.lon &&
           one->map == other->map && one->end == other->end;
}

static const struct site *map_travel_site(struct map_travel *travel, struct site wanted)
{
    struct site *site = g_hash_table_lookup(travel->sites, &wanted);
    if (site)
        return site;
    struct snap snap = map_snap(wanted.map, wanted.point, wanted.end, 0);
    wanted.conditions = map_conditions(wanted.map, travel->at_ms);
    wanted.space = search_space_new(wanted.conditions.metric, &snap, wanted.end, travel->arena);
    g_hash_table_add(travel->sites, site = g_memdup2(&wanted, sizeof wanted));
    return site;
}

/* Returns NAN if the leg is on no map, and INFINITY if there is no route. */
static double map_travel_search(struct map_travel *travel, struct point from, struct point to)
{
    double time_s = NAN;
    size_t turn = 0;
    for (const struct city_map *map;
         !isfinite(time_s) && (map = maps_next(travel->maps, NULL, from, &turn));) {
        const struct site *origin = map_travel_site(travel, (struct site){ from, map, ORIGIN });
        const struct site *goal = map_travel_site(travel, (struct site){ to, map, DESTINATION });
        if (origin->space->snap.count && goal->space->snap.count)
            time_s = conditions_time_s(
                origin->conditions,
                search_spaces_meet(origin->conditions.metric, origin->space, goal->space).weight);
    }
    return time_s;
}

static double map_travel_time_s(struct travel_model *model, struct place from, struct place to)
{
    struct map_travel *travel = (struct map_travel *)model;
    double time_s = map_travel_search(travel, from.point, to.point);
    model->off_map_count += isnan(time_s) ? 1 : 0;
    if (isnan(time_s))
        return travel->otherwise->time_s(travel->otherwise, from, to);
    travel->known_count++;
    if (fabs(from.point.lat - to.point.lat) * METRES_PER_DEGREE < same_place_m &&
        point_distance_m(from.point, to.point) < same_place_m)
        return fmin(time_s, travel_estimate(from.point, to.point).duration_s);
    return isfinite(time_s) ? time_s : travel_without_route_s(from.point, to.point);
}

struct map_travel *map_travel_new(const struct city_maps *maps, int64_t at_ms,
                                  struct travel_model *otherwise, struct arena *arena)
{
    struct map_travel *travel = ARENA_NEW(arena, struct map_travel, 1);
    GHashTable *sites = g_hash_table_new_full(site_hash, site_equal, g_free, NULL);
    *travel =
        (struct map_travel){ { map_travel_time_s },
                             otherwise,
                             .maps = maps,
                             .at_ms = at_ms,
                             .sites = arena_own(arena, sites, (GDestroyNotify)g_hash_table_unref),
                             .arena = arena };
    return travel;
}
