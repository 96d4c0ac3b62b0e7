/* The widening search, and whom a round chooses under each policy, mode and product. */
#include "unit.h"

#include "core/matching/trip_searches.h"
#include "dispatch/scene.h"

static void the_radius_widens_to_its_limit_before_the_search_ends(void **state)
{
    static const struct {
        int64_t radius_m, max_radius_m;
        double searched_s, expected_m;
    } cases[] = {
        { 3000, 15000, 0, 3000 },    { 3000, 15000, 60, 9000 }, { 3000, 15000, 240, 15000 },
        { 3000, 15000, 1e9, 15000 }, { 3000, 3000, 100, 3000 }, { 20000, 15000, 100, 20000 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct waiting_trip trip = { .dispatch = { .search_s = 300,
                                                   .radius_m = cases[i].radius_m,
                                                   .max_radius_m = cases[i].max_radius_m },
                                     .searched_s = cases[i].searched_s };
        struct search_terms searches[TRIP_SEARCHES_MAX];
        assert_int_equal(waiting_trip_searches(&trip, searches), 1);
        assert_float_equal(searches[0].radius_m, cases[i].expected_m, 0.01);
    }
}

static void a_search_asks_for_spares_within_what_geo_svc_allows(void **state)
{
    struct waiting_trip trip = { .product = PRODUCT_POOL,
                                 .dispatch = { .search_s = 1, .grab_size = GRAB_SIZE_MAX } };
    struct search_terms searches[TRIP_SEARCHES_MAX];
    assert_int_equal(waiting_trip_searches(&trip, searches), 2);
    assert_int_equal(searches[0].offers, OFFERS_NONE);
    assert_in_range(searches[0].limit, 2, GRAB_SIZE_MAX);
    assert_int_equal(searches[1].joining, PRODUCT_POOL);
    assert_in_range(searches[1].limit, 2, SEARCH_LIMIT_MAX);
    trip.dispatch.mode = DISPATCH_GRAB;
    waiting_trip_searches(&trip, searches);
    assert_int_equal(searches[0].offers, OFFERS_ROOM);
    assert_in_range(searches[0].limit, GRAB_SIZE_MAX + 1, SEARCH_LIMIT_MAX);
}

static void a_lone_rider_gets_the_nearest_at_once_however_far(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *trip = scene_trip(&scene, 0, 100);
    scene_car(&scene, 5000);
    scene_car(&scene, -4000);
    scene_car(&scene, 3990)->lead_s = 20;
    assert_int_equal(scene_choice(&scene, 0), 1);
    trip->patience_s = 3999;
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
}

static void assignment_saves_the_driving_that_nearest_first_wastes(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *first = scene_trip(&scene, 0, 500), *second = scene_trip(&scene, 100, 500);
    scene_car(&scene, 50);
    scene_car(&scene, -60);
    assert_int_equal(scene_choice(&scene, 0), 1);
    first->dispatch.policy = second->dispatch.policy = POLICY_NEAREST;
    assert_int_equal(scene_choice(&scene, 0), 0);
}

/* Each second a car comes free beside a newcomer, and 200 s from somebody who goes on waiting. */
static double share_of_search_until_served(int speed)
{
    struct scene scene = { 0 };
    struct waiting_trip *old = scene_trip(&scene, 200, 500), *new = scene_trip(&scene, 0, 500);
    old->dispatch.search_s /= speed;
    old->dispatch.travel_factor /= speed;
    new->dispatch = old->dispatch;
    scene_car(&scene, 0);
    while (scene_choice(&scene, 0) == NOBODY && old->searched_s < (double)old->dispatch.search_s)
        old->searched_s++;
    return old->searched_s / (double)old->dispatch.search_s;
}

static void newcomers_cannot_starve_a_waiting_rider_at_any_speed(void **state)
{
    assert_in_range(100 * share_of_search_until_served(1), 50, 95);
    assert_in_range(100 * share_of_search_until_served(25), 50, 95);
}

static void of_two_as_near_the_longer_wait_wins_whatever_the_trips(void **state)
{
    for (int longer = 0; longer < 4; longer++) {
        struct scene scene = { 0 };
        scene_trip(&scene, 50, 60);
        scene_trip(&scene, -50, 5000);
        scene.trips[longer % 2].searched_s = longer < 2 ? 30 : 200;
        scene_car(&scene, 0);
        assert_int_equal(scene_choice(&scene, longer % 2), 0);
    }
}

static void a_shortage_keeps_a_far_car_back_only_for_a_while(void **state)
{
    struct scene scene = { 0 };
    for (int i = 0; i < TRIPS; i++)
        scene_trip(&scene, 100 * i, 500);
    struct car *car = scene_car(&scene, -100);
    assert_int_equal(scene_choice(&scene, 0), 0);
    car->place = street_place(-2000);
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
    scene.trips[0].searched_s = 180;
    assert_int_equal(scene_choice(&scene, 0), 0);
}

static void a_crowd_at_one_door_gets_every_far_car(void **state)
{
    struct scene scene = { 0 };
    for (int i = 0; i < TRIPS; i++)
        scene_trip(&scene, i, 500);
    for (int i = 0; i < CARS; i++)
        scene_car(&scene, -200 - i);
    int served = 0;
    for (int i = 0; i < TRIPS; i++)
        served += scene_choice(&scene, i) != NOBODY;
    assert_int_equal(served, CARS);
}

static void the_order_that_would_go_cold_gets_the_nearer_courier(void **state)
{
    struct scene scene = { 0 };
    scene_trip(&scene, 0, 900)->product = PRODUCT_DELIVERY;
    scene_trip(&scene, 30, 100)->product = PRODUCT_DELIVERY;
    scene_car(&scene, 20);
    scene_car(&scene, -150);
    assert_int_equal(scene_choice(&scene, 0), 0);
    scene.trips[0].delivery.freshness_s = 2000;
    assert_int_equal(scene_choice(&scene, 0), 1);
}

static void a_pooled_rider_joins_a_car_that_is_going_that_way(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *trip = scene_trip(&scene, 50, 400);
    trip->product = PRODUCT_POOL;
    struct stop aboard = { "aboard", street_place(500), -1, 0, 600, INFINITY };
    scene_car(&scene, 20);
    scene_car(&scene, 0)->stops = (struct list){ &aboard, 1 };
    scene.cars[1].product = PRODUCT_POOL;
    assert_int_equal(scene_choice(&scene, 0), 1);
    trip->needs.seats = 4;
    assert_int_equal(scene_choice(&scene, 0), 0);
    trip->needs.seats = 1;
    trip->dropoff = street_place(-300);
    assert_int_equal(scene_choice(&scene, 0), 0);
}

static void an_empty_courier_is_held_until_it_must_leave(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *order = scene_trip(&scene, 0, 400);
    order->product = PRODUCT_DELIVERY;
    scene_car(&scene, 300);
    scene_car(&scene, 100);
    order->ready_s = 116;
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
    order->ready_s = 115;
    assert_int_equal(scene_choice(&scene, 0), 1);
    order->ready_s = 600;
    order->dispatch.policy = POLICY_NEAREST;
    assert_int_equal(scene_choice(&scene, 0), 1);
}

static void orders_are_batched_only_while_all_stay_fresh(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *order = scene_trip(&scene, 0, 420);
    order->product = PRODUCT_DELIVERY;
    order->ready_s = 200;
    order->delivery.freshness_s = 600;
    struct stop stops[] = { { "first", street_place(0), 1, 100, INFINITY },
                            { "first", street_place(400), -1, 0, 600, INFINITY } };
    scene_car(&scene, 100);
    scene_car(&scene, 50)->stops = (struct list){ stops, 2 };
    scene.cars[1].product = PRODUCT_DELIVERY;
    assert_int_equal(scene_choice(&scene, 0), 1);
    order->delivery.orders_max = 1;
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
    order->delivery.orders_max = 2;
    stops[1].due_s = 599;
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
}

static void scene_draw(struct scene *scene, GRand *random)
{
    for (int i = g_rand_int_range(random, 0, CARS + 1); i > 0; i--)
        scene_car(scene, g_rand_int_range(random, 0, 600));
    for (int i = g_rand_int_range(random, 0, 16); i > 0; i--) {
        struct waiting_trip *trip = scene_trip(scene, g_rand_int_range(random, 0, 600), 0);
        trip->dispatch.policy = g_rand_boolean(random) ? POLICY_NEAREST : POLICY_ASSIGNMENT;
        trip->dispatch.grab_size = g_rand_boolean(random) ? 0 : g_rand_int_range(random, 1, 9);
        trip->dispatch.mode = trip->dispatch.grab_size ? DISPATCH_GRAB : DISPATCH_DIRECT;
        trip->searched_s = g_rand_int_range(random, 0, 300);
        trip->patience_s = 300 - trip->searched_s;
    }
}

static int trip_weight(const struct waiting_trip *trip)
{
    return trip->dispatch.mode == DISPATCH_GRAB ? 1 : DRIVER_OFFERS_MAX;
}

static void trip_verify(const struct waiting_trip *trip, const int *loads)
{
    const struct candidate *candidates = trip->candidates.items;
    int64_t wanted = MAX(1, trip->dispatch.grab_size);
    bool passed_over = false;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        bool in_time =
            abs(candidates[i].car->place.node - trip->pickup.node) <= (int)trip->patience_s;
        assert_true(in_time || !candidates[i].chosen);
        assert_in_range(loads[i], 0, DRIVER_OFFERS_MAX);
        wanted -= candidates[i].chosen;
        passed_over |=
            in_time && !candidates[i].chosen && loads[i] + trip_weight(trip) <= DRIVER_OFFERS_MAX;
    }
    assert_true(wanted == 0 || (wanted > 0 && !passed_over));
}

