/* Both solvers against brute force, and the nearest-point search against a scan. */
#include "unit.h"

#include "core/demand/rough_assignment.h"
#include "core/demand/vicinity.h"

enum { ROWS = 6, COLUMNS = 6 };

struct puzzle {
    struct option options[ROWS][COLUMNS];
    struct assignment_row rows[ROWS];
    size_t count;
};

/* Few different costs make ties, and many make long chains. */
static void puzzle_draw(struct puzzle *puzzle, GRand *random)
{
    int range = g_rand_boolean(random) ? 3 : 100;
    puzzle->count = g_rand_int_range(random, 0, ROWS + 1);
    for (size_t i = 0; i < puzzle->count; i++) {
        struct assignment_row *row = &puzzle->rows[i];
        *row = (struct assignment_row){ puzzle->options[i], 0,
                                        g_rand_int_range(random, -range, 3 * range) };
        for (size_t column = 0; column < COLUMNS; column++)
            if (g_rand_boolean(random))
                puzzle->options[i][row->count++] =
                    (struct option){ column, g_rand_int_range(random, -range, range) };
    }
}

static double least_cost(const struct assignment_row *rows, size_t count, unsigned taken)
{
    if (count == 0)
        return 0;
    double least = rows->unmatched_cost + least_cost(rows + 1, count - 1, taken);
    for (const struct option *at = rows->options; at < rows->options + rows->count; at++)
        if (!(taken >> at->column & 1))
            least =
                fmin(least, at->cost + least_cost(rows + 1, count - 1, taken | 1U << at->column));
    return least;
}

static double puzzle_excess(const struct puzzle *puzzle)
{
    double cost = 0;
    unsigned taken = 0;
    for (const struct assignment_row *row = puzzle->rows; row < puzzle->rows + puzzle->count;
         row++) {
        cost += row->taken ? row->taken->cost : row->unmatched_cost;
        if (!row->taken)
            continue;
        assert_in_range(row->taken - row->options, 0, row->count - 1);
        assert_false(taken >> row->taken->column & 1);
        taken |= 1U << row->taken->column;
    }
    return cost - least_cost(puzzle->rows, puzzle->count, 0);
}

static void the_solver_finds_the_least_cost(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3000; i++) {
        struct puzzle puzzle;
        puzzle_draw(&puzzle, random);
        assignment_solve(puzzle.rows, puzzle.count, COLUMNS);
        assert_true(puzzle_excess(&puzzle) == 0);
    }
}

static void a_rough_assignment_is_within_a_step_for_each_row(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 3000; i++) {
        struct puzzle puzzle;
        puzzle_draw(&puzzle, random);
        double step = i % 2 ? 0.125 : 5;
        rough_assignment_solve(puzzle.rows, puzzle.count, COLUMNS, step);
        assert_true(puzzle_excess(&puzzle) <= step * (double)puzzle.count);
    }
}

/* On a coarse grid, so that many coincide, and astride the antimeridian. */
static struct point point_draw(GRand *random)
{
    return (struct point){ -17 + g_rand_int_range(random, 0, 12) * 0.003,
                           remainder(179.98 + g_rand_int_range(random, 0, 12) * 0.003, 360) };
}

static void a_vicinity_passes_over_nothing_nearer(void **state)
{
    enum { POINTS = 200, LIMIT = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t count = 0; count <= POINTS; count++) {
        struct point points[POINTS], centre = point_draw(random);
        struct spot spots[POINTS];
        for (size_t i = 0; i < count; i++)
            spots[i] = spot_of(points[i] = point_draw(random), i);
        double radius_m = g_rand_double_range(random, 0, 3000);
        struct neighbour found[LIMIT];
        size_t found_count =
            vicinity_nearest(vicinity_of(spots, count), spot_of(centre, 0), radius_m, LIMIT, found);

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
        cmocka_unit_test(the_solver_finds_the_least_cost),
        cmocka_unit_test(a_rough_assignment_is_within_a_step_for_each_row),
        cmocka_unit_test(a_vicinity_passes_over_nothing_nearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
