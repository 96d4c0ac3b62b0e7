/* A matching round in the town of one street. */
#pragma once

#include "core/matching/match.h"
#include "dispatch/street.h"

enum { CARS = 14, TRIPS = 30, NOBODY = -1 };

/* A small round in which every car is a candidate of every trip. */
struct scene {
    struct car cars[CARS];
    struct waiting_trip trips[TRIPS];
    struct candidate candidates[TRIPS][CARS];
    size_t car_count, trip_count;
    char names[TRIPS][4]; /* the ids of cars and trips alike */
};

static inline const char *scene_name(struct scene *scene, size_t index)
{
    g_snprintf(scene->names[index], sizeof scene->names[index], "%zu", index);
    return scene->names[index];
}

static inline struct car *scene_car(struct scene *scene, int at_s)
{
    size_t index = scene->car_count++;
    scene->cars[index] =
        (struct car){ scene_name(scene, index), index, street_place(at_s), .capacity = 4 };
    return &scene->cars[index];
}

static inline struct waiting_trip *scene_trip(struct scene *scene, int from_s, int to_s)
{
    scene->trips[scene->trip_count] = (struct waiting_trip){
        .id = scene_name(scene, scene->trip_count),
        .pickup = street_place(from_s),
        .dropoff = street_place(to_s),
        .needs = { .seats = 1 },
        .dispatch = { .offer_s = 15, .search_s = 300, .travel_factor = 1 },
        .pool = { .wait_s = 300, .detour_s = 180 },
        .delivery = { .freshness_s = 1000 },
        .duration_s = abs(to_s - from_s),
        .patience_s = INFINITY,
    };
    return &scene->trips[scene->trip_count++];
}

static inline void scene_play(struct scene *scene)
{
    for (size_t i = 0; i < scene->trip_count; i++) {
        for (size_t j = 0; j < scene->car_count; j++)
            scene->candidates[i][j].car = &scene->cars[j];
        scene->trips[i].candidates = (struct list){ scene->candidates[i], scene->car_count };
    }
    match_round(&(struct round){ scene->trips, scene->trip_count, CARS, &street });
}

/* Plays a round, and returns the index of the car that the trip gets. */
static inline int scene_choice(struct scene *scene, size_t trip)
{
    scene_play(scene);
    for (size_t i = 0; i < scene->car_count; i++)
        if (scene->candidates[trip][i].chosen)
            return (int)i;
    return NOBODY;
}
