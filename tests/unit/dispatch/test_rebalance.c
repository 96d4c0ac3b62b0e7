/* When idle cars are advised to move, where to, and when they are left alone. */
#include "unit.h"

#include "base/geohash.h"
#include "core/demand/forecast.h"
#include "core/demand/rebalance.h"

struct town {
    struct idle_car idle_cars[IDLE_CARS_MAX];
    struct pickup pickups[PICKUPS_MAX];
    struct arrival arrivals[100];
    struct demand_snapshot snapshot;
    struct arena arena;
    GRand *random;
};

static size_t legs_asked;

static double counted_time_s(struct travel_model *travel, struct place from, struct place to)
{
    legs_asked++;
    return point_distance_m(from.point, to.point) / 8;
}

static int town_open(void **state)
{
    static struct travel_model travel = { counted_time_s };
    struct town *town = *state = g_new0(struct town, 1);
    town->snapshot = (struct demand_snapshot){
        { town->idle_cars }, { town->pickups }, { town->arrivals }, 600, &travel, 1
    };
    town->random = g_rand_new_with_seed(1);
    legs_asked = 0;
    return 0;
}

static int town_close(void **state)
{
    struct town *town = *state;
    g_rand_free(town->random);
    arena_clear(&town->arena);
    g_free(town);
    return 0;
}

/* Returns a random place in a square whose southern edge is `north_m` from the equator. */
static struct place town_place(struct town *town, double north_m, double side_m)
{
    north_m += side_m * g_rand_double(town->random);
    double east_m = side_m * g_rand_double(town->random);
    return (struct place){ { north_m / METRES_PER_DEGREE, east_m / METRES_PER_DEGREE } };
}

static void town_idle_cars(struct town *town, int count, double north_m, double side_m)
{
    for (; count > 0; count--) {
        size_t i = town->snapshot.idle_cars.count++;
        town->idle_cars[i] = (struct idle_car){ arena_printf(&town->arena, "%zu", i),
                                                town_place(town, north_m, side_m) };
    }
}

static void town_pickups(struct town *town, int count, double north_m, double side_m)
{
    for (; count > 0; count--)
        town->pickups[town->snapshot.pickups.count++] =
            (struct pickup){ town_place(town, north_m, side_m), 450 * g_rand_double(town->random) };
}

/* Returns how many are advised. */
static size_t town_advise(struct town *town)
{
    rebalance_advise(&town->snapshot);
    size_t advised = 0;
    for (const struct idle_car *at = town->idle_cars;
         at < town->idle_cars + town->snapshot.idle_cars.count; at++) {
        struct point centre = geohash_centre(geohash_encode(at->goal, ADVICE_PRECISION));
        assert_true(!at->advised || point_distance_m(at->goal, centre) == 0);
        advised += at->advised;
    }
    return advised;
}

static void no_demand_or_a_stray_request_moves_nobody(void **state)
{
    struct town *town = *state;
    assert_int_equal(town_advise(town), 0);
    town_idle_cars(town, 5, 0, 500);
    town->idle_cars[0].advised = true;
    assert_int_equal(town_advise(town), 0);
    town_pickups(town, 1, 2000, 0);
    assert_int_equal(town_advise(town), 0);
}

static void as_many_go_to_the_demand_as_it_has_riders(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 50, 0, 500);
    town_pickups(town, 10, 3000, 300);
    assert_int_equal(town_advise(town), 10);
    for (const struct idle_car *at = town->idle_cars; at < town->idle_cars + 50; at++)
        assert_true(!at->advised || point_distance_m(at->goal, town->pickups->place.point) < 600);
}

static void usual_demand_draws_cars_before_any_rider_has_come(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 50, 0, 500);
    town_pickups(town, 10, 3000, 300);
    town->snapshot.usual = town->snapshot.pickups;
    town->snapshot.pickups.count = 0;
    assert_int_equal(town_advise(town), 10);
}

static void another_car_is_sent_if_the_advised_one_stays_put(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 5, 500, 0);
    town_idle_cars(town, 5, 0, 0);
    town_pickups(town, 5, 3000, 100);
    assert_int_equal(town_advise(town), 5);
    for (int i = 0; i < 5; i++)
        assert_true(town->idle_cars[i].advised);
    town->idle_cars[0].advised_from = town->idle_cars[0].place.point;
    assert_int_equal(town_advise(town), 5);
    assert_true(!town->idle_cars[0].advised && town->idle_cars[1].advised);
}

