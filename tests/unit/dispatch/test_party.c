/* Shared and further searches, played against a brute-force search, and the pauses of bookings. */
#include "unit.h"

#include "core/matching/match.h"
#include "core/matching/party.h"

enum { PEOPLE = 200 };

struct scene {
    struct arena *arena;
    struct car cars[PEOPLE];
    struct waiter waiters[PEOPLE];
};

/* An even spiral. */
static struct place place_near(struct point centre, double radius_m, int number)
{
    double out = radius_m / METRES_PER_DEGREE * sqrt((double)number / PEOPLE);
    return (struct place){ { centre.lat + out * cos(2.4 * number),
                             remainder(centre.lon + out * sin(2.4 * number), 360) } };
}

static struct waiter waiter_at(struct place pickup)
{
    return (struct waiter){ .id = "waiter",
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
        scene->waiters[i] = waiter_at(place_near(centre, riders_m, i));
    }
    return scene;
}

static int car_by_distance(const void *one, const void *other, void *point)
{
    double gap_m = point_distance_m((*(struct car **)one)->place.point, *(struct point *)point) -
                   point_distance_m((*(struct car **)other)->place.point, *(struct point *)point);
    return (gap_m > 0) - (gap_m < 0);
}

static void scene_search(struct scene *scene, const GArray *parties)
{
    for (unsigned i = 0; i < parties->len; i++) {
        const struct party *party = &g_array_index(parties, struct party, i);
        struct search_terms terms[WAITER_SEARCHES_MAX];
        party_searches(party, terms);
        g_autoptr(GPtrArray) cars = g_ptr_array_new();
        for (struct car *car = scene->cars; car < scene->cars + PEOPLE; car++)
            if (point_distance_m(car->place.point, terms->point) <= terms->radius_m)
                g_ptr_array_add(cars, car);
        g_ptr_array_sort_with_data(cars, car_by_distance, &terms->point);
        g_ptr_array_set_size(cars, (int)MIN(cars->len, terms->limit));
        party_deal(party, 0, cars, scene->arena);
    }
}

/* Returns how many are served, having checked every candidate against its waiter's own terms. */
static int scene_play(struct scene *scene)
{
    scene_search(scene, parties_by_spot(scene->waiters, PEOPLE, scene->arena));
    scene_search(scene, parties_of_rivals(scene->waiters, PEOPLE, PEOPLE, scene->arena));
    match_round(&(struct round){ scene->waiters, PEOPLE, PEOPLE, &estimated_travel });
    int served = 0;
    for (const struct waiter *waiter = scene->waiters; waiter < scene->waiters + PEOPLE; waiter++) {
        const struct candidate *candidates = waiter->candidates.items;
        assert_in_range(waiter->candidates.count, 0, 24);
        for (size_t i = 0; i < waiter->candidates.count; i++) {
            assert_true(candidates[i].distance_m <= (double)waiter->dispatch.radius_m);
            assert_false(waiter_excludes(waiter, candidates[i].car->id));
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
        scene->waiters[i].excluded = (struct list){ &scene->cars[i % 3].id, 1 };
    assert_in_range(scene_play(scene), PEOPLE / 4, PEOPLE / 4 + 1);
}

static void a_booking_pauses_for_half_its_slack_and_at_most_a_fifth_of_a_search(void **state)
{
    static const struct {
        double ready_s, pause_s;
    } cases[] = { { 300, 0 }, { 340, 20 }, { 1200, 60 } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct car car = { "car" };
        struct waiter waiter = waiter_at(car.place);
        waiter.candidates = (struct list){ &(struct candidate){ &car }, 1 };
        waiter.ready_s = cases[i].ready_s;
        waiter_weigh(&waiter, &estimated_travel);
        assert_true(waiter.pause_s == cases[i].pause_s);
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
