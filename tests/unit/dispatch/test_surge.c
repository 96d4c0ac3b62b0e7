/* Surge follows a shortage slowly, nearby only, and within its cap. */
#include "unit.h"

#include "core/demand/surge.h"
#include "fares/fare.h"

enum { WINDOW_S = 600, CROWD = 40 };

static const struct point square = { -16.8, 179.999 };

/* The surge at the square after one outlook, with so many requests there and drivers at `stand`. */
static double surge_after(double *pressure, size_t requests, double age_s, struct geohash stand,
                          int64_t drivers, double cap)
{
    struct pickup pickups[CROWD];
    for (size_t i = 0; i < requests; i++)
        pickups[i] = (struct pickup){ { square }, age_s };
    g_autoptr(GHashTable) map = demand_map_new();
    struct geohash cell = geohash_encode(square, MAP_PRECISION);
    demand_map_cell(map, cell)->pressure = *pressure;
    demand_map_cell(map, stand)->drivers = drivers;
    demand_map_update_surge(
        map, &(struct demand_snapshot){ .pickups = { pickups, requests }, .window_s = WINDOW_S },
        cap);

    const struct demand_cell *found = g_hash_table_lookup(map, &cell.bits);
    *pressure = found ? found->pressure : 1;
    return found ? found->surge : 1;
}

static void it_settles_at_the_shortage_or_the_cap(void **state)
{
    static const struct {
        size_t requests;
        double age_s;
        int cells_east;
        int64_t drivers;
        double cap, surge;
    } cases[] = {
        { CROWD, 0, 0, 0, 1, 1 },   { CROWD, 0, 0, 0, 2, 2 },  { CROWD, 0, 0, 10, 5, 3 },
        { CROWD, 0, 1, 10, 5, 3 },  { CROWD, 0, 2, 10, 5, 5 }, { CROWD, 0, 0, 90, 5, 1 },
        { CROWD, 200, 0, 0, 5, 1 }, { 1, 0, 0, 1, 5, 1 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct geohash stand =
            geohash_beside(geohash_encode(square, MAP_PRECISION), 0, cases[i].cells_east);
        double pressure = 1;
        double surge = 1;
        for (int outlook = 0; outlook < 30; outlook++)
            surge = surge_after(&pressure, cases[i].requests, cases[i].age_s, stand,
                                cases[i].drivers, cases[i].cap);
        assert_float_equal(surge, cases[i].surge, 1e-6);
    }
}

static void it_rises_and_falls_by_steps(void **state)
{
    struct geohash stand = geohash_encode(square, MAP_PRECISION);
    double pressure = 1;
    assert_float_equal(surge_after(&pressure, CROWD, 0, stand, 0, 3), 1.5, 1e-6);
    assert_float_equal(surge_after(&pressure, CROWD, 0, stand, 0, 3), 1.9, 1e-6);
    assert_float_equal(surge_after(&pressure, 0, 0, stand, 0, 3), 1.7, 1e-6);
    for (int outlook = 0; outlook < 10; outlook++)
        surge_after(&pressure, 0, 0, stand, 0, 3);
    assert_float_equal(pressure, 1, 1e-6);
}

static void an_empty_cell_beside_a_shortage_shares_it(void **state)
{
    struct pickup pickups[CROWD];
    for (size_t i = 0; i < CROWD; i++)
        pickups[i] = (struct pickup){ { square } };
    g_autoptr(GHashTable) map = demand_map_new();
    demand_map_update_surge(
        map, &(struct demand_snapshot){ .pickups = { pickups, CROWD }, .window_s = WINDOW_S }, 3);
    struct geohash beside = geohash_beside(geohash_encode(square, MAP_PRECISION), 1, 1);
    assert_float_equal(demand_map_cell(map, beside)->surge, 1.5, 1e-6);
    assert_int_equal(g_hash_table_size(map), 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_settles_at_the_shortage_or_the_cap),
        cmocka_unit_test(it_rises_and_falls_by_steps),
        cmocka_unit_test(an_empty_cell_beside_a_shortage_shares_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