static void a_crowd_at_one_door_draws_many(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 100, 0, 500);
    town_pickups(town, 300, 3000, 0);
    assert_int_equal(town_advise(town), 100);
}

static void demand_that_is_too_far_off_draws_nobody(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 5, 0, 500);
    town_pickups(town, 100, 20000, 300);
    assert_int_equal(town_advise(town), 0);
}

static void cars_that_are_there_already_suffice(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 12, 3000, 300);
    town_idle_cars(town, 20, 0, 500);
    town_pickups(town, 10, 3000, 300);
    assert_int_equal(town_advise(town), 0);
}

static void so_do_cars_that_will_soon_be_there(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 20, 0, 500);
    town_pickups(town, 10, 3000, 300);
    town->snapshot.arrivals.count = 10;
    for (int i = 0; i < 10; i++)
        town->arrivals[i] = (struct arrival){ town_place(town, 3000, 300), 20 * i - 20 };
    assert_int_equal(town_advise(town), 0);
    for (int i = 0; i < 10; i++)
        town->arrivals[i].in_s = 1000;
    assert_int_equal(town_advise(town), 10);
}

static void a_quiet_night_moves_hardly_anybody(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 500, 0, 5000);
    town_pickups(town, 30, 0, 5000);
    assert_int_equal(town_advise(town), 0);
}

static void most_goals_stand_from_pass_to_pass(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 100, 0, 2000);
    town_pickups(town, 300, 3000, 2000);
    assert_int_equal(town_advise(town), 100);
    g_autofree struct idle_car *before = g_memdup2(town->idle_cars, 100 * sizeof(struct idle_car));
    for (int i = 0; i < 300; i++)
        town->pickups[i].age_s += 30;
    town_pickups(town, 15, 3000, 2000);
    assert_int_equal(town_advise(town), 100);
    int kept = 0;
    for (int i = 0; i < 100; i++)
        kept += point_distance_m(before[i].goal, town->idle_cars[i].goal) == 0;
    assert_in_range(kept, 90, 100);
}

static void advice_is_the_same_when_time_runs_faster(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, 100, 0, 3000);
    town_pickups(town, 100, 1500, 3000);
    g_autofree struct idle_car *fast = g_memdup2(town->idle_cars, 100 * sizeof(struct idle_car));
    assert_in_range(town_advise(town), 20, 100);
    town->snapshot.idle_cars.items = fast;
    town->snapshot.window_s /= 32;
    town->snapshot.travel_factor /= 32;
    for (int i = 0; i < 100; i++)
        town->pickups[i].age_s /= 32;
    rebalance_advise(&town->snapshot);
    for (int i = 0; i < 100; i++) {
        assert_int_equal(fast[i].advised, town->idle_cars[i].advised);
        assert_memory_equal(&fast[i].goal, &town->idle_cars[i].goal, sizeof(struct point));
    }
}

static void the_largest_city_asks_for_few_legs_a_car(void **state)
{
    struct town *town = *state;
    town_idle_cars(town, IDLE_CARS_MAX, 0, 10000);
    town_pickups(town, PICKUPS_MAX, 3000, 7000);
    assert_in_range(town_advise(town), 1000, IDLE_CARS_MAX);
    assert_in_range(legs_asked, 1, IDLE_CARS_MAX * (FORECAST_CHOICES_MAX + 2));
}

#define TOWN_TEST(name) cmocka_unit_test_setup_teardown(name, town_open, town_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOWN_TEST(no_demand_or_a_stray_request_moves_nobody),
        TOWN_TEST(as_many_go_to_the_demand_as_it_has_riders),
        TOWN_TEST(usual_demand_draws_cars_before_any_rider_has_come),
        TOWN_TEST(another_car_is_sent_if_the_advised_one_stays_put),
        TOWN_TEST(a_crowd_at_one_door_draws_many),
        TOWN_TEST(demand_that_is_too_far_off_draws_nobody),
        TOWN_TEST(cars_that_are_there_already_suffice),
        TOWN_TEST(so_do_cars_that_will_soon_be_there),
        TOWN_TEST(a_quiet_night_moves_hardly_anybody),
        TOWN_TEST(most_goals_stand_from_pass_to_pass),
        TOWN_TEST(advice_is_the_same_when_time_runs_faster),
        TOWN_TEST(the_largest_city_asks_for_few_legs_a_car),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
