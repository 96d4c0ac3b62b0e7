/* Prices against worked examples: tariffs, flat fares, surcharges and the bounds of bids. */
#include "unit.h"

#include "fares/price.h"

static struct class_tariff van = { { 1000, 150, 40 }, CLASS_VAN };

static const struct city_settings metered_city = {
    .currency = "USD",
    .tariff = { 250, 150, 40, 500, PRICING_METERED },
    .class_tariffs = { &van, 1 },
    .dispatch = { .bid_min_percent = 71, .bid_max_percent = 133 },
    .pool = { .discount_percent = 25 },
};

static struct zone_terms airport = {
    "airport", "Airport", ZONE_AIRPORT, 500, 200, .flat_fare = 7000
};
static struct zone_terms pier = { "pier", "Pier", ZONE_AREA, .flat_fare = 900,
                                  .flat_fare_zone = "airport" };
static struct zone_terms centre = { "centre", "Centre", ZONE_AREA, 75 };

/* By the city's tariff it costs 1250. */
static struct journey journey_between(struct zone_terms *from, struct zone_terms *to)
{
    const char *rank = from && zone_has_queue(from) ? from->id : NULL;
    return (struct journey){ PRODUCT_RIDE,           NO_CHOICE,          1,    4000, 600, 1,
                             { from, from != NULL }, { to, to != NULL }, true, rank };
}

static int64_t price_amount(const json_t *price)
{
    return json_get_integer(json_object_get(price, "fare"), "amount");
}

static void assert_price(struct journey journey, int64_t amount, const char *pricing)
{
    json_auto_t *price = price_json(&metered_city, &journey);
    assert_int_equal(price_amount(price), amount);
    assert_string_equal(json_get_text(price, "pricing"), pricing);
}

static void a_class_has_its_own_tariff_or_the_citys(void **state)
{
    struct journey journey = journey_between(NULL, NULL);
    assert_price(journey, 1250, "metered");
    journey.vehicle_class = CLASS_PREMIUM;
    assert_price(journey, 1250, "metered");
    journey.vehicle_class = CLASS_VAN;
    assert_price(journey, 2000, "upfront");
}

static void surge_and_the_pools_discount_leave_surcharges_alone(void **state)
{
    struct journey journey = journey_between(&centre, NULL);
    journey.surge = 1.5;
    assert_price(journey, 1875 + 75, "metered");
    journey.product = PRODUCT_POOL;
    assert_price(journey, 1406 + 75, "upfront");
}

static void the_lowest_flat_fare_that_fits_both_ends_holds(void **state)
{
    assert_price(journey_between(&airport, NULL), 7000 + 500, "upfront");
    assert_price(journey_between(&centre, &airport), 7000 + 75 + 200, "upfront");
    assert_price(journey_between(&airport, &pier), 900 + 500, "upfront");
    assert_price(journey_between(&pier, NULL), 1250, "metered");
    assert_price(journey_between(&airport, &airport), 1250 + 500 + 200, "metered");
}

static void a_flat_fare_has_no_surge_and_is_for_rides_in_the_city(void **state)
{
    struct journey journey = journey_between(&airport, NULL);
    journey.surge = 2;
    assert_price(journey, 7000 + 500, "upfront");
    journey.product = PRODUCT_DELIVERY;
    assert_price(journey, 2500 + 500, "upfront");
    journey.product = PRODUCT_RIDE;
    journey.ends_in_city = false;
    assert_price(journey, 2500 + 500, "metered");
}

static json_t *price_with_bids(struct journey journey)
{
    struct city_settings city = metered_city;
    city.dispatch.mode = DISPATCH_BID;
    return price_json(&city, &journey);
}

static void bounds_round_inwards_and_a_named_price_is_the_whole_fare(void **state)
{
    json_auto_t *price = price_with_bids(journey_between(&centre, NULL));
    price_set_by_rider(price, 1000);
    json_auto_t *bounds = json_pack("{s:i, s:i, s:i}", "price", 1000, "min", 941, "max", 1762);
    assert_true(json_equal(json_object_get(price, "bidding"), bounds));
    assert_int_equal(price_amount(price), 1000);
    assert_string_equal(json_get_text(price, "pricing"), "upfront");
    const json_t *billing = json_object_get(price, "billing");
    assert_int_equal(json_array_size(json_object_get(billing, "surcharges")), 0);
}

static void there_is_no_bidding_at_a_queue(void **state)
{
    json_auto_t *from = price_with_bids(journey_between(&airport, NULL));
    json_auto_t *to = price_with_bids(journey_between(NULL, &airport));
    assert_null(json_object_get(from, "bidding"));
    assert_non_null(json_object_get(to, "bidding"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_class_has_its_own_tariff_or_the_citys),
        cmocka_unit_test(surge_and_the_pools_discount_leave_surcharges_alone),
        cmocka_unit_test(the_lowest_flat_fare_that_fits_both_ends_holds),
        cmocka_unit_test(a_flat_fare_has_no_surge_and_is_for_rides_in_the_city),
        cmocka_unit_test(bounds_round_inwards_and_a_named_price_is_the_whole_fare),
        cmocka_unit_test(there_is_no_bidding_at_a_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
