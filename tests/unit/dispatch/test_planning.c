/* What a round plans for beyond distance: next trips, drivers' records and wishes, bookings, held
 * trips and groups. */
#include "unit.h"

#include "core/matching/trip_searches.h"
#include "dispatch/scene.h"

/* Gives a car a rider who gets out at `to_s`. */
static struct car *car_carrying(struct car *car, int product, struct stop *stop, int to_s)
{
    *stop = (struct stop){ "aboard", street_place(to_s), -1, 0, INFINITY, INFINITY };
    car->stops = (struct list){ stop, 1 };
    car->product = product;
    return car;
}

static struct waiting_trip *scene_ride(struct scene *scene, int from_s, int to_s)
{
    struct waiting_trip *trip = scene_trip(scene, from_s, to_s);
    trip->dispatch.next_trip_s = 120;
    trip->dispatch.planning_s = 180;
    return trip;
}

static void a_finishing_car_is_taken_only_if_it_is_sooner_and_nearly_done(void **state)
{
    static const struct {
        int empty_at_s, loaded_at_s, next_trip_s, product, expected;
    } cases[] = {
        { 200, -100, 120, PRODUCT_RIDE, 1 }, { 100, -100, 120, PRODUCT_RIDE, 0 },
        { 200, -130, 120, PRODUCT_RIDE, 0 }, { 200, -100, 0, PRODUCT_RIDE, 0 },
        { 200, -100, 120, PRODUCT_POOL, 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct scene scene = { 0 };
        struct stop stop;
        scene_ride(&scene, 10, 500)->dispatch.next_trip_s = cases[i].next_trip_s;
        scene_car(&scene, cases[i].empty_at_s);
        car_carrying(scene_car(&scene, cases[i].loaded_at_s), cases[i].product, &stop, 0);
        assert_int_equal(scene_choice(&scene, 0), cases[i].expected);
        if (cases[i].expected == 1)
            assert_true(scene.candidates[0][1].insertion.arrival_s == 110);
    }
}

static void finishing_cars_are_sought_only_where_they_could_win(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *trip = scene_ride(&scene, 0, 500);
    struct candidate found[] = { { NULL, 400 }, { NULL, 600 }, { NULL, 700 }, { NULL, 2000 } };
    struct search_terms searches[TRIP_SEARCHES_MAX];
    trip->dispatch.radius_m = 3000;
    trip->candidates = (struct list){ found, G_N_ELEMENTS(found) };
    assert_true(waiting_trip_seek_finishing(trip));
    assert_int_equal(waiting_trip_searches(trip, searches), 1);
    assert_true(searches[0].joining == CARRYING_LAST_RIDE && searches[0].radius_m == 700);
    found[0].distance_m = 50;
    assert_false(waiting_trip_seek_finishing(trip));
}

static void the_longer_wait_goes_first_only_between_near_equals(void **state)
{
    struct scene scene = { 0 };
    scene_ride(&scene, 0, 500);
    scene_car(&scene, 100);
    struct car *patient = scene_car(&scene, -105);
    assert_int_equal(scene_choice(&scene, 0), 0);
    patient->driver.idle_s = 900;
    assert_int_equal(scene_choice(&scene, 0), 1);
    patient->place = street_place(-125);
    patient->driver.idle_s = 1e6;
    assert_int_equal(scene_choice(&scene, 0), 0);
}

static void a_driver_who_lets_offers_run_out_is_asked_later_but_still_asked(void **state)
{
    struct scene scene = { 0 };
    scene_ride(&scene, 0, 500);
    struct car *silent = scene_car(&scene, 100), *other = scene_car(&scene, -130);
    silent->driver = (struct driver){ .offers = 1, .answer_s = 15 };
    assert_int_equal(scene_choice(&scene, 0), 0);
    silent->driver = (struct driver){ .offers = 12, .answer_s = 12 * 15 };
    assert_int_equal(scene_choice(&scene, 0), 1);
    other->place = street_place(-300);
    assert_int_equal(scene_choice(&scene, 0), 0);
}

static void a_moving_car_is_judged_by_where_it_will_be(void **state)
{
    struct scene scene = { 0 };
    scene_ride(&scene, 0, 500);
    struct car *leaving = scene_car(&scene, 20);
    scene_car(&scene, -30);
    leaving->fix_age_s = 4;
    assert_int_equal(scene_choice(&scene, 0), 0);
    leaving->follows_advice = true;
    leaving->goal = street_place(900);
    assert_int_equal(scene_choice(&scene, 0), 1);
    assert_true(scene.candidates[0][0].insertion.arrival_s == 5 + 29);
}

static void a_driver_going_home_gets_only_trips_that_way(void **state)
{
    static const int cases[][3] = { { 50, 800, 0 },
                                    { -100, 700, 0 },
                                    { 50, -400, NOBODY },
                                    { -400, 100, NOBODY },
                                    { 50, 1900, NOBODY } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct scene scene = { 0 };
        scene_ride(&scene, cases[i][0], cases[i][1]);
        scene_car(&scene, 0)->driver =
            (struct driver){ .is_going_home = true, street_place(1000).point };
        assert_int_equal(scene_choice(&scene, 0), cases[i][2]);
    }
}

static void the_search_goes_further_if_every_near_driver_is_unwilling(void **state)
{
    struct scene scene = { 0 };
    struct waiting_trip *trip = scene_ride(&scene, 0, -500);
    for (int i = 0; i < CARS; i++)
        scene_car(&scene, i)->driver =
            (struct driver){ .is_going_home = true, street_place(900).point };
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
    assert_true(waiting_trip_deepen_search(trip));
    scene.cars[3].driver.is_going_home = false;
    assert_int_equal(scene_choice(&scene, 0), 3);
    assert_false(waiting_trip_deepen_search(trip));
}

static void a_reserved_driver_takes_other_work_only_if_it_leaves_time(void **state)
{
    struct scene scene = { 0 };
    scene_ride(&scene, 100, 400);
    struct car *car = scene_car(&scene, 0);
    car->driver.booking = (struct reservation){ "booking", street_place(0), 1300 };
    assert_int_equal(scene_choice(&scene, 0), 0);
    car->driver.booking.in_s = 1299;
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
}

static void a_booking_waits_for_its_driver_unless_they_would_be_late(void **state)
{
    static const int cases[][3] = { { 400, 701, NOBODY },
                                    { 400, 700, 1 },
                                    { 400, 400, 1 },
                                    { 900, 800, NOBODY },
                                    { 900, 350, 0 } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct scene scene = { 0 };
        struct waiting_trip *booking = scene_ride(&scene, 0, 500);
        scene_car(&scene, 50);
        booking->reserved = scene_car(&scene, cases[i][0])->id;
        booking->ready_s = cases[i][1];
        assert_int_equal(scene_choice(&scene, 0), cases[i][2]);
    }
}

static void a_held_trip_is_given_up_only_if_late_with_a_better_car_free(void **state)
{
    static const struct {
        int promised_s, other_at_s;
        bool other_is_wanted, is_given_up;
    } cases[] = { { 100, 50, false, true },
                  { 260, 50, false, false },
                  { 100, 280, false, false },
                  { 100, 50, true, false } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct scene scene = { 0 };
        struct waiting_trip *held = scene_ride(&scene, 0, 500);
        struct stop stops[] = { { "first", street_place(-10), -1 },
                                { held->id, held->pickup, 1 },
                                { held->id, held->dropoff, -1 } };
        scene_car(&scene, -300)->stops = (struct list){ stops, 3 };
        scene_car(&scene, cases[i].other_at_s);
        held->holder = scene.cars[0].id;
        held->promised_s = cases[i].promised_s;
        if (cases[i].other_is_wanted)
            scene_ride(&scene, 60, 500);
        assert_int_equal(scene_choice(&scene, 0), NOBODY);
        assert_true(held->verdict.arrival_s == 300);
        assert_int_equal(held->verdict.is_given_up, cases[i].is_given_up);
    }
}

static void a_driver_who_cannot_be_found_loses_the_trip_once_overdue(void **state)
{
    for (int overdue_s = 30; overdue_s <= 90; overdue_s += 60) {
        struct scene scene = { 0 };
        struct waiting_trip *held = scene_ride(&scene, 0, 500);
        scene_car(&scene, 200);
        held->holder = "silent";
        held->promised_s = -overdue_s;
        assert_int_equal(scene_choice(&scene, 0), NOBODY);
        assert_true(isnan(held->verdict.arrival_s));
        assert_int_equal(held->verdict.is_given_up, overdue_s > 60);
    }
}

static void a_shared_car_going_home_takes_whoever_is_on_its_way(void **state)
{
    static const int cases[][2] = { { 400, 0 }, { 800, 0 }, { -300, NOBODY } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct scene scene = { 0 };
        struct stop stop;
        scene_ride(&scene, 20, cases[i][0])->product = PRODUCT_POOL;
        car_carrying(scene_car(&scene, 0), PRODUCT_POOL, &stop, 500)->driver =
            (struct driver){ .is_going_home = true, street_place(1000).point };
        assert_int_equal(scene_choice(&scene, 0), cases[i][1]);
    }
}

static void a_busy_reserved_driver_is_waited_for_while_another_could_be_in_time(void **state)
{
    struct scene scene = { 0 };
    struct stop stop;
    struct waiting_trip *booking = scene_ride(&scene, 0, 500);
    scene_car(&scene, 700);
    booking->reserved = car_carrying(scene_car(&scene, 10), PRODUCT_POOL, &stop, 20)->id;
    booking->ready_s = 860;
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
    booking->ready_s = 840;
    assert_int_equal(scene_choice(&scene, 0), 0);
}

static void one_free_car_relieves_one_ride_that_overruns_at_its_drop_off(void **state)
{
    struct scene scene = { 0 };
    struct stop stops[2][2];
    for (int i = 0; i < 2; i++) {
        struct waiting_trip *held = scene_ride(&scene, 0, 500);
        struct car *holder = scene_car(&scene, -30);
        stops[i][0] = (struct stop){ "first", holder->place, -1 };
        stops[i][1] = (struct stop){ held->id, held->pickup, 1 };
        holder->stops = (struct list){ stops[i], 2 };
        held->holder = holder->id;
        held->promised_s = -40;
    }
    scene_car(&scene, 40);
    scene_play(&scene);
    assert_false(scene.trips[0].verdict.is_given_up);
    scene.trips[0].promised_s = scene.trips[1].promised_s = -100;
    scene_play(&scene);
    assert_true(scene.trips[0].verdict.is_given_up && !scene.trips[1].verdict.is_given_up);
}

/* Fills the scene up with shared cars that are far away, which make its street a busy one. */
static void scene_make_busy(struct scene *scene, int product, struct stop *stops)
{
    while (scene->car_count < CARS)
        car_carrying(scene_car(scene, 5000), product, stops++, 6000);
}

static void in_a_busy_street_an_offer_waits_until_the_car_must_know(void **state)
{
    struct scene scene = { 0 };
    struct stop stops[CARS];
    struct waiting_trip *trip = scene_ride(&scene, 100, 500);
    trip->product = PRODUCT_POOL;
    struct car *car = car_carrying(scene_car(&scene, 0), PRODUCT_POOL, stops, -50);
    stops[0].due_s = 70;
    assert_int_equal(scene_choice(&scene, 0), 0);
    scene_make_busy(&scene, PRODUCT_POOL, stops + 1);
    assert_int_equal(scene_choice(&scene, 0), NOBODY);
    trip->dispatch.planning_s = 0;
    assert_int_equal(scene_choice(&scene, 0), 0);
    trip->dispatch.planning_s = 180;
    trip->pool.wait_s = 225;
    assert_int_equal(scene_choice(&scene, 0), 0);
    trip->pool.wait_s = 300;
    car->place = street_place(-40);
    assert_int_equal(scene_choice(&scene, 0), 0);
}

/* An assignment alone would send the empty car too, since it gives each car one trip. */
static void two_going_the_same_way_are_planned_into_one_car(void **state)
{
    for (int product = PRODUCT_POOL; product <= PRODUCT_DELIVERY; product++) {
        struct scene scene = { 0 };
        struct stop stops[CARS];
        scene_ride(&scene, 60, 600)->product = product;
        scene_ride(&scene, 40, 600)->product = product;
        car_carrying(scene_car(&scene, 0), product, stops, 600);
        scene_car(&scene, -100);
        scene_make_busy(&scene, product, stops + 1);
        assert_int_equal(scene_choice(&scene, 1), 0);
        assert_int_equal(scene_choice(&scene, 0), NOBODY);
        scene.trips[0].dispatch.planning_s = scene.trips[1].dispatch.planning_s = 0;
        assert_int_equal(scene_choice(&scene, 0) + scene_choice(&scene, 1), 1);
    }
}

static void scene_draw_pool(struct scene *scene, struct stop *stops, GRand *random)
{
    for (int i = 0; i < CARS; i++) {
        struct car *car = scene_car(scene, g_rand_int_range(random, 0, 600));
        if (i >= 2)
            car_carrying(car, PRODUCT_POOL, &stops[i], g_rand_int_range(random, 0, 600));
        stops[i].due_s = g_rand_int_range(random, 100, 700);
    }
    for (int i = g_rand_int_range(random, 1, TRIPS + 1); i > 0; i--) {
        struct waiting_trip *trip =
            scene_ride(scene, g_rand_int_range(random, 0, 600), g_rand_int_range(random, 0, 600));
        trip->product = PRODUCT_POOL;
        trip->needs.seats = g_rand_int_range(random, 1, 4);
        trip->searched_s = g_rand_int_range(random, 0, 250);
    }
}

static void groups_make_one_feasible_offer_at_most_for_each_car_and_trip(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int offers = 0;
    for (int round = 0; round < 200; round++) {
        struct scene scene = { 0 };
        struct stop stops[CARS];
        int of_car[CARS] = { 0 }, of_trip[TRIPS] = { 0 };
        scene_draw_pool(&scene, stops, random);
        scene_play(&scene);
        for (size_t i = 0; i < scene.trip_count * CARS; i++) {
            const struct candidate *candidate = &scene.candidates[i / CARS][i % CARS];
            assert_true(!candidate->chosen || (candidate->feasible && ++of_car[i % CARS] == 1 &&
                                               ++of_trip[i / CARS] == 1));
            offers += candidate->chosen;
        }
    }
    assert_true(offers > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finishing_car_is_taken_only_if_it_is_sooner_and_nearly_done),
        cmocka_unit_test(finishing_cars_are_sought_only_where_they_could_win),
        cmocka_unit_test(the_longer_wait_goes_first_only_between_near_equals),
        cmocka_unit_test(a_driver_who_lets_offers_run_out_is_asked_later_but_still_asked),
        cmocka_unit_test(a_moving_car_is_judged_by_where_it_will_be),
        cmocka_unit_test(a_driver_going_home_gets_only_trips_that_way),
        cmocka_unit_test(the_search_goes_further_if_every_near_driver_is_unwilling),
        cmocka_unit_test(a_reserved_driver_takes_other_work_only_if_it_leaves_time),
        cmocka_unit_test(a_booking_waits_for_its_driver_unless_they_would_be_late),
        cmocka_unit_test(a_held_trip_is_given_up_only_if_late_with_a_better_car_free),
        cmocka_unit_test(a_driver_who_cannot_be_found_loses_the_trip_once_overdue),
        cmocka_unit_test(a_shared_car_going_home_takes_whoever_is_on_its_way),
        cmocka_unit_test(a_busy_reserved_driver_is_waited_for_while_another_could_be_in_time),
        cmocka_unit_test(one_free_car_relieves_one_ride_that_overruns_at_its_drop_off),
        cmocka_unit_test(in_a_busy_street_an_offer_waits_until_the_car_must_know),
        cmocka_unit_test(two_going_the_same_way_are_planned_into_one_car),
        cmocka_unit_test(groups_make_one_feasible_offer_at_most_for_each_car_and_trip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
