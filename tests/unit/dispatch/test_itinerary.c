/* Insertion against an oracle that writes out every possible list and drives it. */
#include "unit.h"

#include "core/matching/itinerary.h"
#include "dispatch/street.h"

static const char *const trips[] = { "a", "b", "c", "d", "e", "f", "g", "h" };

struct schedule {
    struct stop stops[STOPS_MAX];
    size_t count;
    double times_s[STOPS_MAX], rides_s[STOPS_MAX], end_s;
    int64_t fullest;
};

static void schedule_drive(struct schedule *schedule, const struct car *car,
                           const struct new_trip *new_trip)
{
    int64_t aboard = 0;
    for (size_t i = 0; i < schedule->count; i++)
        aboard -= schedule->stops[i].load;
    schedule->end_s = fmax(car->lead_s, new_trip->answer_s);
    schedule->fullest = aboard;
    for (size_t i = 0; i < schedule->count; i++) {
        const struct stop *stop = &schedule->stops[i];
        double leg_s = street_time_s(&street, i ? stop[-1].place : car->place, stop->place);
        if (i > 0 && stop->load > 0 && leg_s <= 5)
            schedule->end_s = schedule->times_s[i - 1];
        schedule->end_s = fmax(stop->ready_s, schedule->end_s + leg_s * new_trip->travel_factor);
        schedule->times_s[i] = schedule->end_s;
        schedule->rides_s[i] = 0;
        for (size_t j = 0; j < i; j++)
            if (schedule->stops[j].trip_id == stop->trip_id)
                schedule->rides_s[i] =
                    schedule->end_s - schedule->times_s[j] - new_trip->boarding_s;
        schedule->end_s += stop->load > 0 ? new_trip->boarding_s : 0;
        aboard += stop->load;
        schedule->fullest = MAX(schedule->fullest, aboard);
    }
}

static void schedule_insert(struct schedule *schedule, size_t index, struct stop stop)
{
    for (size_t i = schedule->count++; i > index; i--)
        schedule->stops[i] = schedule->stops[i - 1];
    schedule->stops[index] = stop;
}

/* Sums the times of the pickups, or else of the drop-offs. */
static double schedule_sum_s(const struct schedule *schedule, bool of_pickups)
{
    double sum_s = 0;
    for (size_t i = 0; i < schedule->count; i++)
        sum_s += (schedule->stops[i].load > 0) == of_pickups ? schedule->times_s[i] : 0;
    return sum_s;
}

/* INFINITY if it overfills the car, breaks a promise, or makes a lost one worse. */
static double oracle_cost_s(struct schedule held, const struct car *car,
                            const struct new_trip *new_trip, size_t pickup, size_t dropoff)
{
    schedule_drive(&held, car, new_trip);
    struct schedule next = held;
    for (size_t i = 0; i < held.count; i++) {
        next.stops[i].due_s = fmax(held.stops[i].due_s, held.times_s[i]);
        next.stops[i].ride_s = fmax(held.stops[i].ride_s, held.rides_s[i]);
    }
    schedule_insert(&next, pickup, new_trip->pickup);
    schedule_insert(&next, dropoff, new_trip->dropoff);
    schedule_drive(&next, car, new_trip);
    bool kept = next.fullest <= car->capacity;
    for (size_t i = 0; i < next.count; i++)
        kept &= next.times_s[i] <= next.stops[i].due_s && next.rides_s[i] <= next.stops[i].ride_s;

    double spare_s = fmax(0, new_trip->answer_s - car->lead_s);
    double own_s = new_trip->boarding_s +
                   street_time_s(&street, new_trip->pickup.place, new_trip->dropoff.place) *
                       new_trip->travel_factor;
    double wait_s = fmax(0, next.times_s[pickup] - spare_s - new_trip->pickup.ready_s) +
                    schedule_sum_s(&next, true) - next.times_s[pickup] -
                    schedule_sum_s(&held, true);
    double delay_s = schedule_sum_s(&next, false) - schedule_sum_s(&next, true) -
                     schedule_sum_s(&held, false) + schedule_sum_s(&held, true) - own_s;
    double added_s = next.end_s - held.end_s - own_s;
    return kept ? new_trip->wait_weight * wait_s + (1 - new_trip->wait_weight) * added_s +
                      new_trip->delay_weight * delay_s
                : INFINITY;
}

