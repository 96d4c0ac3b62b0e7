/* Tests geohashes against published vectors, and distances to cells against sampled points. */
#include "unit.h"

#include "base/geohash.h"

static struct point random_point_in(GRand *random, struct box box)
{
    return (struct point){ g_rand_double_range(random, box.south, box.north),
                           g_rand_double_range(random, box.west, box.east) };
}

static void names_agree_with_the_published_vectors(void **state)
{
    g_autofree char *path = unit_data_path("geohash/vectors.csv");
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    assert_int_equal(g_strv_length(lines), 1 + 3072);

    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, ",", 3);
        struct point point = { g_ascii_strtod(row[1], NULL), g_ascii_strtod(row[2], NULL) };
        struct geohash_name name = geohash_name(geohash_encode(point, (int)strlen(row[0])));
        assert_string_equal(name.text, row[0]);
    }
}

static void the_edges_of_the_world_have_cells(void **state)
{
    static const struct {
        struct point point;
        const char *name;
    } cases[] = {
        { { 90, 180 }, "zzzzzz" },
        { { -90, -180 }, "000000" },
        { { 0, 0 }, "s00000" },
        { { -1e-300, -1e-300 }, "7zzzzz" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct geohash_name name = geohash_name(geohash_encode(cases[i].point, 6));
        assert_string_equal(name.text, cases[i].name);
    }
}

static void a_box_holds_its_point_and_is_never_nearer_than_it_says(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const struct box world = { -90, -180, 90, 180 };
    for (int i = 0; i < 20000; i++) {
        struct point inside = random_point_in(random, world);
        struct box box = geohash_box(geohash_encode(inside, 1 + i % 6));
        assert_true(box_distance_m(box, inside) == 0);

        struct point outside = random_point_in(random, world);
        double claimed_m = box_distance_m(box, outside);
        for (int j = 0; j < 10; j++)
            assert_true(claimed_m <=
                        point_distance_m(outside, random_point_in(random, box)) + 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_agree_with_the_published_vectors),
        cmocka_unit_test(the_edges_of_the_world_have_cells),
        cmocka_unit_test(a_box_holds_its_point_and_is_never_nearer_than_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