static void no_round_overloads_a_driver_or_passes_over_a_free_one(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        struct scene scene = { 0 };
        scene_draw(&scene, random);
        scene_play(&scene);
        int loads[CARS] = { 0 };
        for (size_t i = 0; i < scene.trip_count; i++)
            for (size_t j = 0; j < scene.car_count; j++)
                loads[j] += scene.candidates[i][j].chosen * trip_weight(&scene.trips[i]);
        for (size_t i = 0; i < scene.trip_count; i++)
            trip_verify(&scene.trips[i], loads);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_radius_widens_to_its_limit_before_the_search_ends),
        cmocka_unit_test(a_search_asks_for_spares_within_what_geo_svc_allows),
        cmocka_unit_test(a_lone_rider_gets_the_nearest_at_once_however_far),
        cmocka_unit_test(assignment_saves_the_driving_that_nearest_first_wastes),
        cmocka_unit_test(newcomers_cannot_starve_a_waiting_rider_at_any_speed),
        cmocka_unit_test(of_two_as_near_the_longer_wait_wins_whatever_the_trips),
        cmocka_unit_test(a_shortage_keeps_a_far_car_back_only_for_a_while),
        cmocka_unit_test(a_crowd_at_one_door_gets_every_far_car),
        cmocka_unit_test(the_order_that_would_go_cold_gets_the_nearer_courier),
        cmocka_unit_test(a_pooled_rider_joins_a_car_that_is_going_that_way),
        cmocka_unit_test(an_empty_courier_is_held_until_it_must_leave),
        cmocka_unit_test(orders_are_batched_only_while_all_stay_fresh),
        cmocka_unit_test(no_round_overloads_a_driver_or_passes_over_a_free_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
