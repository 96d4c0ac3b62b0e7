/* Shared and further searches, played against a brute-force search, and the pauses of bookings. */
#include "unit.h"

#include "core/matching/candidates.h"
#include "core/matching/match.h"
#include "core/matching/search_group.h"

enum { PEOPLE = 200 };

struct scene {
    struct arena *arena;
    struct car cars[PEOPLE];
    struct waiting_trip trips[PEOPLE];
};

/* Places points along a spiral that covers the circle evenly. */
static struct place place_near(struct point centre, double radius_m, int number)
{
    double out = radius_m / METRES_PER_DEGREE * sqrt((double)number / PEOPLE);
    return (struct place){ { centre.lat + out * cos(2.4 * number),
                             remainder(centre.lon + out * sin(2.4 * number), 360) } };
}

static struct waiting_trip trip_at(struct place pickup)
{
    return (
        struct waiting_trip){ .id = "trip",
                              .pickup = pickup,
                              .needs = { .seats = 1 },
                              .dispatch = { .search_s = 300, .radius_m = 3000, .travel_factor = 1 },
                              .patience_s = INFINITY };
}

static struct scene *scene_new(struct point centre, double riders_m, double cars_m,
                               struct arena *arena)
{
    struct scene *scene = ARENA_NEW(arena, struct scene, 1);
    scene->arena = arena;
    for (int i = 0; i < PEOPLE; i++) {
        scene->cars[i] =
            (struct car){ arena_printf(arena, "%d", i), i, place_near(centre, cars_m, i) };
        scene->trips[i] = trip_at(place_near(centre, riders_m, i));
    }
    return scene;
}

static int car_by_distance(const void *one, const void *other, void *point)
{
    double gap_m = point_distance_m((*(struct car **)one)->place.point, *(struct point *)point) -
                   point_distance_m((*(struct car **)other)->place.point, *(struct point *)point);
    return (gap_m > 0) - (gap_m < 0);
}

static void scene_search(struct scene *scene, const GArray *groups)
{
    for (unsigned i = 0; i < groups->len; i++) {
        const struct search_group *group = &g_array_index(groups, struct search_group, i);
        struct search_terms terms[TRIP_SEARCHES_MAX];
        search_group_searches(group, terms);
        g_autoptr(GPtrArray) cars = g_ptr_array_new();
        for (struct car *car = scene->cars; car < scene->cars + PEOPLE; car++)
            if (point_distance_m(car->place.point, terms->point) <= terms->radius_m)
                g_ptr_array_add(cars, car);
        g_ptr_array_sort_with_data(cars, car_by_distance, &terms->point);
        g_ptr_array_set_size(cars, (int)MIN(cars->len, terms->limit));
        search_group_add_candidates(group, 0, cars, scene->arena);
    }
}

/* Returns how many are served, having checked every candidate against its trip's own terms. */
static int scene_play(struct scene *scene)
{
    scene_search(scene, search_groups_by_cell(scene->trips, PEOPLE, scene->arena));
    scene_search(scene, search_groups_of_rivals(scene->trips, PEOPLE, PEOPLE, scene->arena));
    match_round(&(struct round){ scene->trips, PEOPLE, PEOPLE, &estimated_travel });
    int served = 0;
    for (const struct waiting_trip *trip = scene->trips; trip < scene->trips + PEOPLE; trip++) {
        const struct candidate *candidates = trip->candidates.items;
        assert_in_range(trip->candidates.count, 0, 24);
        for (size_t i = 0; i < trip->candidates.count; i++) {
            assert_true(candidates[i].distance_m <= (double)trip->dispatch.radius_m);
            assert_false(waiting_trip_excludes(trip, candidates[i].car->id));
            served += candidates[i].chosen;
        }
    }
    return served;
}

static void one_round_serves_a_whole_crowd_of_any_shape_anywhere(void **state)
{
    static const struct point centres[] = { { 10, 10 }, { 0, 0 }, { -17, 180 } };
    static const double radii_m[][2] = { { 0, 0 }, { 0, 2000 }, { 300, 2000 }, { 2000, 0 } };
    for (size_t i = 0; i < G_N_ELEMENTS(centres); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(radii_m); j++) {
            auto_arena arena = { 0 };
            struct scene *scene = scene_new(centres[i], radii_m[j][0], radii_m[j][1], &arena);
            assert_int_equal(scene_play(scene), PEOPLE);
        }
}

static void each_member_keeps_its_own_radius_and_exclusions(void **state)
{
    auto_arena arena = { 0 };
    struct scene *scene = scene_new((struct point){ 10, 10 }, 0, 6000, &arena);
    for (int i = 0; i < PEOPLE; i++)
        scene->trips[i].excluded = (struct list){ &scene->cars[i % 3].id, 1 };
    assert_in_range(scene_play(scene), PEOPLE / 4, PEOPLE / 4 + 1);
}

static void a_booking_pauses_for_half_its_slack_and_at_most_a_fifth_of_a_search(void **state)
{
    static const struct {
        double ready_s, pause_s;
    } cases[] = { { 300, 0 }, { 340, 20 }, { 1200, 60 } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct car car = { "car" };
        struct waiting_trip trip = trip_at(car.place);
        trip.candidates = (struct list){ &(struct candidate){ &car }, 1 };
        trip.ready_s = cases[i].ready_s;
        waiting_trip_cost_candidates(&trip, (const struct car *[]){ &car }, &estimated_travel);
        assert_true(trip.pause_s == cases[i].pause_s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_round_serves_a_whole_crowd_of_any_shape_anywhere),
        cmocka_unit_test(each_member_keeps_its_own_radius_and_exclusions),
        cmocka_unit_test(a_booking_pauses_for_half_its_slack_and_at_most_a_fifth_of_a_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
