/* solver-round: times one matching round of new rides, in a city with the default settings. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "api/json.h"
#include "base/kd_tree.h"
#include "base/settings.h"
#include "core/matching/match.h"
#include "core/matching/trip_searches.h"

struct scene {
    struct arena *arena;
    struct round round;
    struct car *cars;
};

static double cpu_ms(void)
{
    struct timespec used = { 0 };
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

static struct place place_at(const json_t *points, size_t index)
{
    const json_t *pair = json_array_get(points, index);
    return (struct place){ { json_number_value(json_array_get(pair, 0)),
                             json_number_value(json_array_get(pair, 1)) } };
}

static struct scene scene_read(const json_t *riders, const json_t *drivers, struct arena *arena)
{
    struct dispatch_rules rules = { 0 };
    json_decref(schema_read(&dispatch_rules_schema, json_keep(arena, json_object()), SCHEMA_STRICT,
                            arena, &rules));
    struct round round = { .trips = ARENA_NEW(arena, struct waiting_trip, json_array_size(riders)),
                           .trip_count = json_array_size(riders),
                           .car_count = json_array_size(drivers),
                           .travel = &estimated_travel };
    for (size_t i = 0; i < round.trip_count; i++)
        round.trips[i] = (struct waiting_trip){ .id = "",
                                                .pickup = place_at(riders, i),
                                                .needs = { .seats = 1 },
                                                .dispatch = rules,
                                                .patience_s = INFINITY };
    struct car *cars = ARENA_NEW(arena, struct car, round.car_count);
    for (size_t i = 0; i < round.car_count; i++)
        cars[i] =
            (struct car){ .id = "", .index = i, .place = place_at(drivers, i), .capacity = 4 };
    return (struct scene){ arena, round, cars };
}

static void trip_search(struct waiting_trip *trip, const struct scene *scene, struct kd_tree tree)
{
    struct search_terms searches[TRIP_SEARCHES_MAX];
    waiting_trip_searches(trip, searches);
    struct neighbour found[SEARCH_LIMIT_MAX];
    size_t count = kd_tree_nearest(tree, kd_point_at(searches[0].point, 0), searches[0].radius_m,
                                   searches[0].limit, found);
    struct candidate *candidates = ARENA_NEW(scene->arena, struct candidate, count);
    for (size_t i = 0; i < count; i++)
        candidates[i] = (struct candidate){ &scene->cars[found[i].item], found[i].distance_m };
    trip->candidates = (struct list){ candidates, count };
}

/* Finds each ride's candidates in memory, as geo-svc would find them in Redis. */
static void scene_search(const struct scene *scene)
{
    struct kd_point *points = ARENA_NEW(scene->arena, struct kd_point, scene->round.car_count);
    for (size_t i = 0; i < scene->round.car_count; i++)
        points[i] = kd_point_at(scene->cars[i].place.point, i);
    struct kd_tree tree = kd_tree_build(points, scene->round.car_count);
    for (size_t i = 0; i < scene->round.trip_count; i++)
        trip_search(&scene->round.trips[i], scene, tree);
}

static json_t *trip_json(const struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items;
    json_t *indices = json_array();
    json_t *chosen = NULL;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        json_array_append_new(indices, json_integer((json_int_t)candidates[i].car->index));
        chosen = candidates[i].chosen ? json_array_get(indices, i) : chosen;
    }
    return json_pack("{s:o, s:O?}", "candidates", indices, "driver", chosen);
}

static bool scene_write_times(const struct scene *scene, const char *path)
{
    const struct round *round = &scene->round;
    double *times_s = ARENA_NEW(scene->arena, double, round->trip_count * round->car_count);
    double *next = times_s;
    for (size_t i = 0; i < round->trip_count; i++)
        for (size_t j = 0; j < round->car_count; j++)
            *next++ =
                round->travel->time_s(round->travel, scene->cars[j].place, round->trips[i].pickup);
    return g_file_set_contents_full(path, (char *)times_s, (char *)next - (char *)times_s,
                                    G_FILE_SET_CONTENTS_NONE, 0644, NULL);
}

static void scene_play(const struct scene *scene)
{
    double started_ms = cpu_ms();
    scene_search(scene);
    double searched_ms = cpu_ms();
    match_round(&scene->round);
    double matched_ms = cpu_ms();

    json_t *riders = json_array();
    for (size_t i = 0; i < scene->round.trip_count; i++)
        json_array_append_new(riders, trip_json(&scene->round.trips[i]));
    g_autofree char *text = json_text(
        json_keep(scene->arena, json_pack("{s:f, s:f, s:o}", "search_ms", searched_ms - started_ms,
                                          "round_ms", matched_ms - searched_ms, "riders", riders)));
    puts(text);
}

static int fail(const char *fault)
{
    fprintf(stderr, "solver-round: %s\n", fault);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const char *times = NULL;
    const struct setting settings[] = {
        SETTING("times", times, "A file for every travel time: raw doubles, a row for each rider.",
                .optional = true, .flag_only = true),
        { 0 },
    };
    settings_load(&(struct program){ "solver-round",
                                     "Reads {riders, drivers}, each a list of [lat, lon].\nPrints "
                                     "{search_ms, round_ms, riders: [{candidates, driver}]}.",
                                     .tables = { settings } },
                  argc, argv);
    auto_arena arena = { 0 };
    const json_t *input = json_keep(&arena, json_loadf(stdin, 0, NULL));
    const json_t *riders = json_object_get(input, "riders");
    const json_t *drivers = json_object_get(input, "drivers");
    if (!json_is_array(riders) || !json_is_array(drivers))
        return fail("the input is not as --help describes");
    struct scene scene = scene_read(riders, drivers, &arena);
    scene_play(&scene);
    return !times || scene_write_times(&scene, times) ? EXIT_SUCCESS : fail("cannot write --times");
}
