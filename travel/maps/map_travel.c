/* Chooses the map for a drive, and puts the question to its streets. */
#include "travel/maps/map_travel.h"

#include "roads/search/road_route.h"
#include "roads/search/road_table.h"
#include "roads/speeds/traffic.h"

/* A car this near a place is at it, give or take its GPS, and need not drive round the block. */
static const double same_place_m = 30;

/* A point further than this from a map's streets may be past the edge of its file. */
static const double near_street_m = 100;

/* Goes through the maps of a drive's start. Where there are several it goes twice, and at first
 * wants both ends near a street, so that a ride is not cut short while another map has all of it.
 */
struct map_choice {
    const struct city_map *map;
    double reach_m; /* how far from its streets the ends may be */
    size_t turn;
};

static bool point_has_several_maps(const struct city_maps *maps, struct point point)
{
    size_t count = 0;
    for (size_t i = 0; i < maps->count && maps->count > 1; i++)
        count += city_map_has(maps->maps[i], point);
    return count > 1;
}

/* A choice starts as zeros. Returns false when there are no more maps. */
static bool map_choice_next(struct map_choice *choice, const struct city_maps *maps,
                            const char *city, struct point from)
{
    if (choice->reach_m == 0)
        choice->reach_m = point_has_several_maps(maps, from) ? near_street_m : INFINITY;
    choice->map = city_maps_next(maps, city, from, &choice->turn);
    if (choice->map || isinf(choice->reach_m))
        return choice->map != NULL;
    *choice = (struct map_choice){ .reach_m = INFINITY };
    return map_choice_next(choice, maps, city, from);
}

static bool map_choice_reaches(const struct map_choice *choice, const struct snap *from,
                               const struct snap *to)
{
    return from->count > 0 && to->count > 0 &&
           MAX(from->distance_m, to->distance_m) <= choice->reach_m;
}

