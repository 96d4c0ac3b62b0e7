/* The k-d tree's nearest points, against a scan of them all. */
#include "unit.h"

#include "base/kd_tree.h"

/* Draws from a coarse grid across the 180th meridian, so that many points coincide. */
static struct point point_draw(GRand *random)
{
    return (struct point){ -17 + g_rand_int_range(random, 0, 12) * 0.003,
                           remainder(179.98 + g_rand_int_range(random, 0, 12) * 0.003, 360) };
}

static void a_search_passes_over_nothing_nearer(void **state)
{
    enum { POINTS = 200, LIMIT = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t count = 0; count <= POINTS; count++) {
        struct point points[POINTS], centre = point_draw(random);
        struct kd_point nodes[POINTS];
        for (size_t i = 0; i < count; i++)
            nodes[i] = kd_point_at(points[i] = point_draw(random), i);
        double radius_m = g_rand_double_range(random, 0, 3000);
        struct neighbour found[LIMIT];
        size_t found_count = kd_tree_nearest(kd_tree_build(nodes, count), kd_point_at(centre, 0),
                                             radius_m, LIMIT, found);

        bool is_found[POINTS] = { 0 };
        for (size_t i = 0; i < found_count; i++) {
            assert_false(is_found[found[i].item]);
            is_found[found[i].item] = true;
            assert_float_equal(found[i].distance_m, point_distance_m(centre, points[found[i].item]),
                               0.01);
            assert_true(found[i].distance_m <=
                        (i + 1 < found_count ? found[i + 1].distance_m : radius_m));
        }
        double reach_m = found_count == LIMIT ? found[LIMIT - 1].distance_m : radius_m;
        for (size_t i = 0; i < count; i++)
            assert_true(is_found[i] || point_distance_m(centre, points[i]) > reach_m - 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_passes_over_nothing_nearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
