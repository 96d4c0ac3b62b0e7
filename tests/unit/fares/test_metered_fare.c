/* When the meter replaces a booked fare, and what it then costs. */
#include "unit.h"

#include "fares/fare.h"
#include "fares/metered_fare.h"

enum { STANDS = -1 };

/* Booked for 5 km, between places 4 km apart, at 100 a km and 50 for the drop-off's zone. */
static json_t *booked_trip(const char *pricing, const char *car)
{
    return json_pack("{s:{s:s, s:i, s:o, s:o}, s:{s:s, s:{s:i}, s:[{s:s, s:i, s:b}]}, s:[{s:i}]}",
                     "ride", "pricing", pricing, "distance_m", 5000, "pickup",
                     json_point((struct point){ 10, 10 }), "dropoff",
                     json_point((struct point){ 10.036, 10 }), "billing", "car", car, "tariff",
                     "per_km", 100, "surcharges", "name", "Pier", "amount", 50, "at_dropoff", true,
                     "fare_lines", "amount", 550);
}

static void the_meter_replaces_a_fixed_fare_only_for_a_short_and_cheaper_ride(void **state)
{
    static const struct {
        const char *pricing, *car;
        int seen_m, short_m, end_surcharge, total;
    } cases[] = {
        { "metered", "at_pickup", 7000, 0, 9, 750 },
        { "metered", "at_pickup", 1000, 300, 9, 150 },
        { "metered", "at_pickup", 1000, 301, 9, 109 },
        { "metered", "at_pickup", 0, 4000, 9, 0 },
        { "upfront", "at_pickup", 7000, 0, 0, STANDS },
        /* A fifth of the straight line is 800 m. */
        { "upfront", "at_pickup", 3000, 800, 0, STANDS },
        { "upfront", "at_pickup", 3000, 801, 0, 300 },
        { "upfront", "at_pickup", 4000, 2000, 0, STANDS },
        { "upfront", "at_pickup", 3990, 2000, 0, 399 },
        { "upfront", "at_pickup", 3000, 2000, 250, STANDS },
        { "upfront", "tracked", 2500, 0, 0, STANDS },
        { "upfront", "tracked", 2490, 0, 0, 299 },
        { "upfront", "vouched", 149, 4000, 0, STANDS },
        { "upfront", "vouched", 150, 4000, 0, 15 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *trip = booked_trip(cases[i].pricing, cases[i].car);
        json_auto_t *reading =
            json_pack("{s:i, s:i, s:i, s:b, s:[{s:s, s:i}]}", "seen_m", cases[i].seen_m, "short_m",
                      cases[i].short_m, "duration_s", 60, "has_trail", true, "end_zones", "name",
                      "Park", "dropoff_surcharge", cases[i].end_surcharge);
        json_auto_t *metered = metered_fare(trip, reading);
        const json_t *lines = json_object_get(metered, "lines");
        assert_int_equal(lines ? fare_total(lines) : STANDS, cases[i].total);
        bool ended_early = lines && strcmp(cases[i].pricing, "upfront") == 0;
        assert_int_equal(json_get_integer(json_object_get(metered, "meter"), "booked_m"),
                         ended_early ? 5000 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_meter_replaces_a_fixed_fare_only_for_a_short_and_cheaper_ride),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