/* Beyond its box a map has no streets, though the city may have. */
static struct snap map_snap(const struct city_map *map, struct point point, enum drive_end end,
                            double slack_m)
{
    return city_map_has(map, point) ? roads_snap(map->roads, point, end, slack_m)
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
    for (struct map_choice choice = { 0 };
         map_choice_next(&choice, maps, question->city, question->from);) {
        const struct city_map *map = choice.map;
        struct snap from = map_snap(map, question->from, ORIGIN, question->slack_m);
        struct snap to = map_snap(map, question->to, DESTINATION, question->slack_m);
        if (!map_choice_reaches(&choice, &from, &to))
            continue;
        struct conditions conditions = map_conditions(map, question->at_ms);
        const struct road_route *route = road_route_find(conditions.metric, &from, &to, arena);
        if (!route)
            continue;
        *way = (struct way){ { route->distance_m, route->duration_s * conditions.factor },
                             SOURCE_MAP };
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

/* Fills the rows whose present choice is this map, and then clears it from their choices. */
static void map_fill_rows(const struct city_map *map, int64_t at_ms,
                          const struct travel_table *table, struct map_choice *choices)
{
    auto_arena arena = { 0 };
    size_t rows = table->source_count, columns = table->destination_count;
    struct snap *origins = ARENA_NEW(&arena, struct snap, rows);
    for (size_t row = 0; row < rows; row++)
        if (choices[row].map == map)
            origins[row] = map_snap(map, table->sources[row], ORIGIN, 0);
    struct snaps to = map_snap_all(map, table->destinations, columns, DESTINATION, &arena);
    struct conditions conditions = map_conditions(map, at_ms);
    uint32_t *weights = ARENA_NEW(&arena, uint32_t, rows * columns);
    road_table_fill(conditions.metric, (struct snaps){ origins, rows }, to, weights);
    for (size_t row = 0, cell = 0; row < rows; row++) {
        struct map_choice *choice = &choices[row];
        for (size_t column = 0; column < columns; column++, cell++)
            if (!isfinite(table->durations_s[cell]) &&
                map_choice_reaches(choice, &origins[row], &to.items[column]))
                table->durations_s[cell] = conditions_time_s(conditions, weights[cell]);
        choice->map = choice->map == map ? NULL : choice->map;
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
    g_autofree struct map_choice *choices = g_new0(struct map_choice, table->source_count);
    for (bool has_tried = true; has_tried;) {
        has_tried = false;
        for (size_t row = 0; row < table->source_count; row++)
            if (!table_row_is_full(table, row))
                has_tried |= map_choice_next(&choices[row], maps, NULL, table->sources[row]);
        for (size_t row = 0; row < table->source_count; row++)
            if (choices[row].map)
                map_fill_rows(choices[row].map, at_ms, table, choices);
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

/* Planning asks for the same few legs between a car's stops over and over, so the latest are kept,
 * each in the slot that its two sites hash to. */
enum { KEPT_LEG_BITS = 12 };

struct kept_leg {
    const struct site *origin, *goal;
    double time_s;
};

static double sites_time_s(struct map_travel *travel, const struct site *origin,
                           const struct site *goal)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uintptr_t)origin * golden_ratio + (uintptr_t)goal) * golden_ratio;
    travel->kept = travel->kept ?: ARENA_NEW(travel->arena, struct kept_leg, 1 << KEPT_LEG_BITS);
    struct kept_leg *kept = &travel->kept[hash >> (64 - KEPT_LEG_BITS)];
    if (kept->origin != origin || kept->goal != goal) {
        struct meeting meeting =
            search_spaces_meet(origin->conditions.metric, origin->space, goal->space);
        *kept = (struct kept_leg){ origin, goal,
                                   conditions_time_s(origin->conditions, meeting.weight) };
    }
    return kept->time_s;
}

/* The two ends of a leg on the map that has a route between them. */
struct map_leg {
    double time_s; /* NAN if the leg is on no map, and INFINITY if there is no route */
    const struct site *origin, *goal;
};

static struct map_leg map_travel_search(struct map_travel *travel, struct point from,
                                        struct point to)
{
    struct map_leg leg = { NAN };
    for (struct map_choice choice = { 0 };
         !isfinite(leg.time_s) && map_choice_next(&choice, travel->maps, NULL, from);) {
        leg.origin = map_travel_site(travel, (struct site){ from, choice.map, ORIGIN });
        leg.goal = map_travel_site(travel, (struct site){ to, choice.map, DESTINATION });
        if (map_choice_reaches(&choice, &leg.origin->space->snap, &leg.goal->space->snap))
            leg.time_s = sites_time_s(travel, leg.origin, leg.goal);
    }
    return leg;
}

static bool map_travel_follow(struct travel_model *model, struct place from, struct place to,
                              double for_s, struct progress *progress)
{
    struct map_travel *travel = (struct map_travel *)model;
    struct map_leg leg = map_travel_search(travel, from.point, to.point);
    if (!leg.origin || !isfinite(leg.time_s) ||
        point_distance_m(from.point, to.point) < same_place_m)
        return false;
    *progress = (struct progress){ to, leg.time_s };
    if (leg.time_s <= for_s)
        return true;
    auto_arena scratch = { 0 };
    struct conditions conditions = leg.origin->conditions;
    const struct road_route *route =
        road_route_between(conditions.metric, leg.origin->space, leg.goal->space, &scratch);
    from.point = road_route_point_after(conditions.metric, route, for_s / conditions.factor);
    *progress = (struct progress){ from, for_s };
    return true;
}

static double map_travel_time_s(struct travel_model *model, struct place from, struct place to)
{
    struct map_travel *travel = (struct map_travel *)model;
    double time_s = map_travel_search(travel, from.point, to.point).time_s;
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
        (struct map_travel){ { map_travel_time_s, .follow = map_travel_follow },
                             otherwise,
                             .maps = maps,
                             .at_ms = at_ms,
                             .sites = arena_own(arena, sites, (GDestroyNotify)g_hash_table_unref),
                             .arena = arena };
    return travel;
}