static double oracle_least_s(const struct schedule *held, const struct car *car,
                             const struct new_trip *new_trip)
{
    double least_s = INFINITY;
    for (size_t pickup = 0; pickup <= held->count; pickup++)
        for (size_t dropoff = pickup + 1; dropoff <= held->count + 1; dropoff++)
            least_s = fmin(least_s, oracle_cost_s(*held, car, new_trip, pickup, dropoff));
    return least_s;
}

static struct new_trip new_trip_draw(GRand *random, const char *trip)
{
    int64_t load = g_rand_int_range(random, 1, 3);
    struct new_trip new_trip = { .answer_s = g_rand_int_range(random, 0, 20),
                                 .wait_weight = 0.25,
                                 .delay_weight = 0.125,
                                 .travel = &street,
                                 .travel_factor = g_rand_boolean(random) ? 1 : 0.5,
                                 .boarding_s = g_rand_int_range(random, 0, 3) * 10 };
    new_trip.pickup = (struct stop){ trip, street_place(g_rand_int_range(random, 0, 300)), load };
    new_trip.pickup.ready_s = fmax(0, g_rand_int_range(random, -300, 200));
    new_trip.pickup.due_s = g_rand_int_range(random, 100, 700);
    new_trip.dropoff = (struct stop){ trip, street_place(g_rand_int_range(random, 0, 300)), -load };
    new_trip.dropoff.due_s = g_rand_int_range(random, 300, 1500);
    new_trip.dropoff.ride_s = g_rand_int_range(random, 100, 500);
    return new_trip;
}

/* The car makes its first stop and then strays to a random place, so that some promises are
 * broken. */
static void car_make_first_stop(struct car *car, struct schedule *held, GRand *random)
{
    car->place = street_place(g_rand_int_range(random, 0, 300));
    if (held->count > 0)
        memmove(held->stops, held->stops + 1, --held->count * sizeof(struct stop));
}

static void insertion_finds_the_cheapest_list_that_keeps_every_promise(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int shared = 0, refused = 0;
    for (int i = 0; i < 1000; i++) {
        struct schedule held = { 0 };
        struct car car = { .place = street_place(150), .lead_s = i % 7, .capacity = 2 + i % 4 };
        for (size_t trip = 0; trip < G_N_ELEMENTS(trips); trip++) {
            struct new_trip new_trip = new_trip_draw(random, trips[trip]);
            car.stops = (struct list){ held.stops, held.count };
            double least_s = oracle_least_s(&held, &car, &new_trip);
            struct insertion insertion;
            bool placed = itinerary_insert(&car, &new_trip, &insertion);
            assert_int_equal(placed, least_s < INFINITY);
            refused += !placed;
            if (placed) {
                assert_true(insertion.cost_s == least_s);
                assert_true(least_s == oracle_cost_s(held, &car, &new_trip, insertion.pickup_index,
                                                     insertion.dropoff_index));
                shared += insertion.pickup_index < held.count;
                schedule_insert(&held, insertion.pickup_index, new_trip.pickup);
                schedule_insert(&held, insertion.dropoff_index, new_trip.dropoff);
            }
            if (g_rand_boolean(random))
                car_make_first_stop(&car, &held, random);
        }
    }
    assert_true(shared > 1000 && refused > 1000);
}

static void a_list_takes_no_more_than_its_limit(void **state)
{
    struct stop stops[STOPS_MAX];
    for (size_t i = 0; i < STOPS_MAX; i++)
        stops[i] = (struct stop){ "aboard", street_place(0), -1, 0, INFINITY, INFINITY };
    struct new_trip new_trip = { { "new", street_place(0), 1, 0, INFINITY },
                                 { "new", street_place(9), -1, 0, INFINITY, INFINITY },
                                 .travel = &street,
                                 .travel_factor = 1 };
    struct car car = { .capacity = 60, .stops = { stops, STOPS_MAX - 2 } };
    struct insertion insertion;
    assert_true(itinerary_insert(&car, &new_trip, &insertion));
    car.stops.count++;
    assert_false(itinerary_insert(&car, &new_trip, &insertion));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(insertion_finds_the_cheapest_list_that_keeps_every_promise),
        cmocka_unit_test(a_list_takes_no_more_than_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
